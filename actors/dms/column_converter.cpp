#include "actors/dms/column_converter.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "actors/dms/plain_values.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

bad_field describe(text_fault fault, std::string_view text, const sql_type& type) {
  const auto said = [&](std::string_view problem, std::string advice) {
    return bad_field{0, fmt::format("{} {}", quoted_excerpt(text), problem), std::move(advice)};
  };
  const std::string name = type.name();
  switch (fault) {
    case text_fault::out_of_range:
      return said("is out of range for " + name, "Correct the value, or give the column a wider type.");
    case text_fault::too_long:
      return said("is too long for " + name, "Correct the value, or give the column a greater length.");
    case text_fault::not_utf8:
      return said("is not UTF-8", "Name the file's encoding, as in --encoding windows-1252.");
    case text_fault::ambiguous_date:
      return said("could be more than one date", "Give the order with --date-order dmy, mdy or ymd.");
    case text_fault::ambiguous_number:
      return said("could be more than one number", "Give the decimal mark with --decimal . or --decimal ,");
    case text_fault::drops_fraction:
      return said("has a fraction, which " + name + " would lose",
                  "Correct the value, or give the column a scale.");
    case text_fault::drops_time:
      return said("has a time of day, which date would lose",
                  "Correct the value, or make the column datetime2.");
    case text_fault::drops_date:
      return said("has a date, which " + name + " would lose",
                  "Correct the value, or make the column datetime2.");
    case text_fault::drops_offset:
      return said("has an offset from UTC, which " + name + " would lose", "Make the column datetimeoffset.");
    default:
      return said("is not a valid " + name,
                  "Correct the value or, if it stands for NULL, name it with --null.");
  }
}

/// A test that needs no call. Where it passes, the slow path compares the whole field.
bool may_be(std::string_view token, std::string_view field) {
  return field.size() == token.size() && (token.empty() || field[0] == token[0]);
}

template <class Float>
bool read_plain_float(std::string_view text, Float& number) {
  const auto [end, fault] = fast_float::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() && std::isfinite(number);
}

}  // namespace

column_converter::column_converter(const column_definition& column, const text_format& format)
    : column_(column), format_(format), built_(column.type.held_as()) {}

std::optional<bad_field> column_converter::read_slowly(field_text field, std::size_t row) {
  const sql_type& type = column_.type;
  // Only text can be empty, and binary if it is quoted. For other types an empty field can only mean NULL.
  const bool may_be_empty = type.is_text() || (type.is_binary() && field.quoted);
  const bool is_token = field.text == format_.null_token && !(field.quoted && may_be_empty);
  scratch_.null = is_token || (!may_be_empty && trim(field.text).empty());
  if (scratch_.null) {
    if (column_.nullable) return std::nullopt;
    return bad_field{row,
                     fmt::format("{} means NULL, but the column is NOT NULL", quoted_excerpt(field.text)),
                     "Fill in the value, or let the column be NULL."};
  }
  const text_fault fault = read_field(field.text, type, format_.values, scratch_);
  if (fault == text_fault::none) return std::nullopt;
  bad_field bad = describe(fault, field.text, type);
  bad.row = row;
  return bad;
}

template <class T, class Fields, class Reader>
std::optional<bad_field> column_converter::append_fixed(const Fields& given, Reader read_plain) {
  const Fields fields = given;  // A local copy cannot be aliased by the stores below.
  const std::size_t first_row = built_.rows();
  const std::string_view null_token = format_.null_token;
  char* out = built_.values.extend(fields.size() * sizeof(T));
  for (std::size_t row = 0; row < fields.size(); ++row) {
    const field_text field = fields[row];
    T element{};
    if (!may_be(null_token, field.text) && read_plain(field.text, element)) [[likely]] {
      store(out, row, element);
      continue;
    }
    if (auto bad = read_slowly(field, row)) return bad;
    if (scratch_.null) {
      built_.mark_null(first_row + row);
      store(out, row, T{});
    } else {
      store_value(built_.held, out, row, scratch_);
    }
  }
  return std::nullopt;
}

