#pragma once

#include <optional>
#include <set>

#include "actors/lib/text/sample.hpp"

// What a file's own values prove about how it spells numbers and dates.
namespace sixty::text {

class mark_evidence {
 public:
  void add(std::string_view number, std::uint64_t line);
  void merge(const mark_evidence& other);

  /// Whether the comma shows as the decimal mark, but too seldom to tell what 1,234 is.
  bool is_slight(std::string_view delimiter) const;
  /// Sets the format's decimal mark, if every number that shows one shows the same. Throws if the file only
  /// hints at a comma, and has a number such as 1.234 or 1,234.
  void settle(text_format& format) const;
  /// Throws if one of two files of a load has a decimal comma, and the other has 1.234 and nothing to explain
  /// it.
  void check_against(const mark_evidence& earlier_files) const;
  /// Keeps what `check_against` needs of a file.
  void remember(const mark_evidence& file);

 private:
  using placed_number = std::optional<std::pair<std::uint64_t, std::string>>;

  std::set<decimal_mark> marks_;
  /// Some number, such as 1.234,5, proves that the file separates thousands.
  bool has_thousands_ = false;
  /// The line and the text of the first number such as 1.234, and of the first such as 1,234.
  placed_number doubtful_point_;
  placed_number doubtful_comma_;
  std::uint64_t evident_commas_ = 0;
  std::uint64_t doubtful_commas_ = 0;
};

class order_evidence {
 public:
  void add(std::string_view date);

  /// Whether some dates need an order, and more than one still fits.
  bool is_open() const { return is_needed_ && possible_.size() > 1; }
  /// Unknown unless exactly one fits.
  date_order order() const { return possible_.size() == 1 ? *possible_.begin() : date_order::unknown; }

 private:
  std::set<date_order> possible_{date_order::mdy, date_order::dmy, date_order::ymd};
  bool is_needed_ = false;
};

}  // namespace sixty::text
