#pragma once

#include <optional>
#include <string>

#include "actors/lib/values/cast_moment.hpp"
#include "actors/lib/values/from_text.hpp"

// CONVERT's styles. With none, a value converts as CAST does.
namespace sixty::values {

using style_number = std::optional<int>;

/// A value of any type but text and binary, as text. Throws for a style that its type lacks.
std::string styled_text(const value& given, const sql_type& type, style_number style);
/// Writes the values of one date or time type in one style.
class moment_style {
 public:
  static constexpr std::size_t most_size = 96;

  /// Throws for a style that the type lacks.
  moment_style(const sql_type& type, style_number style);

  bool is_hijri() const;
  /// Whether the first so many characters show nothing of the time.
  bool shows_only_day(std::size_t length) const;
  /// Gives the end of what it wrote.
  char* write(int128 stored, char* to) const;

 private:
  sql_type type_;
  int style_;
  std::string_view date_pattern_;
  std::string_view time_pattern_;
  bool shows_offset_ = false;
};

/// Throws for a style that dates lack.
date_form date_form_of(style_number style, const sql_type& type);

/// A style of our own that reads dates in that order, for SET DATEFORMAT.
constexpr int style_of(date_order order) { return -static_cast<int>(order); }

}  // namespace sixty::values