template <class T, class Fields>
std::optional<bad_field> column_converter::append_exact(const Fields& fields) {
  using limits = std::numeric_limits<std::int64_t>;
  const exact_range range = range_of(column_.type);
  const auto least = static_cast<std::int64_t>(std::max<int128>(range.least, limits::min()));
  const auto greatest = static_cast<std::int64_t>(std::min<int128>(range.greatest, limits::max()));
  const auto fits = [=](std::int64_t units, T& element) {
    element = static_cast<T>(units);
    return units >= least && units <= greatest;
  };
  const std::size_t scale = column_.type.scale;
  if (scale == 0) {
    return append_fixed<T>(fields, [=](std::string_view text, T& element) {
      std::int64_t units = 0;
      return read_plain_integer(text, units) && fits(units, element);
    });
  }
  const char mark = format_.values.decimals == decimal_mark::comma ? ',' : '.';
  return append_fixed<T>(fields, [=](std::string_view text, T& element) {
    std::int64_t units = 0;
    return read_plain_decimal(text, scale, mark, units) && fits(units, element);
  });
}

template <class Fields>
std::optional<bad_field> column_converter::append_text(const Fields& given, bool all_ascii,
                                                       std::size_t text_size) {
  const Fields fields = given;
  const std::size_t longest = column_.type.is_max() ? max_row_size : column_.type.length;
  const std::size_t padded = column_.type.is_padded() ? longest : 0;
  const std::size_t first_row = built_.rows();
  const std::string_view null_token = format_.null_token;
  std::size_t end = built_.text.size();
  built_.text.resize(end + text_size + padded * fields.size());
  char* text = built_.text.data();
  char* offsets = built_.values.extend(fields.size() * sizeof(std::uint32_t));
  for (std::size_t row = 0; row < fields.size(); ++row) {
    const field_text field = fields[row];
    const std::size_t length = all_ascii ? field.text.size() : text_length(field.text);
    if (length <= longest && !may_be(null_token, field.text)) [[likely]] {
      copy_with_slack(text + end, field.text.data(), field.text.size());
      end += field.text.size();
      if (padded > 0) {
        for (std::size_t filled = 0; filled == 0 || length + filled < padded; filled += 32) {
          std::memset(text + end + filled, ' ', 32);
        }
        end += padded - length;
      }
    } else if (auto bad = read_slowly(field, row)) {
      return bad;
    } else if (scratch_.null) {
      built_.mark_null(first_row + row);
    } else {
      end += scratch_.bytes.copy(text + end, scratch_.bytes.size());
    }
    store(offsets, row, static_cast<std::uint32_t>(end));
  }
  built_.text.resize(end);
  return std::nullopt;
}

template <class Fields>
std::optional<bad_field> column_converter::append_one_by_one(const Fields& fields) {
  for (std::size_t row = 0; row < fields.size(); ++row) {
    if (auto bad = read_slowly(fields[row], row)) return bad;
    built_.append(scratch_);
  }
  return std::nullopt;
}

template <class Fields>
std::optional<bad_field> column_converter::append(const Fields& fields, bool all_utf8, bool all_ascii,
                                                  std::size_t text_size) {
  const sql_type& type = column_.type;
  if (type.is_text() && all_utf8) return append_text(fields, all_ascii, text_size);
  if (type.is_number()) {
    return with_element_type(built_.held, [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) {
        if (format_.values.decimals == decimal_mark::comma) return append_one_by_one(fields);
        return append_fixed<T>(
            fields, [](std::string_view text, T& number) { return read_plain_float(text, number); });
      } else {
        return append_exact<T>(fields);
      }
    });
  }
  if (type.id == type_id::date) {
    return append_fixed<std::int32_t>(fields, [](std::string_view text, std::int32_t& days) {
      return text.size() == 10 && read_iso_date(text.data(), days);
    });
  }
  if (type.counts_days() || type.id == type_id::datetime2) {
    return append_fixed<std::int64_t>(fields, [&](std::string_view text, std::int64_t& ticks) {
      const auto stored = read_iso_moment(text, ticks) ? from_moment({ticks}, type) : std::nullopt;
      ticks = static_cast<std::int64_t>(stored.value_or(0));
      return stored.has_value();
    });
  }
  return append_one_by_one(fields);
}

void column_converter::append_nulls(std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) built_.append({});
}

template std::optional<bad_field> column_converter::append(const grid_fields&, bool, bool, std::size_t);
template std::optional<bad_field> column_converter::append(const std::span<const field_text>&, bool, bool,
                                                           std::size_t);

}  // namespace sixty
