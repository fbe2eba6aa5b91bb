#pragma once

#include "runtime/console/transcript.hpp"

namespace sixty {

/// Runs the batches in order, up to the first that fails. The script's lines count from `first_line`.
void run_script(connection& session, std::string_view script, std::uint32_t first_line, transcript& written,
                const std::function<bool()>& wants_stop);

}  // namespace sixty
