#include "messages/plan/scalar.hpp"

#include <tuple>

namespace sixty {

bool scalar::operator==(const scalar& other) const {
  const auto meaning = [](const scalar& of) {
    return std::tie(of.kind, of.size, of.type, of.column, of.constant, of.called, of.function, of.compared_by,
                    of.is_outer, of.operands);
  };
  return meaning(*this) == meaning(other);
}

signature signature_of(const scalar& call) {
  // An argument's length matters only to a sql_variant, which records it.
  const auto general = [&](sql_type type) {
    if (type.has_length() && !call.type.is_variant()) type.length = sql_type::max_length;
    return type;
  };
  signature made{call.called, call.function, {}, call.type};
  for (const auto& operand : call.operands) made.arguments.push_back(general(operand.type));
  return made;
}

}  // namespace sixty
