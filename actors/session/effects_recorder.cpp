#include "actors/session/effects_recorder.hpp"

#include <charconv>

#include "actors/lib/sql/parser/hide_secrets.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

constexpr std::size_t longest_text = 100;

bool is_dynamic_sql(const tsql::statement& written) {
  const auto* call = std::get_if<tsql::execute_statement>(&written);
  return call != nullptr && (!call->procedure || same_word(call->procedure->parts.back(), "sp_executesql"));
}

}  // namespace

void effects_recorder::reach(sql::script::call_stack& calls) {
  is_in_other_text_ = calls.depth() > 1 || is_dynamic_sql(calls.top().instruction().what);
  if (calls.depth() > 1) return;
  batch_ = calls.top().code;
  current_ = calls.top().current;
}

void effects_recorder::place_in_script(error& fault) const {
  constexpr std::string_view lead = "Line ";
  if (!is_in_other_text_ && fault.message.starts_with(lead)) {
    const std::string_view rest = std::string_view(fault.message).substr(lead.size());
    std::uint32_t line = 0;
    const std::string_view after(std::from_chars(rest.begin(), rest.end(), line).ptr, rest.end());
    if (after.starts_with(", column ")) {
      fault.message = fmt::format("Line {}{}", lines_before_ + line, after);
      return;
    }
  }
  if (!batch_) return;
  fault.message = fmt::format("Line {}{}: {}", statement_at(current_).line,
                              is_in_other_text_ ? ", in what it executes" : "", fault.message);
}

script_statement effects_recorder::statement_at(std::size_t index) const {
  const tsql::instruction& written = batch_->instructions.at(index);
  return {lines_before_ + written.where.line, tsql::without_secrets(written.text, longest_text)};
}

job_effects effects_recorder::summary(const sql::script::call_stack& calls, int transaction_state) const {
  job_effects effects{.in_transaction = transaction_state != 0,
                      .database = calls.outer_options().database,
                      .transaction_state = transaction_state};
  for (const auto& [index, count] : commits_) {
    effects.committed.push_back(statement_at(index));
    effects.committed.back().commits = count;
  }
  if (batch_ && !calls.empty()) effects.ended_at = statement_at(current_);
  return effects;
}

}  // namespace sixty
