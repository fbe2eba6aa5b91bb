#include "actors/lib/os/fault_point.hpp"

#include <csignal>
#include <cstdlib>

namespace sixty::os {

void fault_point(std::string_view name) {
  static const char* const chosen = std::getenv("SIXTY_CRASH_AT");
  if (chosen != nullptr && name == chosen) std::raise(SIGKILL);
}

}  // namespace sixty::os
