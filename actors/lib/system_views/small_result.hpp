#pragma once

#include <string>
#include <vector>

#include "messages/types/value.hpp"

namespace sixty::system_views {

/// A result that control makes itself, from metadata alone.
struct small_result {
  std::vector<std::string> names;
  std::vector<sql_type> types;
  std::vector<std::vector<value>> rows;
};

}  // namespace sixty::system_views
