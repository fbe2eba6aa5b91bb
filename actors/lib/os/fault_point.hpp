#pragma once

#include <cstdint>
#include <string_view>

namespace sixty::os {

/// Kills the process if the environment's SIXTY_CRASH_AT has this name. Tests crash at each in turn.
void fault_point(std::string_view name);

/// Whether the environment's SIXTY_LOSE_EVERY divides a frame's number. Tests lose frames so.
bool loses_frame(std::uint64_t number);

}  // namespace sixty::os
