#pragma once

#include "actors/lib/exec/scan_input.hpp"

namespace sixty::exec {

source_ptr make_scan(worker& self, const physical::scan& plan, scan_input& input,
                     std::atomic<std::size_t>& next_morsel);

}  // namespace sixty::exec
