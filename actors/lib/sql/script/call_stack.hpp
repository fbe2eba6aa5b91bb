#pragma once

#include <deque>

#include "actors/lib/sql/binder/binding.hpp"
#include "actors/lib/sql/parser/script.hpp"
#include "actors/lib/sql/script/cursor.hpp"

namespace sixty::sql::script {

/// A batch, a procedure or dynamic SQL that is running.
struct frame {
  std::shared_ptr<const tsql::script> code;
  binder::variable_map variables;
  std::string procedure;
  object_id procedure_id = 0;
  binder::module_link link;
  /// Its caller may not read its text.
  bool is_private = false;
  /// Each parameter whose value goes back, and the caller's variable that takes it.
  std::vector<std::pair<std::string, std::string>> outputs;
  std::string status_variable;
  value status = value::of_exact(0);
  /// Unset for a batch, whose changes to them last.
  std::optional<binder::session_options> callers_options;

  bool has_started = false;
  std::size_t current = 0;
  std::size_t next = 0;
  /// By the first instruction of the CATCH block.
  std::map<std::size_t, error> caught;
  cursor_map cursors;
  /// Within an INSERT ... EXEC: what tempdb calls the table that takes its results.
  std::string results_table;

  const tsql::instruction& instruction() const { return code->instructions.at(current); }
  /// Throws if the value does not convert.
  void set(const std::string& variable, const scalar& given, binder::date_spelling dates = {});
};

class call_stack {
 public:
  /// Each frame's changes to `options` are undone when it ends.
  explicit call_stack(binder::session_options& options) : options_(options) {}
  call_stack(const call_stack&) = delete;

  bool empty() const { return frames_.empty(); }
  /// Whether the batch has run its last instruction.
  bool is_finished() const {
    return empty() || (depth() == 1 && frames_[0].next >= frames_[0].code->instructions.size());
  }
  std::size_t depth() const { return frames_.size(); }
  frame& top() { return frames_.back(); }
  /// The batch's, which those of a call are not.
  const binder::session_options& outer_options() const {
    return depth() > 1 ? *frames_[1].callers_options : options_;
  }
  /// The table that takes the present instruction's results, or empty if the client does.
  std::string results_table() const;
  /// Throws if calls nest too deeply.
  void push(frame called);
  /// Moves to the next instruction, returning from the frames that have none. False once all have ended.
  bool advance();
  /// Moves to the CATCH block that takes the current instruction's errors. False if none does.
  /// With `only_by_caller`, the blocks of the instruction's own frame do not.
  bool catch_error(const error& fault, bool only_by_caller);
  /// Ends every frame, as the job does.
  void unwind();
  /// What ERROR_MESSAGE() and its kin describe.
  std::optional<error> caught() const;

 private:
  frame pop();

  binder::session_options& options_;
  std::deque<frame> frames_;
};

}  // namespace sixty::sql::script
