#include "actors/lib/os/fault_point.hpp"

#include <csignal>
#include <cstdlib>
#include <string>

namespace sixty::os {

void fault_point(std::string_view name) {
  static const char* const chosen = std::getenv("SIXTY_CRASH_AT");
  if (chosen != nullptr && name == chosen) std::raise(SIGKILL);
}

bool loses_frame(std::uint64_t number) {
  static const char* const every = std::getenv("SIXTY_LOSE_EVERY");
  return every != nullptr && number % std::stoul(every) == 0;
}

}  // namespace sixty::os
