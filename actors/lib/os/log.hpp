#pragma once

#include <cstdint>
#include <string_view>

#include "messages/plan/flow.hpp"

namespace sixty::os {

enum class log_level : std::uint8_t { info, warning, error };

/// Sends the log to standard error. Until then it is off, as it stays for commands that run a warehouse
/// inside them.
void start_logging();
/// `job` is 0 where the event belongs to none.
void log(log_level level, std::string_view node, job_id job, std::string_view text);

}  // namespace sixty::os
