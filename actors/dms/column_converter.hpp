#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "actors/common/record_scanner.hpp"
#include "messages/batch.hpp"
#include "messages/schema.hpp"
#include "messages/text_format.hpp"

namespace sixty {

/// A field without its quotes. It has slack after it.
struct field_text {
  std::string_view text;
  bool quoted = false;
};

/// One field of each record of a grid.
struct grid_fields {
  const char* block;
  /// Starts at this field's end in the first record.
  record_grid grid;

  std::size_t size() const { return grid.rows; }
  field_text operator[](std::size_t row) const {
    const std::uint32_t* end = grid.ends + row * grid.stride;
    const std::uint32_t begin = end[-1] + 1;
    return {{block + begin, *end - begin}};
  }
};

struct bad_field {
  /// Within the fields given.
  std::size_t row = 0;
  std::string problem;
  std::string advice;
};

/// Turns one column's fields into values. It allocates nothing for a value that is plainly spelt.
class column_converter {
 public:
  column_converter(const column_definition& column, const text_format& format);

  /// Appends the fields' values, up to the first bad one. `text_size` is at least the sum of their sizes.
  /// `Fields` is grid_fields or a span of field_text.
  template <class Fields>
  std::optional<bad_field> append(const Fields& fields, bool all_utf8, bool all_ascii, std::size_t text_size);
  void append_nulls(std::size_t rows);

  column_builder& built() { return built_; }

 private:
  template <class T, class Fields, class Reader>
  std::optional<bad_field> append_fixed(const Fields& fields, Reader read_plain);
  template <class T, class Fields>
  std::optional<bad_field> append_exact(const Fields& fields);
  template <class Fields>
  std::optional<bad_field> append_text(const Fields& fields, bool all_ascii, std::size_t text_size);
  template <class Fields>
  std::optional<bad_field> append_one_by_one(const Fields& fields);
  /// Reads any spelling into `scratch_`.
  std::optional<bad_field> read_slowly(field_text field, std::size_t row);

  const column_definition& column_;
  const text_format& format_;
  column_builder built_;
  value scratch_;
};

}  // namespace sixty
