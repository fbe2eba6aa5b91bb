#include <algorithm>
#include <ranges>

#include "actors/lib/exec/key_comparison.hpp"
#include "actors/lib/exec/row_buffer.hpp"
#include "actors/lib/exec/sort.hpp"
#include "actors/lib/vectors/ordering.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;

/// Works in rounds. Of the runs' current chunks, one ends first, and no row that is yet to be read can come
/// before its end. So a round takes the stretch up to there from each chunk, and sorts those few rows in the
/// cache. Equal rows come in the order of their runs.
class merge final : public row_source {
 public:
  merge(query_context& query, std::vector<merge_key> order, std::span<const sql_type> types,
        std::vector<source_ptr> runs)
      : query_(query),
        order_(std::move(order)),
        types_(types),
        runs_(std::move(runs)),
        memory_(query.memory),
        round_(types),
        ordering_([&query] { query.check_cancelled(); }) {}

  void open() override {
    cursors_.clear();
    for (const source_ptr& run : runs_) {
      run->open();
      cursors_.push_back({run.get()});
    }
    left_ = {};
  }

  chunk* next() override {
    if (left_.empty()) {
      query_.check_cancelled();
      if (!refill()) return finish();
      if (cursor* only = choose_stretches()) return pass_on(*only);
      sort_stretches();
    }
    const std::size_t count = std::min(left_.size(), vectors::chunk_rows);
    round_.show(left_.first(count), given_);
    left_ = left_.subspan(count);
    return &given_;
  }

 private:
  struct cursor {
    row_source* run = nullptr;
    chunk* rows = nullptr;
    std::vector<vectors::column> keys;
    std::size_t next = 0;
    std::size_t stretch_end = 0;

    std::size_t last() const { return rows->rows() - 1; }
  };

  int compare(const cursor& left, std::size_t left_row, const cursor& right, std::size_t right_row) const {
    for (std::size_t i = 0; i < order_.size(); ++i) {
      const int sign = compare_values(left.keys[i], left_row, right.keys[i], right_row);
      if (sign != 0) return order_[i].descending ? -sign : sign;
    }
    return 0;
  }

  /// Returns whether any run has rows left.
  bool refill() {
    for (cursor& each : cursors_) {
      if (each.rows != nullptr && each.next <= each.last()) continue;
      each.rows = each.run->next();
      each.next = 0;
      each.keys.clear();
      if (each.rows == nullptr) continue;
      for (const merge_key& key : order_) each.keys.push_back((*each.rows)[key.position]);
    }
    std::erase_if(cursors_, [](const cursor& each) { return each.rows == nullptr; });
    return !cursors_.empty();
  }

  /// Returns the cursor whose stretch is the whole round, if one's is.
  cursor* choose_stretches() {
    cursor& first = *std::ranges::min_element(cursors_, [&](const cursor& left, const cursor& right) {
      return compare(left, left.last(), right, right.last()) < 0;
    });
    std::size_t stretches = 0;
    for (cursor& each : cursors_) {
      const int highest_sign = &each <= &first ? 0 : -1;
      const auto rest = vectors::first_rows(each.rows->rows()).subspan(each.next);
      const auto end = std::ranges::partition_point(
          rest, [&](std::size_t row) { return compare(each, row, first, first.last()) <= highest_sign; });
      each.stretch_end = each.next + (end - rest.begin());
      if (end != rest.begin()) ++stretches;
    }
    return stretches == 1 ? &first : nullptr;
  }

  chunk* pass_on(cursor& from) {
    const std::size_t first = std::exchange(from.next, from.stretch_end);
    given_.reset(from.stretch_end - first);
    if (first == 0 && given_.rows() == from.rows->rows()) return from.rows;
    for (std::size_t i = 0; i < types_.size(); ++i) given_.add(from_row((*from.rows)[i], first));
    return &given_;
  }

  void sort_stretches() {
    round_.clear();
    for (cursor& each : cursors_) {
      if (each.stretch_end > each.next) round_.append(*pass_on(each));
    }
    memory_.force(round_.memory() + round_.rows * vectors::ordering::bytes_for_each_row);
    std::vector<vectors::ordering::key> keys;
    keys.reserve(order_.size());
    for (const merge_key& key : order_) keys.push_back({round_.columns[key.position].view(), key.descending});
    ordering_.sort(keys, round_.rows);
    left_ = ordering_.rows();
  }

  chunk* finish() {
    round_ = row_block(types_);
    ordering_.release();
    memory_.force(0);
    return nullptr;
  }

  query_context& query_;
  std::vector<merge_key> order_;
  std::span<const sql_type> types_;
  std::vector<source_ptr> runs_;
  reservation memory_;
  std::vector<cursor> cursors_;
  row_block round_;
  vectors::ordering ordering_;
  /// The round's rows that have not been given yet.
  vectors::row_list left_;
  chunk given_;
};

}  // namespace

source_ptr make_merge(query_context& query, const std::vector<merge_key>& order,
                      std::span<const sql_type> types, std::vector<source_ptr> runs) {
  if (runs.size() == 1) return std::move(runs[0]);
  return std::make_unique<merge>(query, order, types, std::move(runs));
}

}  // namespace sixty::exec
