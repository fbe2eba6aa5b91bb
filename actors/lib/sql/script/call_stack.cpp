#include "actors/lib/sql/script/call_stack.hpp"

#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::script {

void frame::set(const std::string& variable, const scalar& given, binder::date_spelling dates) {
  scalar& held = variables.at(name_key(variable));
  held = make_constant(evaluate(binder::implicit_cast(given, held.type, {instruction().where, dates})),
                       held.type);
}

void call_stack::unwind() {
  while (!empty()) pop();
}

std::string call_stack::results_table() const {
  if (empty()) return "";
  const frame& own = frames_.back();
  const auto* call =
      own.has_started ? std::get_if<tsql::execute_statement>(&own.instruction().what) : nullptr;
  return call != nullptr && !call->results_variable.empty()
             ? binder::name_in_call(call->results_variable, depth() - 1)
             : own.results_table;
}

void call_stack::push(frame called) {
  if (depth() > binder::max_call_depth) {
    fail(errc::calls_too_deep, "Procedures and dynamic SQL are nested more than {} deep.",
         binder::max_call_depth);
  }
  if (!empty()) called.callers_options = options_;
  called.is_private |= !empty() && top().is_private;
  called.results_table = results_table();
  frames_.push_back(std::move(called));
}

frame call_stack::pop() {
  frame ended = std::move(top());
  frames_.pop_back();
  if (ended.callers_options) options_ = *ended.callers_options;
  return ended;
}

bool call_stack::advance() {
  // A loop of nothing but jumps has to give the session its turns too, so that it can be cancelled.
  for (int jumps = 0; !empty();) {
    if (top().next < top().code->instructions.size()) {
      top().current = top().next++;
      top().has_started = true;
      const auto* jump = std::get_if<tsql::jump_statement>(&top().instruction().what);
      // Plans are given for every branch, once.
      if (jump == nullptr || jump->unless || options_.gives_only_plans || ++jumps > 100) return true;
      top().next = jump->target;
      continue;
    }
    const frame ended = pop();
    for (const auto& [parameter, variable] : ended.outputs) {
      top().set(variable, ended.variables.at(name_key(parameter)), options_.spelling());
    }
    if (!ended.status_variable.empty()) {
      top().set(ended.status_variable, make_constant(ended.status, sql_type::of(type_id::int_)));
    }
  }
  return false;
}

bool call_stack::catch_error(const error& fault, bool only_by_caller) {
  const auto catcher =
      std::find_if(frames_.rbegin() + (only_by_caller ? 1 : 0), frames_.rend(),
                   [](const frame& each) { return each.has_started && each.instruction().handler; });
  if (catcher == frames_.rend()) return false;
  for (const auto kept = frames_.rend() - catcher; std::ssize(frames_) > kept;) pop();
  top().next = *top().instruction().handler;
  top().caught[top().next] = fault;
  return true;
}

std::optional<error> call_stack::caught() const {
  for (auto each = frames_.rbegin(); each != frames_.rend(); ++each) {
    const auto& block = each->instruction().within_catch;
    if (block && each->caught.contains(*block)) return each->caught.at(*block);
  }
  return std::nullopt;
}

}  // namespace sixty::sql::script
