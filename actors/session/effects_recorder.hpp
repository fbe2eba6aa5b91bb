#pragma once

#include <map>

#include "actors/lib/sql/script/call_stack.hpp"
#include "messages/protocol/client.hpp"

namespace sixty {

/// Follows one batch of a script, to tell its client which statements committed and where it ended.
class effects_recorder {
 public:
  explicit effects_recorder(std::uint32_t first_line) : lines_before_(std::max(first_line, 1U) - 1) {}

  /// The instruction on top is the next to run.
  void reach(sql::script::call_stack& calls);
  void note_commit() { ++commits_[current_]; }
  /// Has the message start with the script's line.
  void place_in_script(error& fault) const;
  /// Of the batch's own statement that is running, or 0.
  std::uint32_t line() const {
    return batch_ ? lines_before_ + batch_->instructions.at(current_).where.line : 0;
  }
  job_effects summary(const sql::script::call_stack& calls, int transaction_state) const;

 private:
  script_statement statement_at(std::size_t index) const;

  std::uint32_t lines_before_;
  /// Null until one of its statements is reached.
  std::shared_ptr<const tsql::script> batch_;
  std::size_t current_ = 0;
  /// The positions that an error gives are then in a procedure or in dynamic SQL.
  bool is_in_other_text_ = false;
  /// By instruction.
  std::map<std::size_t, std::uint64_t> commits_;
};

}  // namespace sixty
