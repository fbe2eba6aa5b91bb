#include <array>

#include "actors/lib/exec/aggregate.hpp"
#include "actors/lib/exec/window_calls.hpp"
#include "actors/lib/exec/window_cursor.hpp"
#include "actors/lib/vectors/column_store.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;

/// For each of some rows, its place among them beside each value of its frame. An empty frame has one NULL.
class frame_members final : public row_source {
 public:
  frame_members(sorted_rows& all, std::size_t argument, window_place::spans frames, std::size_t count)
      : all_(all), argument_(argument), frames_(frames), count_(count) {}

  void open() override {
    owner_ = 0;
    taken_ = 0;
  }

  chunk* next() override {
    all_.query().check_cancelled();
    auto* owners = vectors::array_in<std::int32_t>(owners_, vectors::chunk_rows);
    members_.clear();
    while (owner_ < count_ && members_.size() < vectors::chunk_rows) {
      const std::int64_t member = frames_.begin[owner_] + taken_++;
      owners[members_.size()] = static_cast<std::int32_t>(owner_);
      members_.push_back(member < frames_.end[owner_] ? member : sorted_rows::no_row);
      if (member + 1 < frames_.end[owner_]) continue;
      ++owner_;
      taken_ = 0;
    }
    if (members_.empty()) return nullptr;
    given_.reset(members_.size());
    given_.add({.held = layout::i32, .values = owners});
    given_.add(all_.fetch(argument_, members_, fetched_));
    return &given_;
  }

 private:
  sorted_rows& all_;
  std::size_t argument_;
  window_place::spans frames_;
  std::size_t count_;
  std::size_t owner_ = 0;
  std::int64_t taken_ = 0;
  byte_buffer owners_;
  std::vector<std::int64_t> members_;
  sorted_rows::fetched fetched_;
  chunk given_;
};

class sliding_distinct_call final : public window_call {
 public:
  sliding_distinct_call(const physical::call& plan, const sql_type& argument, const sql_type& result,
                        sorted_rows& all)
      : plan_(plan),
        all_(all),
        by_row_{{0}, {{plan.function, {1}, plan.parameter, true}}},
        member_types_{sql_type::of(type_id::int_), argument},
        total_types_{sql_type::of(type_id::int_), result},
        totals_(result.held_as()) {}

  vectors::column compute(window_place& here) override {
    auto members =
        std::make_unique<frame_members>(all_, plan_.arguments[0], here.frames(plan_.rows), here.count());
    const source_ptr groups =
        make_aggregate(all_.query(), by_row_, total_types_, {std::move(members), member_types_});
    std::vector<std::uint32_t> places(here.count());
    totals_.clear();
    groups->open();
    while (chunk* rows = groups->next()) {
      const auto* owners = as_bigints(*rows, 0, widened_).as<std::int64_t>();
      for (std::size_t i = 0; i < rows->rows(); ++i) places[owners[i]] = totals_.rows() + i;
      totals_.append((*rows)[1], rows->rows());
    }
    return vectors::gather(totals_.view(), places, results_);
  }

 private:
  const physical::call& plan_;
  sorted_rows& all_;
  physical::aggregate by_row_;
  std::array<sql_type, 2> member_types_;
  std::array<sql_type, 2> total_types_;
  vectors::column_store totals_;
  byte_buffer widened_;
  vectors::column_buffer results_;
};

/// One end of the frames. Of each row that it passes it needs the twin: the nearest row on one side with the
/// same value.
class twin_reader {
 public:
  twin_reader(sorted_rows& all, std::size_t value, std::size_t twin)
      : cursor(all), value_(value), twin_(twin) {}

  /// Passes the rows up to `end`, and counts the values whose twins are not among the rows numbered `first`
  /// to `last`.
  std::int64_t count_alone(std::int64_t end, std::int64_t first, std::int64_t last) {
    std::int64_t alone = 0;
    cursor.advance_to(
        end,
        [&](chunk& page) {
          nulls_ = page.flat(value_).nulls;
          twins_ = as_bigints(page, twin_, widened_);
        },
        [&](std::size_t i) {
          const std::int64_t twin =
              twins_.nulls != nullptr && twins_.nulls[i] != 0 ? 0 : twins_.as<std::int64_t>()[i];
          alone += (nulls_ == nullptr || nulls_[i] == 0) && (twin < first || twin > last) ? 1 : 0;
        });
    return alone;
  }

  window_cursor cursor;

 private:
  std::size_t value_;
  std::size_t twin_;
  const std::uint8_t* nulls_ = nullptr;
  vectors::column twins_;
  byte_buffer widened_;
};

/// A value leaves with a row that has no later twin in the frame, and comes with one that has no earlier twin
/// there.
class distinct_count_call final : public window_call {
 public:
  distinct_count_call(const physical::call& plan, sorted_rows& all)
      : plan_(plan),
        most_(all.size()),
        leaving_(all, plan.arguments[0], plan.arguments[2]),
        coming_(all, plan.arguments[0], plan.arguments[1]) {}

  vectors::column compute(window_place& here) override {
    const std::int64_t* partition_begins = here.partition_begins();
    const auto [begin, end] = here.frames(plan_.rows);
    auto* counts = vectors::array_in<std::int64_t>(counts_, here.count());
    for (std::size_t i = 0; i < here.count(); ++i) {
      if (begin[i] >= coming_.cursor.row()) {
        leaving_.cursor.skip_to(begin[i]);
        coming_.cursor.skip_to(begin[i]);
        count_ = 0;
      }
      const std::int64_t before = partition_begins[i];
      count_ -= leaving_.count_alone(begin[i], 1, coming_.cursor.row() - before);
      count_ += coming_.count_alone(end[i], begin[i] - before + 1, most_);
      counts[i] = count_;
    }
    return {.held = layout::i64, .values = counts, .range = {{0, most_}}};
  }

 private:
  const physical::call& plan_;
  std::int64_t most_;
  twin_reader leaving_;
  twin_reader coming_;
  std::int64_t count_ = 0;
  byte_buffer counts_;
};

}  // namespace

call_ptr make_distinct_count_call(const physical::call& plan, sorted_rows& all) {
  return std::make_unique<distinct_count_call>(plan, all);
}

call_ptr make_sliding_distinct_call(const physical::call& plan, const sql_type& argument,
                                    const sql_type& result, sorted_rows& all) {
  return std::make_unique<sliding_distinct_call>(plan, argument, result, all);
}

}  // namespace sixty::exec
