#pragma once

#include <string_view>

namespace sixty::os {

/// Kills the process if the environment's SIXTY_CRASH_AT has this name. Tests crash at each in turn.
void fault_point(std::string_view name);

}  // namespace sixty::os
