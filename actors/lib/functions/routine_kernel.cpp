#include <algorithm>

#include "actors/lib/functions/blend_kernel.hpp"
#include "actors/lib/functions/number_kernels.hpp"
#include "actors/lib/functions/text_ledger.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

/// Nothing can interrupt a call, so this is what ends an endless loop.
constexpr std::uint32_t most_steps = 10'000'000;
/// After this many steps one row runs to its end alone, so that an endless loop is not run for all of them.
constexpr std::uint32_t most_steps_together = 20'000;

/// Each row waits at a step. The earliest step runs for all of its rows, so those that parted meet again.
class routine_kernel final : public vector_kernel {
 public:
  explicit routine_kernel(const scalar& call)
      : steps_(*call.routine.steps),
        held_(call.type.held_as()),
        evaluators_(steps_.size()),
        waiting_(steps_.size()) {
    for (const routine_step& step : steps_) find_variables(step.given);
  }

  column run(const kernel_input& input) override {
    const vectors::row_list all = vectors::first_rows(input.rows);
    for (std::size_t i = 0; i < variables_.size(); ++i) {
      if (!variables_[i]) continue;
      variable& each = *variables_[i];
      each.values.start(each.held, input.rows);
      each.values.take(i < input.operands.size() ? input.operands[i] : vectors::null_column(each.held),
                       uniform_mask(true));
    }
    result_.start(held_, input.rows);
    steps_taken_.assign(input.rows, 0);
    for (auto& rows : waiting_) rows.clear();
    waiting_[0].assign(all.begin(), all.end());
    for (std::size_t next = 0, together = 0; next < steps_.size();) {
      if (waiting_[next].empty()) {
        ++next;
      } else if (++together % most_steps_together == 0) {
        const std::uint32_t row = waiting_[next].back();
        waiting_[next].pop_back();
        run_alone(next, row);
      } else {
        next = run_waiting(next);
      }
    }
    drop_long_workings();
    return result_.view();
  }

  std::size_t text_memory() const override { return result_.text_memory() + variables_memory(); }

  void drop_texts() override {
    result_.drop_texts();
    for (auto& each : variables_) {
      if (each) each->values.drop_texts();
    }
  }

 private:
  struct variable {
    layout held = layout::u8;
    blended_column values;
  };

  void find_variables(const scalar& expression) {
    for (const scalar& operand : expression.operands) find_variables(operand);
    if (!expression.is_column()) return;
    if (expression.column >= variables_.size()) variables_.resize(expression.column + 1);
    if (!variables_[expression.column]) variables_[expression.column] = variable{expression.type.held_as()};
  }

  std::size_t variables_memory() const {
    std::size_t bytes = 0;
    for (const auto& each : variables_) bytes += each ? each->values.text_memory() : 0;
    return bytes;
  }

  /// What the last step gave has been used by now.
  void drop_long_workings() {
    if (auto& last = evaluators_[last_step_]; last && last->text_memory() > mebibyte) last.reset();
  }

  void check_variables() const {
    const std::size_t bytes = variables_memory();
    if (steps_taken_.size() > 1 && bytes > 4 * most_text_for_a_chunk) throw chunk_too_large();
    if (!allows_a_few_values(bytes)) fail_for_one_row(bytes);
  }

  /// Gives the condition of a jump, and otherwise nothing of use.
  column run_step(std::size_t place, vectors::row_list rows) {
    for (const std::uint32_t row : rows) {
      if (++steps_taken_[row] <= most_steps) continue;
      fail(errc::recursion_too_deep,
           "A function ran {} statements for one row, which is the limit. Check that its loop ends.",
           with_commas(most_steps));
    }
    const routine_step& step = steps_[place];
    drop_long_workings();
    last_step_ = place;
    if (!evaluators_[place]) evaluators_[place].emplace(std::span(&step.given, 1));
    inputs_.reset(rows.size());
    for (const auto& each : variables_) inputs_.add(each ? each->values.view() : column{}, rows.data());
    const column computed = evaluators_[place]->evaluate(inputs_)[0];
    if (step.what == routine_step::kind::jump_unless) return as_truth(computed, rows.size(), truth_);
    if (step.what == routine_step::kind::finish) {
      result_.put(computed, rows);
    } else if (step.target < variables_.size() && variables_[step.target]) {
      variables_[step.target]->values.put(computed, rows);
      variables_[step.target]->values.drop_old_texts();
      if (computed.held == layout::bytes) check_variables();
    }
    return computed;
  }

  static std::size_t step_after(const routine_step& step, std::size_t place, const column& condition,
                                std::size_t i) {
    if (step.what == routine_step::kind::assign) return place + 1;
    const bool holds =
        (condition.nulls == nullptr || condition.nulls[i] == 0) && condition.as<mask_byte>()[i] != 0;
    return holds ? place + 1 : step.target;
  }

  /// Returns the earliest step at which rows may now wait.
  std::size_t run_waiting(std::size_t place) {
    const routine_step& step = steps_[place];
    running_.clear();
    std::swap(running_, waiting_[place]);
    const column computed = run_step(place, running_);
    if (step.what == routine_step::kind::finish) return place;
    for (std::size_t i = 0; i < running_.size(); ++i)
      waiting_[step_after(step, place, computed, i)].push_back(running_[i]);
    return step.what == routine_step::kind::assign ? place : std::min<std::size_t>(place, step.target);
  }

  void run_alone(std::size_t place, std::uint32_t row) {
    while (true) {
      const column computed = run_step(place, {&row, 1});
      if (steps_[place].what == routine_step::kind::finish) return;
      place = step_after(steps_[place], place, computed, 0);
    }
  }

  const std::vector<routine_step>& steps_;
  layout held_;
  std::vector<std::optional<evaluator>> evaluators_;
  std::size_t last_step_ = 0;
  /// Unset for those that no step reads.
  std::vector<std::optional<variable>> variables_;
  std::vector<std::vector<std::uint32_t>> waiting_;
  std::vector<std::uint32_t> running_;
  std::vector<std::uint32_t> steps_taken_;
  vectors::chunk inputs_;
  vectors::column_buffer truth_;
  blended_column result_;
};

}  // namespace

std::unique_ptr<vector_kernel> make_routine_kernel(const scalar& call) {
  return std::make_unique<routine_kernel>(call);
}

}  // namespace sixty::functions
