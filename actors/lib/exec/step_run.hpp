#pragma once

#include <functional>
#include <mutex>

#include "actors/lib/exec/batch_maker.hpp"
#include "actors/lib/exec/stages.hpp"

namespace sixty::exec {

/// What a node gives a step that it runs. Any thread may call the functions.
struct step_surroundings {
  node_memory& memory;
  storage::spill_space& spill;
  std::size_t threads = 1;
  /// The bytes of each batch that it gives, roughly.
  std::size_t batch_size = 0;
  segment_access segments;
  /// Runs a task on another thread.
  std::function<void(std::function<void()>)> submit;
  /// Each call uses up one credit.
  std::function<void(batch)> give_rows;
  /// Called once, after all the rows, unless it is cancelled.
  std::function<void(std::optional<error>, std::vector<operator_figures>)> end;
  lake::file_surroundings files;
  /// Called just before that, if the step has exported its rows, or may have rejected some.
  std::function<void(file_reports)> report;
};

/// One step on one node. Its workers run its stages in turn, and the last to finish a stage starts the next.
/// In the last stage a worker makes a batch for each credit, and parks when there is none, holding no thread.
/// Any thread may call it.
class step_run : public std::enable_shared_from_this<step_run> {
 public:
  /// `moved` has an element for each of the step's inputs, null unless its rows came by a move.
  step_run(step work, std::vector<std::shared_ptr<const moved_set>> moved, step_surroundings node);
  ~step_run();

  void start();
  void add_credit();
  void cancel() { query_.is_cancelled = node_.files.progress->cancelled = true; }
  bool is_waiting_for_credit() const;
  bool has_spilled() const { return query_.spill.bytes_written() > 0; }

 private:
  /// A worker of the last stage.
  struct producer {
    worker self;
    source_ptr rows;
    std::optional<batch_maker> batches;
  };

  void submit(std::function<void()> task);
  /// Starts all the current stage's workers but the first, which the caller is to be.
  void start_helpers();
  std::vector<scalar> conditions_on(std::uint32_t input) const;
  std::unique_ptr<lake::file_scan> scan_of_files(std::uint32_t input) const;
  void work(std::size_t number);
  void produce(std::unique_ptr<producer> maker);
  void export_rows(producer& maker, std::size_t number);
  void end_worker();
  void fail_with(error cause);

  step work_;
  std::vector<std::shared_ptr<const moved_set>> moved_;
  step_surroundings node_;
  query_context query_;
  std::deque<scan_input> inputs_;
  std::optional<stages> stages_;
  std::atomic<std::size_t> unfinished_workers_ = 0;

  mutable std::mutex mutex_;
  std::size_t credit_;
  std::vector<std::unique_ptr<producer>> parked_;
  file_reports reports_;
};

}  // namespace sixty::exec
