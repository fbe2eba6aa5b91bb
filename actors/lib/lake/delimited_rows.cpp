#include "actors/lib/lake/delimited_rows.hpp"

#include <algorithm>

#include "actors/lib/text/shown_cells.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::lake {
namespace {

/// A format for `text::write_rows`. Each value is followed by the terminator, which the row's end takes back.
class delimited_format {
 public:
  delimited_format(const external_format& format, const std::vector<column_definition>& columns,
                   byte_buffer& to)
      : end_(format.field_terminator),
        quote_(format.string_delimiter),
        columns_(columns),
        to_(to),
        can_clash_((end_ + quote_).find_first_of("0123456789+-.: e") != std::string::npos) {}

  void begin_row() { column_ = 0; }
  void end_row() {
    to_.resize(to_.size() - end_.size());
    to_.push('\n');
  }
  void null() { end_field(); }
  void integer(std::int64_t number) {
    plain([&](char* to) { return values::write_decimal({number, 0}, to); });
  }
  void real(double number) {
    plain([&](char* to) { return fmt::format_to(to, "{}", number); });
  }

  void plain(const auto& write) {
    const std::size_t start = to_.size();
    char* const first = to_.extend(text::most_plain_size);
    const std::string_view written(first, write(first));
    to_.resize(can_clash_ ? start : start + written.size());
    can_clash_ ? text(std::string(written)) : end_field();
  }

  void text(std::string_view given) {
    if (quote_.empty()) return bare_text(given);
    to_.append(quote_);
    given.find(quote_[0]) == std::string_view::npos ? to_.append(given) : put_with_quotes(given);
    to_.append(quote_);
    end_field();
  }

 private:
  void end_field() {
    end_.size() == 1 ? to_.push(end_[0]) : to_.append(end_);
    ++column_;
  }

  [[noreturn]] void refuse(std::string_view what, std::string_view remedy) const {
    fail(errc::bad_row, "The column {} has {}, which would not be read back the same. {}",
         quoted_excerpt(columns_[column_].name), what, remedy);
  }

  void put_with_quotes(std::string_view given) {
    if ((std::string(given) + quote_).find(quote_, given.size() - std::min(given.size(), quote_.size() - 1)) <
        given.size()) {
      refuse("a text that ends in a part of the STRING_DELIMITER",
             "Give the format one of a single character.");
    }
    to_.append(replace_all(given, quote_, quote_ + quote_));
  }

  void bare_text(std::string_view given) {
    constexpr std::string_view remedy = "Give the file format a STRING_DELIMITER, or use Parquet.";
    if (given.empty()) refuse("an empty text", remedy);
    if (column_ == 0 && given.starts_with("\xEF\xBB\xBF"))
      refuse("a text that starts with a byte order mark", remedy);
    const std::size_t start = to_.size();
    to_.append(given);
    const char first = end_[0];
    bool is_plain = true;
    for (const char each : given) is_plain &= each != first && each != '\n' && each != '\r';
    if (!is_plain && given.find_first_of("\r\n") != std::string_view::npos) refuse("a line break", remedy);
    end_field();
    if (!is_plain && to_.view().find(end_, start) < start + given.size()) {
      --column_;
      refuse("the FIELD_TERMINATOR in a value", remedy);
    }
  }

  const std::string& end_;
  const std::string& quote_;
  const std::vector<column_definition>& columns_;
  byte_buffer& to_;
  /// The marks have characters that numbers and times have too.
  bool can_clash_;
  std::size_t column_ = 0;
};

}  // namespace

std::string heading_of(const external_format& format, const std::vector<column_definition>& columns) {
  if (format.first_row == 1) return "";
  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const auto& each : columns) {
    const std::string name = replace_all(replace_all(each.name, "\n", " "), "\r", " ");
    const std::string& quote = format.string_delimiter;
    names.push_back(quote.empty() ? name
                                  : fmt::format("{0}{1}{0}", quote, replace_all(name, quote, quote + quote)));
  }
  return join(names, format.field_terminator) + std::string(format.first_row - 1, '\n');
}

void append_delimited(const batch& rows, const external_format& format,
                      const std::vector<column_definition>& columns, byte_buffer& to) {
  delimited_format writer(format, columns, to);
  text::write_rows(rows, types_of(columns), writer);
}

}  // namespace sixty::lake
