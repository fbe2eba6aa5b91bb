#pragma once

#include <deque>

#include "runtime/client/connection.hpp"
#include "runtime/console/kept_results.hpp"

namespace sixty {

/// What became of a script. As it is made, it is that of one which was stopped before it began.
struct run_outcome {
  enum class ending : std::uint8_t { finished, cancelled, failed, in_doubt };

  ending how = ending::cancelled;
  std::optional<error> fault;
  /// The latest statements that committed, and how many did before those.
  std::deque<script_statement> committed;
  std::uint64_t earlier_committed = 0;
  /// The statement that was cancelled, or whose error ended the run.
  std::optional<script_statement> ended_at;
  /// Where the batch starts that ran last. It is the one that may be in doubt.
  std::uint64_t batch_line = 0;
  bool skipped_batches = false;
  /// As XACT_STATE gave it at the end of the last batch. Unset if none ended.
  std::optional<std::int32_t> transaction_state;
  /// The one that it ended in, if any of it ran.
  std::string database;

  /// As the page's api.ts reads it.
  std::string to_json() const;
};

/// A run's results, messages, counts and errors, in their order and as much of them as a page can show.
class transcript : public result_sink, column_sink {
 public:
  /// Each result shows `most_rows`. All of them go to `kept`, unless that is null.
  transcript(std::size_t most_rows, kept_results* kept, bool wants_trees)
      : most_rows_(most_rows), kept_(kept), wants_trees_(wants_trees) {}

  void begin_result(const std::vector<result_column>& columns) override;
  column_sink* for_columns() override { return this; }
  void add_columns(const result_rows& rows) override;
  void add_rows(std::vector<protocol::row> rows) override;
  void add_message(std::string text) override;
  void add_event(const script_event& event) override;
  void add_effects(const job_effects& effects) override;
  std::optional<std::uint32_t> script_line() const override { return outcome.batch_line; }
  bool wants_plans_as_trees() const override { return wants_trees_; }

  /// As the page's api.ts reads it.
  std::string to_json() const;

  run_outcome outcome{.how = run_outcome::ending::finished};

 private:
  struct result {
    std::vector<result_column> columns;
    /// JSON arrays, each with a comma before it.
    std::string rows;
    std::uint64_t rows_shown = 0;
    std::uint64_t row_count = 0;
  };
  /// One statement's counts, added up while a loop repeats it.
  struct changes {
    std::uint32_t line = 0;
    std::uint64_t rows = 0;
    std::uint64_t times = 0;
  };

  /// False if there is no room for it.
  bool add_output(std::string json);
  void add_committed(const script_statement& statement);

  std::size_t most_rows_;
  kept_results* kept_;
  bool wants_trees_;
  std::vector<result> results_;
  /// Whether the rows that come are those of the last of `results_`.
  bool is_amid_result_ = false;
  std::vector<std::string> output_;
  /// Set while they are the last of `output_`.
  std::optional<changes> counted_;
  std::size_t bytes_ = 0;
  bool is_cut_ = false;
};

}  // namespace sixty
