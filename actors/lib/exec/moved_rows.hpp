#pragma once

#include <deque>
#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "actors/lib/os/memory_budget.hpp"
#include "actors/lib/store/spill_file.hpp"
#include "messages/plan/flow.hpp"

namespace sixty::exec {

/// The rows that one move brought to a node. It no longer changes once a step has been given it.
class moved_set {
 public:
  struct stored_batch {
    distribution_id distribution = 0;
    std::uint64_t bytes = 0;
    std::variant<batch, storage::spill_file::spilled_batch> rows;
  };

  moved_set(os::memory_budget& budget, storage::spill_space& disk) : budget_(budget), file_(disk) {}
  ~moved_set() { budget_.give_back(budgeted_); }

  std::uint64_t rows() const { return rows_; }
  const std::vector<stored_batch>& batches() const { return batches_; }
  batch read(std::size_t index) const;

 private:
  friend class moved_rows;

  os::memory_budget& budget_;
  storage::spill_file file_;
  std::vector<stored_batch> batches_;
  std::uint64_t rows_ = 0;
  /// What it has of the node's budget, and how much of that is not on its way to the disk.
  std::uint64_t budgeted_ = 0;
  std::uint64_t kept_ = 0;
  bool is_read_ = false;
};

/// A node's moved rows, by flow. They stay in memory while the node's budget and their job's share last.
class moved_rows {
 public:
  /// A batch on its way to the disk. Any thread may `write` it, and `finish` then frees its memory.
  struct spill {
    void write() { written = set->file_.write(rows); }

    std::shared_ptr<moved_set> set;
    std::size_t index = 0;
    batch rows;
    std::uint64_t budgeted = 0;
    storage::spill_file::spilled_batch written;
  };

  moved_rows(os::memory_budget& budget, storage::spill_space& disk) : budget_(budget), disk_(disk) {}

  /// `budgeted` has been taken from the budget for the batch, and is now this one's to give back. It is 0 if
  /// there was no room. Gives null unless the batch has to be spilled.
  std::shared_ptr<spill> add(const flow_id& flow, distribution_id distribution, batch rows,
                             std::uint64_t budgeted, std::uint64_t job_memory);
  void finish(spill& ended);
  std::shared_ptr<const moved_set> read(const flow_id& flow);
  void release(const release_job& job);
  /// For rows whose release was lost with a link.
  void release_before(job_id first_live) { sets_.erase(sets_.begin(), sets_.lower_bound({first_live})); }

 private:
  std::shared_ptr<moved_set> open(const flow_id& flow);
  std::uint64_t kept_by(job_id job) const;

  os::memory_budget& budget_;
  storage::spill_space& disk_;
  std::map<flow_id, std::shared_ptr<moved_set>> sets_;
  /// The latest failures, whose rows may still be on their way here.
  std::deque<release_job> failures_;
};

}  // namespace sixty::exec
