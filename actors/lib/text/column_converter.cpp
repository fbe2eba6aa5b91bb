#include "actors/lib/text/column_converter.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "actors/lib/text/plain_fields.hpp"
#include "actors/lib/text/written_numbers.hpp"
#include "actors/lib/values/plain_values.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/load_options.hpp"
#include "messages/types/collation.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

bad_field describe(values::text_fault fault, std::string_view text, const sql_type& type,
                   loader_rules rules) {
  const auto said = [&](std::string_view problem, std::string advice) {
    return bad_field{fmt::format("{} {}", quoted_excerpt(text), problem), std::move(advice)};
  };
  const auto by_loader = [&](const std::array<const char*, 3>& each) {
    return each.at(static_cast<std::size_t>(rules));
  };
  const std::string name = type.name();
  switch (fault) {
    case values::text_fault::out_of_range:
      return said("is out of range for " + name, "Correct the value, or give the column a wider type.");
    case values::text_fault::too_long:
      return said("is too long for " + name, "Correct the value, or give the column a greater length.");
    case values::text_fault::not_utf8:
      return said("is not UTF-8",
                  fmt::format("Name the file's encoding, as in {}.", encoding_option(rules, "windows-1252")));
    case values::text_fault::ambiguous_date:
      return said("could be more than one date", "Give the order with --date-order dmy, mdy or ymd.");
    case values::text_fault::ambiguous_number:
      return said("could be more than one number", "Give the decimal mark with --decimal . or --decimal ,");
    case values::text_fault::drops_fraction:
      return said("has a fraction, which " + name + " would lose",
                  "Correct the value, or give the column a greater scale.");
    case values::text_fault::drops_time:
      return said("has a time of day, which date would lose",
                  "Correct the value, or make the column datetime2.");
    case values::text_fault::drops_date:
      return said("has a date, which " + name + " would lose",
                  "Correct the value, or make the column datetime2.");
    case values::text_fault::drops_offset:
      return said("has an offset from UTC, which " + name + " would lose", "Make the column datetimeoffset.");
    case values::text_fault::null_not_allowed:
      return said("means NULL, but the column is NOT NULL", "Fill in the value, or let the column be NULL.");
    default:
      return said(
          "is not a valid " + name,
          by_loader(
              {"Correct the value or, if it stands for NULL, name it with --null.",
               "Correct the value. -E makes an empty field NULL, and -D gives the order of a date's parts.",
               "Correct the value. DATEFORMAT gives the order of a date's parts."}));
  }
}

/// datetime's thousandths end in 0, 3 or 7. This is the last of those that `digit` reaches.
char datetime_step(char digit) { return digit >= '7' ? '7' : digit >= '3' ? '3' : '0'; }

/// A test that needs no call. Where it passes, the slow path compares the whole field.
bool may_be(std::string_view token, std::string_view field) {
  return field.size() == token.size() && (token.empty() || field[0] == token[0]);
}

bool is_utf8_in_each_row(const column_view& texts, std::size_t rows) {
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view text = texts.bytes_at(row);
    if (!text.empty() && (text[0] & 0xC0) == 0x80) return false;
  }
  return is_long_utf8(texts.text);
}

}  // namespace

column_converter::column_converter(const column_definition& column, const column_source& source,
                                   const text_format& format)
    : column_(column),
      source_(source),
      format_(format),
      spelling_(format.values),
      has_plain_nulls_(format.null_token && column.nullable && !source.fallback),
      built_(column.type.held_as()) {
  spelling_.dates = source.dates.value_or(spelling_.dates);
}

bool column_converter::is_plain_null(field_text field, std::string_view null_token) const {
  return has_plain_nulls_ && !field.quoted && field.text == null_token;
}

bool column_converter::keeps_text() const {
  return column_.type.is_text() && !format_.trims_text && !format_.has_guarded_text && !source_.fallback;
}

bool column_converter::means_null(field_text field) const {
  // Only text can be empty, and binary if it is quoted. For other types an empty field can only mean NULL.
  const bool may_be_empty = column_.type.is_text() || (column_.type.is_binary() && field.quoted);
  if (field.text == format_.null_token && !(field.quoted && may_be_empty)) return true;
  return !may_be_empty && spelling_.rules != loader_rules::dwloader && trim(field.text).empty();
}

