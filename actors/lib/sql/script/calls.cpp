#include "actors/lib/sql/script/calls.hpp"

#include <set>

#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::script {

argument_list evaluate_arguments(const tsql::execute_statement& call, const binder::binding& context) {
  argument_list arguments;
  for (const auto& [name, written, is_output] : call.arguments) {
    const scalar bound = binder::bind_alone(written, context);
    arguments.push_back({name,
                         {.type = bound.type, .constant = evaluate(bound), .notes = bound.notes},
                         is_output ? written.text : ""});
  }
  return arguments;
}

std::vector<scalar> take_arguments(argument_list& arguments, const std::vector<std::string_view>& names) {
  std::vector<scalar> taken;
  for (const auto name : names) {
    const auto found = std::ranges::find_if(arguments, [&](const given_argument& each) {
      return each.name.empty() || same_name(each.name, name);
    });
    taken.push_back(found == arguments.end() ? scalar{.notes = {.is_untyped = true}} : found->constant);
    if (found != arguments.end()) arguments.erase(found);
  }
  return taken;
}

std::string text_of(const scalar& constant) {
  return evaluate(binder::implicit_cast(constant, binder::any_text, binder::without_dates())).bytes;
}

frame frame_for(const std::shared_ptr<const tsql::script>& code, const argument_list& arguments,
                const std::string& called, const binder::binding& context) {
  const auto parameters = std::span(code->variables).first(code->parameter_count);
  frame made{code, binder::declare_variables(*code, context.objects)};
  std::vector<const given_argument*> given(parameters.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& name = arguments[i].name;
    const std::size_t place = name.empty() ? i : std::ranges::find_if(parameters, [&](const auto& each) {
                                                   return same_name(each.name.text, name);
                                                 }) - parameters.begin();
    if (place >= parameters.size() && !name.empty()) {
      fail(errc::unknown_parameter, "{} is not a parameter of {}.", name, called);
    }
    if (place >= parameters.size()) fail(errc::too_many_arguments, "{} has too many arguments.", called);
    if (given[place] != nullptr) {
      fail(errc::argument_repeated, "{} has two arguments for {}.", called, parameters[place].name.text);
    }
    given[place] = &arguments[i];
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const std::string& name = parameters[i].name.text;
    const bool is_given = given[i] != nullptr && !given[i]->constant.notes.is_default;
    if (!is_given && !parameters[i].fallback) {
      fail(errc::missing_parameter, "{} expects the parameter {}, which was not supplied.", called, name);
    }
    scalar& held = made.variables.at(name_key(name));
    const scalar converted = binder::implicit_cast(
        is_given ? given[i]->constant : binder::bind_alone(*parameters[i].fallback, context), held.type,
        context.at({}));
    if (const auto fault = attempt([&] { held.constant = evaluate(converted); })) {
      fail(errc::bad_number, "The value for {} of {} does not convert to {}. {}", name, called,
           held.type.name(), fault->message);
    }
    if (given[i] == nullptr || given[i]->output.empty()) continue;
    if (!parameters[i].is_output) {
      fail(errc::not_an_output, "{} is not an OUTPUT parameter of {}.", name, called);
    }
    made.outputs.emplace_back(name, given[i]->output);
  }
  return made;
}

}  // namespace sixty::sql::script
