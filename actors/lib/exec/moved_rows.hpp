#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "actors/lib/exec/spill_file.hpp"
#include "actors/lib/os/memory_budget.hpp"
#include "messages/batch/batch.hpp"
#include "messages/plan/flow.hpp"

namespace sixty::exec {

/// The rows that one move brought to a node: in memory while the budget lasts, then in a file with no name.
/// Distributions add to it from any thread. The engine reads it once the move has ended.
class moved_set {
 public:
  struct listed_batch {
    distribution_id distribution = 0;
    std::uint64_t bytes = 0;
  };

  /// What it keeps counts against the node's budget and its job's.
  moved_set(os::memory_budget& budget, std::shared_ptr<os::memory_budget> job_budget, spill_space& disk)
      : budget_(budget), job_budget_(std::move(job_budget)), file_(disk) {}
  ~moved_set();

  /// False if there is no room, and the batch has to be spilled.
  bool keep(distribution_id distribution, const batch& rows);
  void spill(distribution_id distribution, const batch& rows);

  std::uint64_t rows() const;
  std::vector<listed_batch> list() const;
  /// By its place in the list.
  batch read(std::size_t index) const;

 private:
  struct spilled_column {
    layout held;
    bool has_nulls;
    std::size_t size;
  };
  struct stored_batch {
    listed_batch listed;
    /// It has no columns if they were spilled.
    batch rows;
    spill_file::piece place;
    std::vector<spilled_column> spilled;
  };

  void add(stored_batch added);

  os::memory_budget& budget_;
  std::shared_ptr<os::memory_budget> job_budget_;
  spill_file file_;
  std::atomic<std::uint64_t> kept_bytes_ = 0;
  mutable std::mutex mutex_;
  std::uint64_t rows_ = 0;
  std::vector<stored_batch> batches_;
};

/// A node's moved rows, by flow.
class moved_rows {
 public:
  moved_rows(std::uint64_t memory, spill_space& disk) : budget_(memory), disk_(disk) {}

  /// The set lasts while a distribution or a running step holds it.
  /// A job's sets share the `job_memory` that its first was given.
  std::shared_ptr<moved_set> open(const flow_id& flow, std::uint64_t job_memory = 0);

 private:
  os::memory_budget budget_;
  spill_space& disk_;
  std::mutex mutex_;
  std::map<flow_id, std::weak_ptr<moved_set>> sets_;
  std::map<job_id, std::weak_ptr<os::memory_budget>> job_budgets_;
};

}  // namespace sixty::exec