values::text_fault column_converter::read(field_text field) {
  scratch_.null = means_null(field);
  if (scratch_.null && source_.fallback) return read_fallback();
  if (scratch_.null)
    return column_.nullable ? values::text_fault::none : values::text_fault::null_not_allowed;
  if (format_.has_guarded_text && field.text.starts_with('\'')) field.text.remove_prefix(1);
  if (column_.type.is_number() && spelling_.rules == loader_rules::sixty) return read_number(field.text);
  if (column_.type.is_temporal()) return read_temporal(field);
  return values::read_field(format_.trims_text && column_.type.is_text() ? trim(field.text) : field.text,
                            column_.type, spelling_, scratch_);
}

values::text_fault column_converter::read_fallback() {
  // A table's own defaults come as ISO dates, which only ydm would misread.
  const date_order order = spelling_.dates == date_order::ydm ? date_order::mdy : spelling_.dates;
  return values::read_field(*source_.fallback, column_.type, {order, decimal_mark::point, spelling_.rules},
                            scratch_);
}

values::text_fault column_converter::read_number(std::string_view text) {
  values::text_fault fault = values::read_field(text, column_.type, spelling_, scratch_);
  if (fault == values::text_fault::malformed) {
    fault = values::read_field(undressed(text).text, column_.type, spelling_, scratch_);
  }
  if (format_.doubts_thousands && is_doubtfully_grouped(text, spelling_.decimals)) {
    return values::text_fault::ambiguous_number;
  }
  return fault;
}

values::text_fault column_converter::read_temporal(field_text field) {
  spelling how = spelling_;
  if (format_.has_typed_fields && !field.quoted) how.dates = date_order::ymd;
  const std::size_t point = field.text.find_first_of(".,", field.text.find(':'));
  if (point == std::string_view::npos) return values::read_field(field.text, column_.type, how, scratch_);
  const std::size_t end = std::min(field.text.find_first_not_of("0123456789", point + 1), field.text.size());
  std::string_view fraction = field.text.substr(point + 1, end - point - 1);
  // Rounding to a tick first could carry into the digits that the type keeps.
  constexpr std::size_t tick_digits = 7;
  const bool is_rounded = how.rules == loader_rules::sixty && column_.type.scale == tick_digits;
  const std::size_t kept = is_rounded ? tick_digits + 1 : tick_digits;
  if (how.rules == loader_rules::dwloader &&
      fraction.find_first_not_of('0', kept) != std::string_view::npos) {
    return values::text_fault::drops_fraction;
  }
  fraction = fraction.substr(0, kept);
  std::string text = std::string(field.text).replace(point + 1, end - point - 1, fraction);
  if (how.rules == loader_rules::copy_into && column_.type.id == type_id::datetime && fraction.size() >= 3) {
    text[point + 3] = datetime_step(text[point + 3]);
  }
  return values::read_field(text, column_.type, how, scratch_);
}

void column_converter::read_slowly(field_text field, std::size_t row) {
  if (read(field) == values::text_fault::none) return;
  scratch_.null = true;
  bad_rows_.push_back(row);
}

std::optional<bad_field> column_converter::fault_of(field_text field) {
  const values::text_fault fault = read(field);
  if (fault == values::text_fault::none) return std::nullopt;
  bad_field found = describe(fault, field.text, column_.type, spelling_.rules);
  if (fault != values::text_fault::malformed) return found;
  const bool is_sixty = spelling_.rules == loader_rules::sixty;
  const auto suits = [&](spelling other) {
    return values::read_field(undressed(field.text).text, column_.type, other, scratch_) ==
           values::text_fault::none;
  };
  if (same_name(trim(field.text), column_.name)) {
    constexpr std::array skipping{"load each file on its own", "give -fh", "give FIRSTROW"};
    found.advice = fmt::format("The line looks like a header. Remove it, or {}.",
                               skipping.at(static_cast<std::size_t>(spelling_.rules)));
  } else if (is_sixty && column_.type.is_temporal() &&
             (suits({.dates = date_order::dmy}) || suits({.dates = date_order::mdy}))) {
    found.advice = fmt::format("Dates were read as {}. Correct the value, or give another --date-order.",
                               date_order_names.at(static_cast<std::size_t>(spelling_.dates)));
  } else if (is_sixty && column_.type.is_number() &&
             (suits({.decimals = decimal_mark::point}) || suits({.decimals = decimal_mark::comma}))) {
    found.advice = "Its decimal mark is not the file's. Correct the value, or give the mark with --decimal.";
  }
  return found;
}

std::optional<std::string> column_converter::respelt(field_text field) {
  const values::text_fault fault = read(field);
  if (scratch_.null) return std::nullopt;
  if (fault == values::text_fault::none) return values::to_text(scratch_, column_.type);
  return std::string(field.text.substr(format_.has_guarded_text && field.text.starts_with('\'') ? 1 : 0));
}

