#pragma once

#include "actors/lib/values/styles.hpp"

namespace sixty::values {

enum class conversion : std::uint8_t { implicit, explicit_only, never };

conversion conversion_between(const sql_type& from, const sql_type& to);

/// CAST, of a value that is not NULL. Throws T-SQL's error where the value does not convert.
void convert(const value& given, const sql_type& from, const sql_type& to, value& out,
             style_number style = {});
/// TRY_CAST, which gives NULL there instead.
void try_convert(const value& given, const sql_type& from, const sql_type& to, value& out,
                 style_number style);

/// Whether every value converts without failing or changing. Such a conversion keeps the distribution hash.
bool keeps_every_value(const sql_type& from, const sql_type& to);

[[noreturn]] void fail_overflow(const sql_type& type);

/// Stores an exact result, or throws if there is none or the type does not hold it.
void set_exact(std::optional<int128> units, const sql_type& type, value& out);
void set_float(double number, const sql_type& type, value& out);

}  // namespace sixty::values
