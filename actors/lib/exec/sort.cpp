#include "actors/lib/exec/sort.hpp"

#include <algorithm>
#include <limits>

#include "actors/lib/exec/external_sort.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;

class sorted_source final : public row_source {
 public:
  sorted_source(query_context& query, const physical::sort& plan, typed_source input)
      : query_(query),
        input_(std::move(input.rows)),
        sorter_(query, input.types, plan.order, 0, limit_of(plan)) {}

  void open() override {
    sorter_.clear();
    is_sorted_ = false;
    next_ = 0;
  }

  chunk* next() override {
    query_.check_cancelled();
    if (!std::exchange(is_sorted_, true)) sorter_.sort(*input_);
    chunk* rows = sorter_.merged() != nullptr ? sorter_.merged()->next() : next_held();
    if (rows == nullptr) sorter_.clear();
    return rows;
  }

  /// For when its rows are not all read.
  void close() { sorter_.clear(); }

 private:
  static std::optional<rank_limit> limit_of(const physical::sort& plan) {
    if (!plan.limit) return std::nullopt;
    return rank_limit{.highest = static_cast<std::uint64_t>(*plan.limit) + plan.offset};
  }

  chunk* next_held() {
    if (next_ >= sorter_.order().size()) return nullptr;
    sorter_.show(next_, std::min(vectors::chunk_rows, sorter_.order().size() - next_), given_);
    next_ += given_.rows();
    return &given_;
  }

  query_context& query_;
  source_ptr input_;
  external_sort sorter_;
  bool is_sorted_ = false;
  std::size_t next_ = 0;
  chunk given_;
};

/// Skips the offset, and stops at the limit.
class counted_source final : public row_source {
 public:
  /// `sorted` is the input, if that is a sort.
  counted_source(query_context& query, const physical::sort& plan, source_ptr input, sorted_source* sorted)
      : query_(query), plan_(plan), input_(std::move(input)), sorted_(sorted) {}

  void open() override {
    to_skip_ = plan_.offset;
    to_give_ = plan_.limit.value_or(std::numeric_limits<std::int64_t>::max());
    if (to_give_ > 0) input_->open();
  }

  chunk* next() override {
    while (to_give_ > 0) {
      query_.check_cancelled();
      chunk* rows = input_->next();
      if (rows == nullptr) break;
      const std::size_t skipped = std::min(to_skip_, rows->rows());
      const std::size_t count = std::min(to_give_, rows->rows() - skipped);
      to_skip_ -= skipped;
      to_give_ -= count;
      if (count == rows->rows()) return rows;
      if (count == 0) continue;
      given_.select(*rows, vectors::first_rows(skipped + count).last(count));
      return &given_;
    }
    to_give_ = 0;
    if (sorted_ != nullptr) sorted_->close();
    return nullptr;
  }

 private:
  query_context& query_;
  const physical::sort& plan_;
  source_ptr input_;
  sorted_source* sorted_;
  std::size_t to_skip_ = 0;
  std::size_t to_give_ = 0;
  chunk given_;
};

}  // namespace

source_ptr make_sort(query_context& query, const physical::sort& plan, typed_source input) {
  if (plan.order.empty())
    return std::make_unique<counted_source>(query, plan, std::move(input.rows), nullptr);
  auto sorted = std::make_unique<sorted_source>(query, plan, std::move(input));
  sorted_source* closable = sorted.get();
  return std::make_unique<counted_source>(query, plan, std::move(sorted), closable);
}

}  // namespace sixty::exec
