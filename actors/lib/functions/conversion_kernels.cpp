#include "actors/lib/functions/format.hpp"
#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/functions/operations.hpp"
#include "actors/lib/functions/remembering_kernel.hpp"
#include "actors/lib/values/binary_forms.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/plain_values.hpp"
#include "actors/lib/values/styles.hpp"
#include "actors/lib/values/write_digits.hpp"
#include "actors/lib/vectors/byte_blocks.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using std::string_view;
using values::civil_date;

/// `read` sets a row's result and says so, or else the row function decides.
template <class T, class Read>
void read_each(column_work& work, Read read) {
  T* const results = work.results<T>();
  const auto texts = work.texts(0);
  for (std::size_t row = 0; row < texts.size(); ++row) {
    string_view text = texts[row];
    if (text.ends_with(' ')) text = vectors::without_end_blanks<vectors::plain_blocks>(text);
    if (!read(text, results[row])) {
      results[row] = 0;
      work.decline(row);
    }
  }
}

template <class T>
quick_way exact_reading_way(const sql_type& type) {
  return [allowed = values::range_of(type), scale = type.scale](column_work& work) {
    read_each<T>(work, [=](string_view text, T& result) {
      std::int64_t units = 0;
      const bool is_read = scale == 0 ? values::read_plain_integer(text, units)
                                      : values::read_plain_decimal(text, scale, '.', units);
      result = static_cast<T>(units);
      return is_read && allowed.holds(units);
    });
  };
}

/// Reads the usual spellings of a date. What a style makes of each is learnt by showing it to the row
/// function.
class moment_reader {
 public:
  moment_reader(const sql_type& type, values::style_number style) : type_(type) {
    const auto reads = [&](std::string text, civil_date date, std::int64_t time = 0) {
      value read;
      values::try_convert(value::of_bytes(std::move(text)),
                          sql_type::sized(type_id::varchar, sql_type::max_length), type, read, style);
      return !read.null &&
             read.exact == values::from_moment({values::days_to_ticks(values::to_days(date)) + time}, type);
    };
    takes_iso_ = reads("2001-02-03", {2001, 2, 3}) &&
                 reads("2001-02-03 00:04:00", {2001, 2, 3}, 4 * values::ticks_per_minute);
    takes_digits_ = reads("20010203", {2001, 2, 3});
    is_month_first_ = reads("02/03/2001", {2001, 2, 3});
    takes_year_last_ = is_month_first_ || reads("02/03/2001", {2001, 3, 2});
  }

  template <class T>
  bool operator()(string_view text, T& result) const {
    std::int32_t days = 0;
    std::int64_t ticks = 0;
    if (read_date(text, days)) {
      result = days;
      if (type_.id == type_id::date) return true;
      ticks = values::days_to_ticks(days);
    } else if (!takes_iso_ || text.size() > (type_.counts_days() ? 23 : 27) ||
               !values::read_iso_moment(text, ticks)) {
      return false;
    }
    const auto stored = values::from_moment({ticks}, type_);
    result = static_cast<T>(stored.value_or(0));
    return stored.has_value();
  }

 private:
  bool read_date(string_view text, std::int32_t& days) const {
    if (text.size() == 10 && text[4] == '-') return takes_iso_ && values::read_iso_date(text.data(), days);
    civil_date date;
    std::uint64_t digits = 0;
    if (text.size() == 8 && takes_digits_ && values::read_digits(text.data(), 8, digits)) {
      date = {static_cast<int>(digits / 10'000), static_cast<int>(digits / 100 % 100),
              static_cast<int>(digits % 100)};
    } else if (text.size() == 10 && takes_year_last_ && is_one_of(text[2], '/', '.', '-') &&
               values::read_three_pairs(text.data(), text[2], date.day, date.month, date.year) &&
               values::read_digits(text.data() + 6, 4, digits)) {
      date.year = static_cast<int>(digits);
      if (is_month_first_) std::swap(date.day, date.month);
    } else {
      return false;
    }
    days = values::to_days(date);
    return values::is_valid(date);
  }

  sql_type type_;
  bool takes_iso_;
  bool takes_digits_;
  bool takes_year_last_;
  bool is_month_first_;
};

quick_way reading_way(const sql_type& type, values::style_number style) {
  if (type.id == type_id::float_)
    return [](column_work& work) { read_each<double>(work, values::read_plain_float<double>); };
  if (type.is_exact() && type.id != type_id::bit && type.scale < 18) {
    return type.held_as() == layout::i128 ? exact_reading_way<int128>(type)
                                          : exact_reading_way<std::int64_t>(type);
  }
  std::optional<moment_reader> reader;
  if ((type.id != type_id::date && !holds_ticks(type)) || attempt([&] { reader.emplace(type, style); }))
    return {};
  if (type.id == type_id::date)
    return [read = *reader](column_work& work) { read_each<std::int32_t>(work, read); };
  return [read = *reader](column_work& work) { read_each<std::int64_t>(work, read); };
}

quick_way encoding_way(const sql_type& from, const sql_type& to) {
  return [is_national = from.is_national(),
          longest = to.is_max() ? string_view::npos : to.length](column_work& work) {
    const auto texts = work.texts(0);
    auto* const results = work.results<string_view>();
    std::string scratch;
    vectors::with_blocks([&]<class Blocks>(Blocks) {
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const bool is_plain = !is_national && vectors::first_where(texts[row], [](const char* at) {
                                                return Blocks::high(at);
                                              }) == texts[row].size();
        const string_view bytes =
            (is_plain ? texts[row] : values::encoded_text(texts[row], is_national, scratch))
                .substr(0, longest);
        results[row] = bytes.data() == texts[row].data() ? bytes : work.keep(bytes);
      }
    });
  };
}

