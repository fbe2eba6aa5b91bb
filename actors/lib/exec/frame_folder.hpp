#pragma once

#include <algorithm>
#include <functional>

#include "actors/lib/exec/window_place.hpp"

namespace sixty::exec {

/// Adds up a `State` over each row's frame, in constant time for each row and without ever subtracting, so it
/// serves for extremes and for floats. `State{}` is that of no rows.
///
/// A frame is split in two. The later part is one running total. For the earlier part it knows the total from
/// each row on, and when that part is used up, the later takes its place. It keeps those totals for only one
/// stretch of rows, and one total for each later stretch, so a frame may be far larger than memory.
template <class State, class Add = std::plus<>>
class frame_folder {
 public:
  /// Gives the state of each row of a page, whose first row has that number.
  using lifter = std::function<void(vectors::chunk& rows, std::int64_t first, State* states)>;

  frame_folder(sorted_rows& all, lifter lift, Add add = {}) : all_(all), lift_(std::move(lift)), add_(add) {}

  std::span<const State> fold(window_place::spans frames, std::size_t count) {
    totals_.resize(count);
    State* __restrict totals = totals_.data();
    State later = later_;
    std::int64_t split = split_;
    std::int64_t end = end_;
    for (std::size_t i = 0; i < count; ++i) {
      const std::int64_t begin = frames.begin[i];
      if (begin >= end) {
        split = end = begin;
        later = {};
      } else if (begin > split) {
        divide(begin, end);
        split = end;
        later = {};
      }
      for (const std::int64_t wanted = frames.end[i]; end < wanted; ++end) later = add_(later, at(end));
      totals[i] = begin < split ? add_(earlier_from(begin), later) : later;
    }
    later_ = later;
    split_ = split;
    end_ = end;
    return totals_;
  }

 private:
  static constexpr std::int64_t stretch_rows = vectors::chunk_rows;

  struct lifted_page {
    std::int64_t first = 0;
    std::size_t count = 0;
    std::vector<State> states;

    bool has(std::int64_t row) const { return static_cast<std::size_t>(row - first) < count; }
  };

  struct stretch {
    std::int64_t end = 0;
    /// Of the rows from its end to the split.
    State rest;
  };

  const State& at(std::int64_t row) {
    if (!pages_[0].has(row)) turn_to(row);
    return pages_[0].states[row - pages_[0].first];
  }

  [[gnu::noinline]] void turn_to(std::int64_t row) {
    const auto found =
        std::find_if(pages_.begin(), pages_.end() - 1, [&](const auto& page) { return page.has(row); });
    std::rotate(pages_.begin(), found, found + 1);
    if (pages_[0].has(row)) return;
    const sorted_rows::page page = all_.page_around(row);
    all_.show(page, shown_);
    pages_[0].first = page.first;
    pages_[0].count = page.count;
    pages_[0].states.resize(page.count);
    lift_(shown_, page.first, pages_[0].states.data());
  }

  /// Makes those rows the earlier part.
  [[gnu::noinline]] void divide(std::int64_t begin, std::int64_t end) {
    stretches_.clear();
    stretch last{end};
    while (last.end - begin > stretch_rows) {
      stretches_.push_back(last);
      for (std::int64_t i = 0; i < stretch_rows; ++i) last.rest = add_(at(--last.end), last.rest);
    }
    total_up(begin, last);
  }

  void total_up(std::int64_t begin, stretch rows) {
    earlier_end_ = rows.end;
    earlier_.resize(stretch_rows);
    for (std::int64_t i = 0; i < rows.end - begin; ++i)
      earlier_[i] = rows.rest = add_(at(rows.end - 1 - i), rows.rest);
  }

  const State& earlier_from(std::int64_t row) {
    while (row >= earlier_end_) {
      total_up(earlier_end_, stretches_.back());
      stretches_.pop_back();
    }
    return earlier_[earlier_end_ - 1 - row];
  }

  sorted_rows& all_;
  lifter lift_;
  Add add_;
  vectors::chunk shown_;
  /// The first is the one that was used last.
  std::array<lifted_page, 3> pages_;

  /// From the last row of the current stretch backwards.
  std::vector<State> earlier_;
  std::int64_t earlier_end_ = 0;
  std::vector<stretch> stretches_;
  std::int64_t split_ = 0;
  State later_;
  std::int64_t end_ = 0;
  std::vector<State> totals_;
};

}  // namespace sixty::exec
