#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "actors/lib/os/file.hpp"
#include "actors/lib/os/memory_budget.hpp"
#include "messages/batch/batch.hpp"
#include "messages/plan/flow.hpp"

namespace sixty::exec {

/// The rows that one move brought to a node: in memory while the budget lasts, then in a file with no name.
/// Distributions add to it from any thread. The engine reads it once the move has ended.
class moved_set {
 public:
  /// What it keeps counts against the budget, and against its job's if it has one.
  moved_set(os::memory_budget& budget, fs::path spill_folder,
            std::shared_ptr<os::memory_budget> job_budget = nullptr)
      : budget_(budget), job_budget_(std::move(job_budget)), spill_folder_(std::move(spill_folder)) {}
  ~moved_set();

  /// False if there is no room, and the batch has to be spilled.
  bool keep(const batch& rows);
  void spill(const batch& rows);

  std::uint64_t rows() const;
  std::size_t batch_count() const;
  /// Whether the batch is in memory, and so lives as long as the set.
  bool is_kept(std::size_t index) const;
  batch read(std::size_t index) const;

 private:
  struct spilled_column {
    layout held;
    bool has_nulls;
    std::size_t size;
  };
  struct spilled_batch {
    std::uint64_t offset;
    std::size_t size;
    std::uint32_t rows;
    std::vector<spilled_column> columns;
  };

  os::memory_budget& budget_;
  std::shared_ptr<os::memory_budget> job_budget_;
  fs::path spill_folder_;
  mutable std::mutex mutex_;
  std::uint64_t rows_ = 0;
  std::uint64_t kept_bytes_ = 0;
  std::vector<batch> kept_;
  std::vector<spilled_batch> spilled_;
  /// Apart from `mutex_`, so that no actor's turn waits for the disk.
  std::mutex spill_mutex_;
  std::unique_ptr<os::file> spill_file_;
};

/// A node's moved rows, by flow.
class moved_rows {
 public:
  moved_rows(std::uint64_t memory, fs::path spill_folder)
      : budget_(memory), spill_folder_(std::move(spill_folder)) {}

  /// The set lasts while a distribution or a running step holds it.
  /// A job's sets share the `job_memory` that its first was given.
  std::shared_ptr<moved_set> open(const flow_id& flow, std::uint64_t job_memory = 0);

 private:
  os::memory_budget budget_;
  fs::path spill_folder_;
  std::mutex mutex_;
  std::map<flow_id, std::weak_ptr<moved_set>> sets_;
  std::map<job_id, std::weak_ptr<os::memory_budget>> job_budgets_;
};

}  // namespace sixty::exec
