#pragma once

#include <unistd.h>

#include <array>
#include <string>

namespace sixty::os {

inline std::string machine_name() {
  std::array<char, 256> name{};
  ::gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace sixty::os
