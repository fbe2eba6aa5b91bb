#include "actors/lib/sql/binder/literals.hpp"

#include <algorithm>
#include <cfloat>

#include "actors/lib/values/currency.hpp"
#include "actors/lib/values/from_text.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::binder {
namespace {

scalar bind_number(const tsql::expression& literal) {
  const std::string_view text = literal.text;
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::size_t scale = point < text.size() ? text.size() - point - 1 : 0;
  const std::size_t precision =
      std::max<std::size_t>(point - std::min(text.find_first_not_of('0'), point) + scale, 1);
  std::vector<sql_type> candidates;
  errc if_too_large = errc::number_too_long;
  if (!values::currency_at(text).empty()) {
    candidates = {sql_type::of(type_id::money)};
    if_too_large = errc::bad_money_literal;
  } else if (text.find_first_of("eE") != std::string_view::npos) {
    candidates = {sql_type::of(type_id::float_)};
    if_too_large = errc::bad_float_literal;
  } else if (precision <= sql_type::max_precision) {
    // An integer too large for int is a decimal, not a bigint.
    candidates = {sql_type::of(type_id::int_),
                  sql_type::decimal(static_cast<int>(precision), static_cast<int>(scale))};
  }
  for (const auto& type : candidates) {
    if (value read; values::read_cast(text, type, read) == values::text_fault::none) {
      if (read.real < DBL_MIN) read.real = 0;
      return {
          .type = type, .constant = std::move(read), .notes = {.is_literal = true, .is_never_null = true}};
    }
  }
  tsql::fail_at(literal.where, if_too_large, "The number {} is out of range.", quoted_excerpt(text));
}

scalar sized_constant(type_id id, std::string bytes, std::size_t length, collation rules) {
  sql_type type = sql_type::sized(id, sql_type::max_length, rules);
  if (std::cmp_less_equal(length, type.length_limit())) {
    type.length = std::max(static_cast<std::int32_t>(length), 1);
  }
  return {.type = type, .constant = value::of_bytes(std::move(bytes)), .notes = {.is_never_null = true}};
}

}  // namespace

scalar bind_literal(const tsql::expression& literal, collation rules) {
  switch (literal.kind) {
    case tsql::expression_kind::null: return {.notes = {.is_untyped = true}};
    case tsql::expression_kind::number: return bind_number(literal);
    case tsql::expression_kind::binary: {
      std::string bytes;
      values::read_hex(std::string(literal.text.size() % 2, '0') + literal.text, bytes);
      return sized_constant(type_id::varbinary, bytes, bytes.size(), {});
    }
    default:
      return sized_constant(
          literal.kind == tsql::expression_kind::string ? type_id::varchar : type_id::nvarchar, literal.text,
          text_length(literal.text), rules);
  }
}

}  // namespace sixty::sql::binder
