#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "messages/types/value.hpp"

namespace sixty::functions {

/// One call of a built-in function, none of whose arguments is NULL.
struct invocation {
  std::span<const value> given;
  std::span<const sql_type> types;
  const sql_type& result;
  value& out;

  bool has(std::size_t i) const { return i < given.size(); }
  std::string_view text(std::size_t i) const { return given[i].bytes; }
  std::int64_t integer(std::size_t i) const { return static_cast<std::int64_t>(given[i].exact); }
  double real(std::size_t i) const { return given[i].real; }

  // Each checks that the result's type holds the value. Text is cut to its length.
  void give(std::string_view bytes) const;
  void give(int128 units) const;
  void give_real(double number) const;
  void give_null() const { out.null = true; }
};

/// Fails if no value can have so many bytes.
void check_text_size(int128 bytes);

/// What the binder knows of an argument when it works out a result's type.
struct argument_facts {
  sql_type type;
  /// Null unless the argument is a constant.
  const value* constant = nullptr;
};
using result_rule = std::function<sql_type(std::span<const argument_facts>)>;

/// A function that gives NULL whenever an argument is NULL, and depends on nothing but its arguments.
struct builtin {
  /// In lower case for one that only the binder calls, as a part of something else.
  std::string_view name;
  /// A letter for each, in lower case if it is optional. The argument is converted to:
  /// T text; B text or binary; I int; L bigint; F float; N int or a wider number; D a date or time, with text
  /// as datetimeoffset; E the same, with text as datetime; S the same, with text as datetime2;
  /// M the same, and not text; O datetimeoffset; Z int, unless it is text; P the number of a date part's
  /// name; A nothing.
  std::string_view parameters;
  result_rule result;
  std::function<void(const invocation&)> compute;
};

/// Sorted by name.
const std::vector<builtin>& builtins();
/// Null if there is none. `name` is in upper case.
const builtin* find_builtin(std::string_view name);

result_rule always(type_id id, std::int32_t length = 1);
sql_type first_argument_type(std::span<const argument_facts> arguments);
/// bigint for a max type, and otherwise int.
result_rule position_in(std::size_t argument);

std::vector<builtin> math_builtins();
std::vector<builtin> text_builtins();
std::vector<builtin> date_builtins();
std::vector<builtin> digest_builtins();
std::vector<builtin> json_builtins();
std::vector<builtin> table_builtins();
std::vector<builtin> aggregate_builtins();
std::vector<builtin> unicode_builtins();
builtin format_builtin();
builtin time_zone_builtin();
builtin variant_property_builtin();

struct time_zone_offset {
  std::string name;
  int minutes = 0;
  bool is_in_summer = false;
};
/// Each of Windows' zones, at that time in UTC.
std::vector<time_zone_offset> time_zone_offsets(std::int64_t ticks);

/// The number of a date part, such as "year" or "yy", or -1.
int find_date_part(std::string_view word);

}  // namespace sixty::functions