template <class T, class Fields, class Reader>
void column_converter::append_fixed(const Fields& given, Reader read_plain) {
  const Fields fields = given;  // A local copy cannot be aliased by the stores below.
  const std::size_t first_row = built_.rows();
  const std::string null_text = format_.null_token.value_or("");
  const std::string_view null_token = null_text;
  char* out = built_.values.extend(fields.size() * sizeof(T));
  for (std::size_t row = 0; row < fields.size(); ++row) {
    const field_text field = fields[row];
    T element{};
    if (!may_be(null_token, field.text) && read_plain(field.text, element)) [[likely]] {
      store(out, row, element);
      continue;
    }
    if (is_plain_null(field, null_token) || (read_slowly(field, row), scratch_.null)) {
      built_.mark_null(first_row + row);
      store(out, row, T{});
    } else {
      store_value(built_.held, out, row, scratch_);
    }
  }
}

template <class T, class Fields>
void column_converter::append_exact(const Fields& fields) {
  using limits = std::numeric_limits<std::int64_t>;
  const values::exact_range range = values::range_of(column_.type);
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
      return values::read_plain_integer(text, units) && fits(units, element);
    });
  }
  const char mark = format_.values.decimals == decimal_mark::comma ? ',' : '.';
  return append_fixed<T>(fields, [=](std::string_view text, T& element) {
    std::int64_t units = 0;
    return values::read_plain_decimal(text, scale, mark, units) && fits(units, element);
  });
}

template <class Fields>
void column_converter::append_text(const Fields& given, bool all_ascii, std::size_t text_size) {
  const Fields fields = given;
  const std::size_t longest = column_.type.is_max() ? max_row_size : column_.type.length;
  const std::size_t padded = column_.type.is_padded() ? longest : 0;
  const std::size_t first_row = built_.rows();
  const std::string null_text = format_.null_token.value_or("");
  const std::string_view null_token = null_text;
  std::size_t end = built_.text.size();
  built_.text.resize(end + text_size + padded * fields.size());
  char* text = built_.text.data();
  char* offsets = built_.values.extend(fields.size() * sizeof(std::uint32_t));
  for (std::size_t row = 0; row < fields.size(); ++row) {
    const field_text field = fields[row];
    // No text has more characters than bytes.
    const bool needs_count = !all_ascii && (padded > 0 || field.text.size() > longest);
    const std::size_t length = needs_count ? text_length(field.text) : field.text.size();
    if (length <= longest && !may_be(null_token, field.text)) [[likely]] {
      copy_with_slack(text + end, field.text.data(), field.text.size());
      end += field.text.size();
      if (padded > 0) {
        for (std::size_t filled = 0; filled == 0 || length + filled < padded; filled += 32) {
          std::memset(text + end + filled, ' ', 32);
        }
        end += padded - length;
      }
    } else if (is_plain_null(field, null_token) || (read_slowly(field, row), scratch_.null)) {
      built_.mark_null(first_row + row);
    } else {
      end += scratch_.bytes.copy(text + end, scratch_.bytes.size());
    }
    store(offsets, row, static_cast<std::uint32_t>(end));
  }
  built_.text.resize(end);
}

template <class Fields>
void column_converter::append_one_by_one(const Fields& fields) {
  for (std::size_t row = 0; row < fields.size(); ++row) {
    read_slowly(fields[row], row);
    built_.append(scratch_);
  }
}

template <class Fields>
void column_converter::append_moments(const Fields& fields) {
  const sql_type& type = column_.type;
  // Only by sixty's rules is a surplus digit rounded.
  const std::size_t longest = spelling_.rules == loader_rules::sixty ? 27
                              : type.id == type_id::smalldatetime    ? 0
                                                                     : 20 + type.scale;
  const auto read_plain = [&](std::string_view text, std::int64_t& ticks) {
    const auto stored = text.size() <= longest && values::read_iso_moment(text, ticks)
                            ? values::from_moment({ticks}, type)
                            : std::nullopt;
    ticks = static_cast<std::int64_t>(stored.value_or(0));
    return stored.has_value();
  };
  if (spelling_.rules == loader_rules::copy_into && type.id == type_id::datetime) {
    return append_fixed<std::int64_t>(fields, [&](std::string_view text, std::int64_t& ticks) {
      return read_plain(text, ticks) && (text.size() < longest || text.back() == datetime_step(text.back()));
    });
  }
  return append_fixed<std::int64_t>(fields, read_plain);
}

