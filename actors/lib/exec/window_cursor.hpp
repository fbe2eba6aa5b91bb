#pragma once

#include "actors/lib/exec/sorted_rows.hpp"

namespace sixty::exec {

/// Goes forwards through the sorted rows, as one end of a frame does.
class window_cursor {
 public:
  explicit window_cursor(sorted_rows& all) : all_(all) {}

  std::int64_t row() const { return row_; }
  void skip_to(std::int64_t row) { row_ = row; }

  /// Calls `turn` with each new page's rows, and `visit` with the place on that page of each row up to `end`.
  template <class Turner, class Visitor>
  void advance_to(std::int64_t end, Turner turn, Visitor visit) {
    for (; row_ < end; ++row_) {
      if (row_ >= page_.end()) {
        page_ = all_.page_from(row_);
        all_.show(page_, shown_);
        turn(shown_);
      }
      visit(static_cast<std::size_t>(row_ - page_.first));
    }
  }

 private:
  sorted_rows& all_;
  std::int64_t row_ = 0;
  sorted_rows::page page_;
  vectors::chunk shown_;
};

}  // namespace sixty::exec
