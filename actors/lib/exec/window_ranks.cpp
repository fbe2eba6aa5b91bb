#include <algorithm>

#include "actors/lib/exec/window_calls.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::column;

class ranking_call final : public window_call {
 public:
  explicit ranking_call(const physical::call& plan) : plan_(plan) {}

  column compute(window_place& here) override {
    switch (plan_.function) {
      case aggregate_function::row_number: return row_numbers(here);
      case aggregate_function::rank: return ranks(here);
      case aggregate_function::dense_rank: return dense_ranks(here);
      case aggregate_function::ntile: return tiles(here);
      default: return shares(here);
    }
  }

 private:
  template <class NumberOf>
  column numbers(const window_place& here, NumberOf number_of) {
    const auto count = static_cast<std::int64_t>(here.count());
    auto* __restrict values = vectors::array_in<std::int64_t>(values_, count);
    for (std::int64_t i = 0; i < count; ++i) values[i] = number_of(i);
    return {.held = layout::i64, .values = values, .range = {{1, here.first() + count}}};
  }

  column row_numbers(window_place& here) {
    return numbers(here, [first = here.first(), begins = here.partition_begins()](std::int64_t i) {
      return first + i - begins[i] + 1;
    });
  }

  column ranks(window_place& here) {
    return numbers(here, [peers = here.peer_begins(), begins = here.partition_begins()](std::int64_t i) {
      return peers[i] - begins[i] + 1;
    });
  }

  column dense_ranks(const window_place& here) {
    std::int64_t rank = last_rank_;
    const column made = numbers(here, [&rank, marks = here.marks()](std::int64_t i) {
      return rank = rank * static_cast<int>(marks[i] != vectors::new_group) +
                    static_cast<int>(marks[i] != vectors::same_keys);
    });
    last_rank_ = rank;
    return made;
  }

  column tiles(window_place& here) {
    const column wanted = as_bigints(here.rows(), plan_.arguments[0], argument_);
    column made = numbers(here, [&, first = here.first(), within = here.partitions()](std::int64_t i) {
      const std::int64_t rows = within.end[i] - within.begin[i];
      const std::int64_t tiles = std::clamp<std::int64_t>(wanted.as<std::int64_t>()[i], 1, rows);
      // The first tiles have one row more than the others.
      const std::int64_t size = rows / tiles;
      const std::int64_t larger = rows % tiles;
      const std::int64_t place = first + i - within.begin[i];
      return 1 + (place < larger * (size + 1) ? place / (size + 1) : (place - larger) / size);
    });
    made.nulls = wanted.nulls;
    return made;
  }

  column shares(window_place& here) {
    auto* __restrict values = vectors::array_in<double>(values_, here.count());
    const auto within = here.partitions();
    const bool is_cumulative = plan_.function == aggregate_function::cume_dist;
    const std::int64_t* reached = is_cumulative ? here.peers().end : here.peer_begins();
    for (std::size_t i = 0; i < here.count(); ++i) {
      const std::int64_t rows = within.end[i] - within.begin[i] - (is_cumulative ? 0 : 1);
      values[i] = static_cast<double>(reached[i] - within.begin[i]) /
                  static_cast<double>(std::max<std::int64_t>(rows, 1));
    }
    return {.held = layout::f64, .values = values};
  }

  const physical::call& plan_;
  byte_buffer values_;
  byte_buffer argument_;
  std::int64_t last_rank_ = 0;
};

}  // namespace

column as_bigints(vectors::chunk& rows, std::size_t position, byte_buffer& into) {
  return with_layout(rows.flat(position), rows.rows(), layout::i64, into);
}

call_ptr make_ranking_call(const physical::call& plan) { return std::make_unique<ranking_call>(plan); }

}  // namespace sixty::exec
