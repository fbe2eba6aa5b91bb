#pragma once

#include <string>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/types/value.hpp"

// A call of a procedure, as a driver makes it and hears of its end.
namespace sixty {

struct call_argument {
  /// Empty if it goes by its position.
  std::string name;
  sql_type type;
  value given;
  bool is_output = false;
  bool is_default = false;
  SIXTY_FIELDS(name, type, given, is_output, is_default)
};

struct procedure_call {
  std::string name;
  std::vector<call_argument> arguments;
  SIXTY_FIELDS(name, arguments)
};

}  // namespace sixty
