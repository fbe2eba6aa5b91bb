#include "actors/lib/functions/routine_name.hpp"

#include <fmt/core.h>

namespace sixty::functions {
namespace {

void describe(const scalar& expression, std::string& text) {
  const value& constant = expression.constant;
  text += fmt::format("({} {} {} {} {} {} {} {} {} {} {} {}", static_cast<int>(expression.kind),
                      static_cast<int>(expression.compared_by), expression.column,
                      static_cast<int>(expression.called), expression.function, expression.type.name(),
                      expression.type.rules.counts, constant.null, constant.exact, constant.real,
                      constant.bytes.size(), constant.bytes);
  for (const auto& operand : expression.operands) describe(operand, text);
  text += ')';
}

}  // namespace

std::string routine_name(const std::vector<routine_step>& steps) {
  std::string text;
  for (const auto& [what, target, given] : steps) {
    text += fmt::format("{} {}", static_cast<int>(what), target);
    describe(given, text);
  }
  return fmt::format("f{:x}", std::hash<std::string>()(text));
}

}  // namespace sixty::functions
