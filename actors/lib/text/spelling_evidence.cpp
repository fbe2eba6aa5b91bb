#include "actors/lib/text/spelling_evidence.hpp"

#include <algorithm>

#include "actors/lib/text/written_numbers.hpp"
#include "actors/lib/values/read_moment.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

[[noreturn]] void fail_doubtful(const std::pair<std::uint64_t, std::string>& number,
                                std::string_view reason = "") {
  fail(errc::bad_file,
       "{}, on line {}{}, could be more than one number. Give the decimal mark with --decimal . or --decimal "
       ",",
       quoted_excerpt(number.second), number.first, reason);
}

}  // namespace

void mark_evidence::add(std::string_view number, std::uint64_t line) {
  // Once a point has shown itself, only a number with a comma or with three digits after a point says more.
  const bool has_comma = std::ranges::count(number, ',') > 0;
  const auto points = std::ranges::count(number, '.');
  if (!has_comma && points == 0) return;
  if (!has_comma && points == 1 && marks_.contains(decimal_mark::point) &&
      (doubtful_point_ || !has_two_readings(number))) {
    return;
  }
  const decimal_mark mark = values::evident_decimal_mark(bare_number(number));
  if (mark != decimal_mark::unknown) {
    marks_.insert(mark);
    if (mark == decimal_mark::comma) ++evident_commas_;
    has_thousands_ |= number.find(mark == decimal_mark::comma ? '.' : ',') != std::string_view::npos;
  } else if (!doubtful_point_ && is_doubtfully_grouped(number, decimal_mark::comma)) {
    doubtful_point_.emplace(line, number);
  } else if (is_doubtfully_grouped(number, decimal_mark::point)) {
    if (!doubtful_comma_) doubtful_comma_.emplace(line, number);
    ++doubtful_commas_;
  }
}

void mark_evidence::merge(const mark_evidence& other) {
  marks_.insert(other.marks_.begin(), other.marks_.end());
  has_thousands_ |= other.has_thousands_;
  evident_commas_ += other.evident_commas_;
  doubtful_commas_ += other.doubtful_commas_;
  const auto keep_first = [](placed_number& own, const placed_number& found) {
    if (found && (!own || found < own)) own = found;
  };
  keep_first(doubtful_point_, other.doubtful_point_);
  keep_first(doubtful_comma_, other.doubtful_comma_);
}

bool mark_evidence::is_slight(std::string_view delimiter) const {
  if (evident_commas_ == 0 || marks_.size() > 1 || has_thousands_ || delimiter == ";") return false;
  // A stray 2,5 may be a slip. Of true three-place numbers, one in ten loses its last zero.
  return evident_commas_ < (delimiter == "," ? 3U : 2U) || 50 * evident_commas_ < doubtful_commas_;
}

void mark_evidence::check_against(const mark_evidence& earlier_files) const {
  if (marks_.empty() && doubtful_point_ && earlier_files.evident_commas_ > 0) {
    fail_doubtful(*doubtful_point_, " and after a file with decimal commas");
  }
  if (evident_commas_ > 0 && earlier_files.doubtful_point_) {
    fail_doubtful(*earlier_files.doubtful_point_,
                  " of an earlier file than this one with its decimal commas");
  }
}

void mark_evidence::remember(const mark_evidence& file) {
  evident_commas_ += file.evident_commas_;
  if (file.marks_.empty() && !doubtful_point_) doubtful_point_ = file.doubtful_point_;
}

void mark_evidence::settle(text_format& format) const {
  const decimal_mark mark = marks_.size() == 1 ? *marks_.begin() : decimal_mark::unknown;
  // Spreadsheets part fields with semicolons where the comma is the decimal mark, and with commas only where
  // it is not.
  const bool hints_at_comma =
      marks_.contains(decimal_mark::comma) || (marks_.empty() && format.cut.delimiter == ";");
  const bool is_proven = mark != decimal_mark::unknown &&
                         (has_thousands_ || (mark == decimal_mark::point && format.cut.delimiter == ","));
  if (doubtful_point_ && hints_at_comma && !is_proven) fail_doubtful(*doubtful_point_);
  if (doubtful_comma_ && is_slight(format.cut.delimiter)) fail_doubtful(*doubtful_comma_);
  format.values.decimals = mark;
  format.doubts_thousands = mark != decimal_mark::unknown && !is_proven;
}

void order_evidence::add(std::string_view date) {
  if (date.size() > 3 && std::ranges::all_of(date.substr(0, 3), is_digit)) return;
  date = trim(date);
  // Only a date that starts as 13/03 does has an order to tell.
  const std::size_t first = date.find_first_not_of("0123456789");
  if (first == 0 || first > 2 || first + 1 >= date.size() || date[first] == ':' || !is_digit(date[first + 1]))
    return;
  std::set<date_order> valid;
  for (const date_order order : {date_order::mdy, date_order::dmy, date_order::ymd}) {
    if (values::written_moment read; values::read_moment(date, order, read) == values::text_fault::none)
      valid.insert(order);
  }
  // 31/02/24 is likelier a slip than a day of 2031.
  if (valid.empty() || (valid == std::set{date_order::ymd} && date.substr(0, first) <= "31")) return;
  is_needed_ = true;
  std::erase_if(possible_, [&](date_order order) { return !valid.contains(order); });
}

}  // namespace sixty::text
