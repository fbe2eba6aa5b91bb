#pragma once

#include "actors/lib/sql/script/call_stack.hpp"

namespace sixty::sql::script {

/// An EXEC's argument, worked out.
struct given_argument {
  std::string name;
  scalar constant;
  /// The caller's variable, if the value goes back to it.
  std::string output;
};
using argument_list = std::vector<given_argument>;

argument_list evaluate_arguments(const tsql::execute_statement& call, const binder::binding& context);
/// Removes the first arguments, which are for parameters of these names, and gives their values, or NULLs.
std::vector<scalar> take_arguments(argument_list& arguments, const std::vector<std::string_view>& names);
/// Empty for NULL.
std::string text_of(const scalar& constant);
/// Gives each parameter its argument or its default. `called` is what errors call the code.
frame frame_for(const std::shared_ptr<const tsql::script>& code, const argument_list& arguments,
                const std::string& called, const binder::binding& context);

}  // namespace sixty::sql::script
