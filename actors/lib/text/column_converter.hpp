#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "actors/lib/text/record_scanner.hpp"
#include "actors/lib/values/from_text.hpp"
#include "messages/batch/batch.hpp"
#include "messages/catalog/schema.hpp"
#include "messages/plan/text_format.hpp"

namespace sixty::text {

struct bad_field {
  std::string problem;
  std::string advice;
};

/// Of a file that has types. A NULL is an empty field, and others count as quoted unless bare.
inline field_text field_of(std::string_view text, bool is_null, bool is_bare) {
  return is_null ? field_text{text.substr(0, 0)} : field_text{text, !is_bare};
}

/// Turns one column's fields into values. It allocates nothing for a value that is plainly spelt.
class column_converter {
 public:
  column_converter(const column_definition& column, const column_source& source, const text_format& format);

  /// Appends the fields' values, with NULL for each bad one. `text_size` is at least the sum of their sizes.
  /// `Fields` is grid_fields or a span of field_text.
  template <class Fields>
  void append(const Fields& fields, bool all_utf8, bool all_ascii, std::size_t text_size);
  /// For values that are of the column's type already.
  void append_values(const column_view& given, std::size_t rows);
  /// For texts, each of which is a field as `field_of` gives it.
  void append_spelt(const column_view& given, std::size_t rows, bool is_bare);
  /// For a column that the file lacks.
  void append_absent(std::size_t rows);
  /// Of the fields that were last appended, by their places among those.
  std::vector<std::size_t> take_bad_rows() { return std::exchange(bad_rows_, {}); }

  /// Nothing if it is good.
  std::optional<bad_field> fault_of(field_text field);
  /// As a result would show it or, if it is bad, as it is. Nothing for NULL.
  std::optional<std::string> respelt(field_text field);
  column_builder& built() { return built_; }

 private:
  template <class T, class Fields, class Reader>
  void append_fixed(const Fields& fields, Reader read_plain);
  template <class T, class Fields>
  void append_exact(const Fields& fields);
  template <class Fields>
  void append_text(const Fields& fields, bool all_ascii, std::size_t text_size);
  template <class Fields>
  void append_moments(const Fields& fields);
  template <class Fields>
  void append_one_by_one(const Fields& fields);
  /// Appends a column of UTF-8 texts whole, if each would be its own value as a quoted field.
  bool append_if_unchanged(const column_view& given, std::size_t rows);
  void append_nulls(const column_view& given, std::size_t rows);
  /// Reads any spelling into `scratch_`.
  values::text_fault read(field_text field);
  /// The same, but a bad field is noted and read as NULL.
  void read_slowly(field_text field, std::size_t row);
  values::text_fault read_number(std::string_view text);
  values::text_fault read_temporal(field_text field);
  values::text_fault read_fallback();
  /// Whether it is the token for NULL, and that is all there is to it.
  bool is_plain_null(field_text field, std::string_view null_token) const;
  bool keeps_text() const;
  bool means_null(field_text field) const;

  const column_definition& column_;
  const column_source& source_;
  const text_format& format_;
  spelling spelling_;
  bool has_plain_nulls_;
  std::vector<std::size_t> bad_rows_;
  column_builder built_;
  value scratch_;
};

}  // namespace sixty::text
