#pragma once

#include <deque>

#include "actors/lib/exec/exchange.hpp"
#include "actors/lib/exec/join.hpp"
#include "actors/lib/exec/scan_input.hpp"
#include "messages/plan/operator_figures.hpp"

namespace sixty::exec {

/// A step's operators, cut into stages that run one after another. Each stage but the last fills an exchange
/// or the build of a shared join. It holds what a stage leaves for later ones, and makes each worker's
/// operators.
class stages {
 public:
  /// The operators and the inputs have to outlast it.
  stages(query_context& query, const std::vector<physical::node>& operators, std::deque<scan_input>& inputs,
         std::size_t threads);

  bool is_last() const { return current_ + 1 == stages_.size(); }
  /// How many the current stage has work for.
  std::size_t worker_count() const { return worker_count_; }
  std::span<const sql_type> types() const { return operators_[stages_[current_].root].types; }
  worker new_worker() const { return {query_, 0, filters_}; }

  /// One worker's operators for the current stage. Workers may call these two at once.
  source_ptr make_operators(worker& self) { return make(self, stages_[current_].root); }
  /// Does all of one worker's share of a stage other than the last.
  void run_worker(std::size_t number);
  /// Once all its workers have ended.
  void end_stage();

  /// For each operator. It is whole once the workers' operators have been destroyed.
  std::vector<operator_figures> figures() const;

 private:
  struct stage {
    std::uint32_t root = 0;
    /// The exchange or the join that takes its rows.
    std::uint32_t taker = 0;
  };
  struct operator_state {
    std::atomic<std::size_t> next_morsel = 0;
    std::optional<exchanged_rows> exchanged;
    std::shared_ptr<shared_build> build;
    /// The last stage that reads either.
    std::size_t last_reader = 0;
    bool is_staged = false;
    std::atomic<std::uint64_t> rows = 0;
    std::atomic<std::uint64_t> nanoseconds = 0;
    /// In taking an earlier stage's rows.
    std::atomic<std::int64_t> nanoseconds_taking = 0;
  };
  class measured;

  void add_stages_beneath(std::uint32_t place);
  /// Calls `visit` with each operator of the stage that `place` is in, from there down.
  void visit_within_stage(std::uint32_t place, const std::function<void(std::uint32_t)>& visit) const;
  std::size_t workers_for(std::uint32_t root) const;
  void begin_stage();
  source_ptr make(worker& self, std::uint32_t place);

  query_context& query_;
  const std::vector<physical::node>& operators_;
  std::deque<scan_input>& inputs_;
  std::size_t threads_;
  std::vector<operator_state> states_;
  std::vector<stage> stages_;
  key_filters filters_;
  std::size_t current_ = 0;
  std::size_t worker_count_ = 1;
  std::vector<std::vector<row_buffer>> collected_;
};

}  // namespace sixty::exec
