#pragma once

#include <atomic>
#include <map>

#include "actors/lib/exec/key_filter.hpp"
#include "actors/lib/exec/row_buffer.hpp"

namespace sixty::exec {

/// What one worker's operators share.
struct worker {
  query_context& query;
  /// The one that the innermost `each_partition` has come to.
  std::uint32_t partition = 0;
  key_filters filters;
  /// By recursion, the rows of its last round.
  std::map<std::uint32_t, const row_buffer*> rounds;
};

/// Morsels in the order of their partitions.
struct morsel_index {
  /// The first morsel of each partition, and then the number of morsels.
  std::vector<std::size_t> starts{0};

  std::size_t count() const { return starts.back(); }
  /// Counts one more. Its partition is no earlier than the last one's.
  void add(std::size_t partition) {
    starts.resize(std::max(starts.size(), partition + 2), count());
    ++starts.back();
  }
};

/// Gives a worker the numbers of the morsels that it has to read.
class morsel_cursor {
 public:
  /// `shared_next` is the same for all the workers' copies of one operator.
  morsel_cursor(const worker& reader, physical::reading reads, const morsel_index& index,
                std::atomic<std::size_t>& shared_next)
      : reader_(reader), reads_(reads), index_(index), shared_next_(shared_next) {}

  void open() {
    const auto start_of = [&](std::size_t partition) {
      return index_.starts[std::min(partition, index_.starts.size() - 1)];
    };
    const bool is_one_partition = reads_ == physical::reading::partition;
    next_ = is_one_partition ? start_of(reader_.partition) : 0;
    end_ = is_one_partition ? start_of(reader_.partition + 1) : index_.count();
  }

  std::optional<std::size_t> next() {
    const std::size_t taken = reads_ == physical::reading::morsels ? shared_next_++ : next_++;
    return taken < end_ ? std::optional(taken) : std::nullopt;
  }

 private:
  const worker& reader_;
  physical::reading reads_;
  const morsel_index& index_;
  std::atomic<std::size_t>& shared_next_;
  std::size_t next_ = 0;
  std::size_t end_ = 0;
};

}  // namespace sixty::exec