/// `write` spells a number in ASCII, in at most `most` bytes, and gives their end, or null to decline the
/// row. A number that does not fit a `Number` is declined too.
template <class Number, class Write>
quick_way writing_way(const sql_type& type, std::size_t most, Write write) {
  return [=, padded = type.is_padded() ? static_cast<std::size_t>(type.length) : 0](column_work& work) {
    auto* const results = work.results<string_view>();
    const auto given = vectors::range_of(work.operand(0)) ? work.flat<std::int64_t>(0) : nullptr;
    const auto* const wide = given == nullptr ? work.flat<int128>(0) : nullptr;
    for (std::size_t row = 0; row < work.rows(); ++row) {
      const auto number = given != nullptr ? given[row] : static_cast<Number>(wide[row]);
      char* const start = work.room_for(most + padded);
      char* const end = work.is_null(row)                         ? start
                        : given != nullptr || number == wide[row] ? write(number, start)
                                                                  : nullptr;
      if (end == nullptr) {
        work.decline(row);
        continue;
      }
      const auto size = static_cast<std::size_t>(end - start);
      if (size < padded) std::memset(end, ' ', padded - size);
      results[row] = work.take(std::max(size, padded));
    }
  };
}

/// `shown` is the number of places, which for money may be fewer than it has.
quick_way number_writing_way(const sql_type& from, const sql_type& to, int shown) {
  return writing_way<std::int64_t>(
      to, values::most_decimal_size,
      [=, scale = from.scale, longest = longest_of(to)](std::int64_t units, char* start) {
        const int128 rounded = shown == scale ? units : values::rescale({units, scale}, shown).value_or(0);
        char* const end = values::write_decimal({rounded, shown}, start);
        return std::cmp_less_equal(end - start, longest) ? end : nullptr;
      });
}

quick_way moment_writing_way(const scalar& call, values::style_number style) {
  const sql_type& from = call.operands[0].type;
  std::optional<values::moment_style> writer;
  if (attempt([&] { writer.emplace(from, style); }) || writer->is_hijri()) return {};
  if ((from.id == type_id::date || holds_ticks(from)) && writer->shows_only_day(longest_of(call.type)))
    return remembering_way(call);
  return writing_way<int128>(call.type, values::moment_style::most_size,
                             [writer = *writer, longest = longest_of(call.type)](int128 stored, char* start) {
                               return start +
                                      std::min<std::size_t>(writer.write(stored, start) - start, longest);
                             });
}

}  // namespace

quick_way cast_way(const scalar& call) {
  const sql_type& from = call.operands[0].type;
  const sql_type& to = call.type;
  const value* given_style = constant_operand(call, 1);
  if (call.operands.size() > 1 && given_style == nullptr) return {};
  const auto style = given_style != nullptr ? values::style_number(given_style->exact) : std::nullopt;
  if (from.is_variant() || to.is_variant()) return style ? quick_way() : variant_way(call);
  if (from.is_text() && to.id == type_id::varbinary && style.value_or(0) == 0) return encoding_way(from, to);
  if (from.is_text()) return reading_way(to, style);
  if (!to.is_text()) return date_cast_way(call);
  if (from.is_temporal()) return moment_writing_way(call, style);
  if (from.is_money()) return style.value_or(0) == 0 ? number_writing_way(from, to, 2) : quick_way();
  return from.is_exact() ? number_writing_way(from, to, from.scale) : quick_way();
}

quick_way parse_way(const scalar& call) {
  if (!call.operands[0].type.is_text()) return {};
  if (call.function == "ISNUMERIC") {
    return [](column_work& work) {
      read_each<std::uint8_t>(work, [](string_view text, std::uint8_t& is_number) {
        std::int64_t whole = 0;
        double real = 0;
        is_number = 1;
        return values::read_plain_integer(text, whole) || values::read_plain_float(text, real);
      });
    };
  }
  const value* culture_name = constant_operand(call, 1);
  const culture* local = nullptr;
  if ((call.function != "parse" && call.function != "try_parse") || !call.type.is_number() ||
      culture_name == nullptr || attempt([&] { local = &find_culture(culture_name->bytes); })) {
    return {};
  }
  // Every culture reads digits alone as CAST does.
  return local->decimal_mark == "." || (call.type.is_exact() && call.type.scale == 0)
             ? reading_way(call.type, {})
             : quick_way();
}

quick_way format_way(const scalar& call) {
  const value* format = constant_operand(call, 1);
  const value* culture_name = constant_operand(call, 2);
  std::shared_ptr<const value_format> prepared;
  if (call.function != "FORMAT" || format == nullptr || culture_name == nullptr ||
      call.operands[0].type.is_variant() || attempt([&] {
        prepared = make_format(call.operands[0].type, format->bytes, find_culture(culture_name->bytes));
      })) {
    return {};
  }
  if (prepared->shows_only_day()) return remembering_way(call);
  return [prepared, longest = longest_of(call.type)](column_work& work) {
    auto* const results = work.results<string_view>();
    value given;
    std::string text;
    for (std::size_t row = 0; row < work.rows(); ++row) {
      vectors::read_value(work.operand(0), row, given);
      text.clear();
      if (given.null || !prepared->append(given, text) || text.size() > longest) {
        work.decline(row);
      } else {
        results[row] = work.keep(text);
      }
    }
  };
}

}  // namespace sixty::functions
