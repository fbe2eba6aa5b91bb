#include <algorithm>

#include "actors/lib/exec/window_calls.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::array_in;
using vectors::column;

constexpr std::int64_t no_row = sorted_rows::no_row;

/// Numbers the rows where a column is not NULL.
class present_rows {
 public:
  present_rows(sorted_rows& all, std::size_t position) : all_(all), position_(position) {
    for (std::int64_t row = 0; row < all.size(); row = end_) {
      pages_.push_back({row, total_});
      turn_to(pages_.size() - 1);
      total_ += std::ssize(present_);
    }
  }

  /// The row that has that number, if any does.
  std::int64_t row_of(std::int64_t number) {
    if (number < 0 || number >= total_) return no_row;
    if (number < pages_[current_].before || number - pages_[current_].before >= std::ssize(present_)) {
      turn_to(std::ranges::upper_bound(pages_, number, {}, &page_start::before) - pages_.begin() - 1);
    }
    return present_[number - pages_[current_].before];
  }

 private:
  struct page_start {
    std::int64_t first = 0;
    std::int64_t before = 0;
  };

  void turn_to(std::size_t index) {
    current_ = index;
    const sorted_rows::page page = all_.page_around(pages_[index].first);
    end_ = page.end();
    all_.show(page, shown_);
    const std::uint8_t* nulls = shown_.flat(position_).nulls;
    present_.resize(page.count);
    std::size_t found = 0;
    for (std::size_t i = 0; i < page.count; ++i) {
      present_[found] = page.first + static_cast<std::int64_t>(i);
      found += nulls != nullptr ? 1 - nulls[i] : 1;
    }
    present_.resize(found);
  }

  sorted_rows& all_;
  std::size_t position_;
  std::vector<page_start> pages_;
  std::int64_t total_ = 0;
  std::size_t current_ = 0;
  std::int64_t end_ = 0;
  std::vector<std::int64_t> present_;
  vectors::chunk shown_;
};

class frame_edge_call final : public window_call {
 public:
  frame_edge_call(const physical::call& plan, sorted_rows& all) : plan_(plan), all_(all) {}

  column compute(window_place& here) override {
    const auto [begin, end] = here.frames(plan_.rows);
    const bool is_first = plan_.function == aggregate_function::first_value;
    rows_.resize(here.count());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::int64_t edge = is_first ? begin[i] : end[i] - 1;
      rows_[i] = begin[i] < end[i] ? edge : no_row;
    }
    return all_.fetch(plan_.arguments[0], rows_, fetched_);
  }

 private:
  const physical::call& plan_;
  sorted_rows& all_;
  std::vector<std::int64_t> rows_;
  sorted_rows::fetched fetched_;
};

class shift_call final : public window_call {
 public:
  shift_call(const physical::call& plan, sorted_rows& all) : plan_(plan), all_(all) {
    if (plan.ignores_nulls) present_.emplace(all, plan.arguments[0]);
  }

  column compute(window_place& here) override {
    const std::size_t count = here.count();
    const std::uint8_t* unknown = find_steps(here);
    if (present_) {
      step_over_nulls(here);
    } else {
      for (std::size_t i = 0; i < count; ++i) rows_[i] += here.first() + static_cast<std::int64_t>(i);
    }
    const auto [begin, end] = here.partitions();
    for (std::size_t i = 0; i < count; ++i) {
      const bool is_inside =
          static_cast<std::uint64_t>(rows_[i] - begin[i]) < static_cast<std::uint64_t>(end[i] - begin[i]);
      rows_[i] |= is_inside ? 0 : no_row;
    }
    for (std::size_t i = 0; unknown != nullptr && i < count; ++i) rows_[i] |= unknown[i] != 0 ? no_row : 0;
    const column found = all_.fetch(plan_.arguments[0], rows_, fetched_);
    if (plan_.arguments.size() < 3) return found;
    return with_defaults(flatten(found, count, flattened_), here.rows().flat(plan_.arguments[2]), unknown);
  }

 private:
  /// Puts in `rows_` how far each row looks, and returns where that is NULL.
  const std::uint8_t* find_steps(window_place& here) {
    const std::int64_t direction = plan_.function == aggregate_function::lag ? -1 : 1;
    rows_.assign(here.count(), direction);
    if (plan_.arguments.size() < 2) return nullptr;
    const column offsets = as_bigints(here.rows(), plan_.arguments[1], offsets_);
    const std::int64_t farthest = all_.size();
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      rows_[i] = direction * std::clamp(offsets.as<std::int64_t>()[i], -farthest, farthest);
    }
    return offsets.nulls;
  }

  void step_over_nulls(window_place& here) {
    const std::uint8_t* nulls = here.rows().flat(plan_.arguments[0]).nulls;
    std::vector<std::pair<std::int64_t, std::size_t>> wanted;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const std::int64_t own = nulls != nullptr ? 1 - nulls[i] : 1;
      const std::int64_t step = std::exchange(rows_[i], here.first() + static_cast<std::int64_t>(i));
      if (step != 0) wanted.emplace_back(present_before_ + step + (step > 0 ? own - 1 : 0), i);
      present_before_ += own;
    }
    // In order, so that no page is read twice.
    if (!std::ranges::is_sorted(wanted)) std::ranges::sort(wanted);
    for (const auto& [number, i] : wanted) rows_[i] = present_->row_of(number);
  }

  column with_defaults(column found, column defaults, const std::uint8_t* unknown) {
    const std::size_t count = rows_.size();
    if (vectors::holds_integers(found.held)) {
      const layout both = width_of(found.held) > width_of(defaults.held) ? found.held : defaults.held;
      found = with_layout(found, count, both, widened_[0]);
      defaults = with_layout(defaults, count, both, widened_[1]);
    }
    const std::size_t size = vectors::element_size(found.held);
    char* values = array_in<char>(merged_.values, count * size);
    auto* nulls = array_in<std::uint8_t>(merged_.nulls, count);
    std::memcpy(values, found.values, count * size);
    for (std::size_t i = 0; i < count; ++i) nulls[i] = found.nulls != nullptr ? found.nulls[i] : 0;
    for (std::size_t i = 0; i < count; ++i) {
      if (rows_[i] != no_row || (unknown != nullptr && unknown[i] != 0)) continue;
      std::memcpy(values + i * size, defaults.as<char>() + i * size, size);
      nulls[i] = defaults.nulls != nullptr ? defaults.nulls[i] : 0;
    }
    return {.held = found.held, .values = values, .nulls = nulls};
  }

  const physical::call& plan_;
  sorted_rows& all_;
  std::optional<present_rows> present_;
  std::int64_t present_before_ = 0;
  std::vector<std::int64_t> rows_;
  byte_buffer offsets_;
  sorted_rows::fetched fetched_;
  vectors::column_buffer flattened_;
  std::array<byte_buffer, 2> widened_;
  vectors::column_buffer merged_;
};

}  // namespace

call_ptr make_offset_call(const physical::call& plan, sorted_rows& all) {
  if (is_one_of(plan.function, aggregate_function::lag, aggregate_function::lead)) {
    return std::make_unique<shift_call>(plan, all);
  }
  return std::make_unique<frame_edge_call>(plan, all);
}

}  // namespace sixty::exec