template <class Fields>
void column_converter::append(const Fields& fields, bool all_utf8, bool all_ascii, std::size_t text_size) {
  const sql_type& type = column_.type;
  if (type.is_temporal() && spelling_.dates == date_order::ydm) return append_one_by_one(fields);
  if (all_utf8 && keeps_text()) return append_text(fields, all_ascii, text_size);
  if (type.is_number()) {
    return with_element_type(built_.held, [&]<class T>(T) {
      if constexpr (std::is_floating_point_v<T>) {
        if (format_.values.decimals == decimal_mark::comma) return append_one_by_one(fields);
        return append_fixed<T>(
            fields, [](std::string_view text, T& number) { return values::read_plain_float(text, number); });
      } else {
        return append_exact<T>(fields);
      }
    });
  }
  if (type.id == type_id::date) {
    return append_fixed<std::int32_t>(fields, [](std::string_view text, std::int32_t& days) {
      return text.size() == 10 && values::read_iso_date(text.data(), days);
    });
  }
  if (type.counts_days() || type.id == type_id::datetime2) return append_moments(fields);
  if (type.id == type_id::datetimeoffset && spelling_.rules == loader_rules::sixty) {
    return append_fixed<int128>(fields, [&](std::string_view text, int128& element) {
      const auto when = read_plain_moment(text);
      const auto stored = when ? values::from_moment(*when, type) : std::nullopt;
      element = stored.value_or(0);
      return stored.has_value();
    });
  }
  return append_one_by_one(fields);
}

void column_converter::append_nulls(const column_view& given, std::size_t rows) {
  if (given.nulls.empty()) return;
  const std::size_t first_row = built_.rows();
  built_.mark_null(first_row + rows - 1);
  given.nulls.copy(built_.nulls.data() + first_row, rows);
}

void column_converter::append_values(const column_view& given, std::size_t rows) {
  append_nulls(given, rows);
  built_.values.append(given.values);
}

bool column_converter::append_if_unchanged(const column_view& given, std::size_t rows) {
  const sql_type& type = column_.type;
  if (!keeps_text() || (!given.nulls.empty() && !is_plain_null({}, format_.null_token.value_or(""))))
    return false;
  const std::uint32_t longest = type.is_max() ? max_row_size : type.length;
  const std::uint32_t shortest = type.is_padded() ? longest : 0;
  std::uint32_t misfits = load<std::uint32_t>(given.values.data()) == 0 ? 0 : 1;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::uint32_t size = given.bytes_at(row).size();
    misfits +=
        (given.is_null(row) ? size == 0 && given.nulls[row] == 1 : size - shortest <= longest - shortest) ? 0
                                                                                                          : 1;
  }
  if (misfits > 0 || (type.is_padded() && !is_ascii(given.text))) return false;
  append_nulls(given, rows);
  const auto start = static_cast<std::uint32_t>(built_.text.size());
  built_.text.append(given.text);
  char* to = built_.values.extend(rows * sizeof(std::uint32_t));
  const char* from = given.values.data();
  for (std::size_t row = 0; row < rows; ++row) store(to, row, start + load<std::uint32_t>(from, row + 1));
  return true;
}

void column_converter::append_spelt(const column_view& given, std::size_t rows, bool is_bare) {
  const bool all_ascii = is_ascii(given.text);
  const bool all_utf8 = all_ascii || is_utf8_in_each_row(given, rows);
  if (all_utf8 && !is_bare && append_if_unchanged(given, rows)) return;
  std::vector<field_text> fields(rows);
  for (std::size_t row = 0; row < rows; ++row)
    fields[row] = field_of(given.bytes_at(row), given.is_null(row), is_bare);
  append(std::span<const field_text>(fields), all_utf8, all_ascii, given.text.size());
}

void column_converter::append_absent(std::size_t rows) {
  scratch_ = {};
  if (source_.fallback && read_fallback() != values::text_fault::none) {
    fail(errc::bad_row, "The default {} does not suit the column {}.", quoted_excerpt(*source_.fallback),
         quoted_excerpt(column_.name));
  }
  for (std::size_t row = 0; row < rows; ++row) built_.append(scratch_);
}

template void column_converter::append(const grid_fields<false>&, bool, bool, std::size_t);
template void column_converter::append(const grid_fields<true>&, bool, bool, std::size_t);
template void column_converter::append(const std::span<const field_text>&, bool, bool, std::size_t);

}  // namespace sixty::text
