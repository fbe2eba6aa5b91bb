#pragma once

#include <optional>

#include "actors/lib/text/row_blocks.hpp"

namespace sixty::text {

/// A field that says "Total" or the like, in any of the commoner languages.
struct total_label {
  std::size_t field = 0;
  /// It says no more than that and opens its line, unlike "Colgate Total".
  bool is_plain = false;
  bool is_average = false;
};

std::optional<total_label> total_label_of(const sampled_record& record);

/// Looks among one file's records for a line of totals, which would double every sum if it became a row.
class totals_finder {
 public:
  /// Unless it `sees_all`, the records are only the file's last.
  totals_finder(const text_format& format, bool sees_all)
      : delimiter_(format.cut.delimiter), mark_(format.values.decimals), sees_all_(sees_all) {}

  void add(const sampled_record& record);
  /// The same for each of the current block's rows.
  void add(row_blocks& block);
  /// Once all have been added. Throws if a line has the sums of the rest, and says so or has no text at all.
  void check_evident() const;
  /// Also throws if the last line has such sums whatever it says, or is a note below the rest.
  void check_any() const;

 private:
  struct column_tally {
    double sum = 0;
    /// Of the lines that were taken for subtotals, and of all up to the last of those.
    double subtotals = 0;
    double closed = 0;
    std::uint64_t numbers = 0;
    /// The numbers that are not zero.
    std::uint64_t addends = 0;
    double last = 0;
    /// Each number is one more than the last.
    bool counts_up = true;
    bool has_blanks = false;
    /// Fields without a digit.
    bool has_words = false;
  };

  /// How a record compares with those above it.
  struct comparison {
    std::uint32_t numbers = 0;
    std::uint32_t sums = 0;
    /// The sums that are not just the next of 1, 2, 3, or a second 1 among zeros.
    std::uint32_t telling_sums = 0;
    std::uint64_t most_addends = 0;
    std::uint32_t averages = 0;
    std::uint32_t words = 0;
    bool has_first_blank = false;
    /// That blank is left of every number, where a label would be.
    bool opens_with_blank = false;
    bool has_first_word = false;
  };

  struct suspect {
    sampled_record record;
    std::uint64_t rows_above = 0;
  };

  std::optional<double> number_in(std::string_view field) const;
  comparison compare_and_count(const sampled_record& record);
  void compare_and_count(std::string_view field, column_tally& column, comparison& found) const;
  /// It may leave out words in a column that has had some.
  void skim(std::span<const field_text> fields, column_tally& column, std::span<comparison> found) const;
  bool stands_out(const comparison& found, std::uint64_t rows_above) const;
  void compare_and_count(double number, column_tally& column, comparison& found) const;
  void judge(const suspect& line, const total_label& label, const comparison& found);
  bool sums_the_rest(const sampled_record& record) const;
  bool is_near_end(const suspect& line) const;
  [[noreturn]] void refuse(const suspect& line, std::string_view likeness) const;

  std::string delimiter_;
  decimal_mark mark_;
  bool sees_all_;
  std::vector<column_tally> columns_;
  std::uint64_t rows_ = 0;
  /// The first that is one wherever it stands, and the last that is one if it stands at the end.
  std::optional<suspect> certain_;
  std::optional<suspect> closing_;
  /// The first with sums under a label that is not plain. Only a second such line bears it out.
  std::optional<suspect> subtotal_;
  /// A first row with the label.
  std::optional<suspect> opening_;
  sampled_record last_;
  comparison last_compared_;
};

}  // namespace sixty::text
