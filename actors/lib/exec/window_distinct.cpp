#include <array>

#include "actors/lib/exec/aggregate.hpp"
#include "actors/lib/exec/window_calls.hpp"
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

}  // namespace

call_ptr make_sliding_distinct_call(const physical::call& plan, const sql_type& argument,
                                    const sql_type& result, sorted_rows& all) {
  return std::make_unique<sliding_distinct_call>(plan, argument, result, all);
}

}  // namespace sixty::exec
