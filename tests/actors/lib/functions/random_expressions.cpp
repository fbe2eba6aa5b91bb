#include "tests/actors/lib/functions/random_expressions.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "actors/lib/values/decimal.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::functions::test {
namespace {

const sql_type bit = sql_type::of(type_id::bit);
const sql_type integer = sql_type::of(type_id::int_);
const sql_type big = sql_type::of(type_id::bigint);
const sql_type real = sql_type::of(type_id::float_);
const sql_type bytes = sql_type::sized(type_id::varbinary, 30);

}  // namespace

scalar column_of(std::uint32_t position, const sql_type& type) {
  return {.kind = scalar_kind::column, .type = type, .column = position};
}

scalar constant_of(value given, const sql_type& type) { return {.type = type, .constant = std::move(given)}; }

scalar call_of(operation name, const sql_type& type, std::vector<scalar> operands, std::string function) {
  return {.kind = scalar_kind::call,
          .type = type,
          .operands = std::move(operands),
          .called = name,
          .function = std::move(function)};
}

scalar comparison_of(scalar left, comparator by, scalar right) {
  return {.kind = scalar_kind::comparison,
          .type = bit,
          .operands = {std::move(left), std::move(right)},
          .compared_by = by};
}

void random_table::fill(vectors::chunk& into) const {
  into.reset(rows_.size());
  for (const vectors::column& each : columns_) into.add(each);
}

sql_type random_expressions::exact_type() {
  if (below(2) == 0) return sql_type::of(static_cast<type_id>(static_cast<int>(type_id::tinyint) + below(6)));
  const int precision = below(3) == 0 ? 38 : 1 + below(38);
  return sql_type::decimal(precision, below(1 + (below(2) == 0 ? precision : std::min(precision, 4))));
}

sql_type random_expressions::number_type() {
  return below(5) > 0 ? exact_type() : sql_type::of(below(3) == 0 ? type_id::real : type_id::float_);
}

sql_type random_expressions::any_type() {
  if (!columns_.empty() && below(2) == 0) return columns_[below(columns_.size())];
  return below(8) == 0 ? bytes : below(20) == 0 ? bit : number_type();
}

int128 random_expressions::edge_of(const sql_type& type) {
  constexpr std::array bits{0, 3, 7, 8, 15, 16, 31, 32, 52, 53, 63, 64, 100, 126};
  const values::exact_range range = values::range_of(type);
  int128 edge = 0;
  if (const auto kind = below(8); kind < 3) {
    edge = int128{1} << bits[below(bits.size())];
  } else if (kind < 5) {
    edge = values::powers_of_ten[below(type.precision + 1)] / (1 + below(2));
  } else if (kind < 6) {
    edge = (static_cast<int128>(random_() >> 1) << 64 | random_()) %
           values::powers_of_ten[1 + below(type.precision)];
  }
  return std::clamp((below(3) == 0 ? -edge : edge) + below(5) - 2, range.least, range.greatest);
}

value random_expressions::any_value(const sql_type& type) {
  if (type.is_exact()) return value::of_exact(edge_of(type));
  if (!type.is_float()) return value::of_bytes(std::string(below(4), "ab\xF0"[below(3)]));
  const double greatest = type.id == type_id::real ? FLT_MAX : DBL_MAX;
  double number = values::to_double({edge_of(big), static_cast<int>(below(4))});
  if (below(10) == 0) number = std::array{greatest, -greatest, 1e-30, 0.5, 2.675, -0.0}[below(6)];
  return value::of_real(type.id == type_id::real ? static_cast<float>(number) : number);
}

scalar random_expressions::leaf(const sql_type& type) {
  if (below(4) == 0) return constant_of(below(12) == 0 ? value() : any_value(type), type);
  const auto known = std::ranges::find(columns_, type);
  if (known != columns_.end() && below(3) > 0) return column_of(known - columns_.begin(), type);
  columns_.push_back(type);
  return column_of(columns_.size() - 1, type);
}

scalar random_expressions::arithmetic(const sql_type& type, int depth) {
  const auto name = static_cast<operation>(static_cast<int>(operation::add) + below(type.is_integer() ? 8
                                                                                    : type.is_float() ? 4
                                                                                                      : 5));
  const auto operand = [&] {
    return of_type(type.id == type_id::decimal && name != operation::modulo ? exact_type() : type, depth - 1);
  };
  if (below(10) == 0) return call_of(operation::negate, type, {of_type(type, depth - 1)});
  return call_of(name, type, {operand(), operand()});
}

scalar random_expressions::function(const sql_type& type, int depth) {
  const auto pick = [&](std::initializer_list<const char*> names) {
    return names.begin()[below(names.size())];
  };
  const auto small = [&](const sql_type& of) {
    return below(5) == 0 ? leaf(of) : constant_of(value::of_exact(static_cast<int>(below(14)) - 4), of);
  };
  const auto call = [&](const char* name, std::vector<scalar> operands) {
    return call_of(operation::builtin, type, std::move(operands), name);
  };
  scalar first = of_type(type, depth - 1);
  switch (below(type.is_integer() || type == real ? 8 : 5)) {
    case 0: return call(pick({"ABS", "SIGN", "DEGREES", "RADIANS"}), {first});
    case 1:
      if (type.id != type_id::decimal) return call(pick({"FLOOR", "CEILING"}), {first});
      if (type.scale > 0) return first;
      return call(pick({"FLOOR", "CEILING"}),
                  {of_type(sql_type::decimal(type.precision, below(type.precision + 1)), depth - 1)});
    case 2: return call("ROUND", {first, small(integer)});
    case 3: return call("ROUND", {first, small(integer), small(integer)});
    case 4:
      return call("POWER",
                  {first, constant_of(value::of_real(static_cast<double>(below(12)) / 2 - 1), real)});
    case 5:
      if (type == real) return call(pick({"LOG", "ATN2", "POWER"}), {first, of_type(real, depth - 1)});
      return call(pick({"LEFT_SHIFT", "RIGHT_SHIFT", "SET_BIT"}), {first, small(big)});
    default:
      if (type == real)
        return call(pick({"SQRT", "SQUARE", "EXP", "LOG", "LOG10", "SIN", "ACOS", "COT"}), {first});
      if (below(2) == 0)
        return call_of(operation::cast, type, {call_of(operation::builtin, big, {first}, "BIT_COUNT")});
      return call_of(operation::cast, type,
                     {call_of(operation::builtin, bit, {first, small(big)}, "GET_BIT")});
  }
}

scalar random_expressions::branches(const sql_type& type, int depth) {
  scalar made{below(3) == 0 ? scalar_kind::coalesce : scalar_kind::choice, type};
  if (below(8) == 0) made = {scalar_kind::lookup, type, {of_type(bytes, depth - 1)}};
  const bool has_constants = made.kind == scalar_kind::lookup || below(4) == 0;
  const auto result = [&] {
    return has_constants ? constant_of(below(5) == 0 ? value() : any_value(type), type)
                         : of_type(type, depth - 1);
  };
  for (std::size_t count = 1 + below(3); count > 0; --count) {
    if (made.kind == scalar_kind::choice) made.operands.push_back(condition(depth - 1));
    if (made.kind == scalar_kind::lookup) made.operands.push_back(constant_of(any_value(bytes), bytes));
    made.operands.push_back(result());
  }
  if (made.kind != scalar_kind::lookup) made.operands.push_back(result());
  return made;
}

scalar random_expressions::routine(const sql_type& type, int depth) {
  const scalar given = column_of(0, type);
  const scalar other = column_of(1, type);
  const scalar local = column_of(2, type);
  scalar call = call_of(operation::routine, type, {of_type(type, depth - 1), of_type(type, depth - 1)}, "f");
  using enum routine_step::kind;
  call.routine.steps = std::make_shared<std::vector<routine_step>>(
      std::vector<routine_step>{{jump_unless, 3, comparison_of(given, comparator::less, other)},
                                {assign, 2, other},
                                {assign, 0, {scalar_kind::coalesce, type, {local, given}}},
                                {jump_unless, 5, {scalar_kind::is_null, bit, {other}}},
                                {finish, 0, local},
                                {finish, 0, given}});
  return call;
}

scalar random_expressions::of_type(const sql_type& type, int depth) {
  if (depth <= 0) return leaf(type);
  if (const auto known = std::ranges::find(made_, type, &scalar::type); known != made_.end() && below(2) == 0)
    return *known;
  const auto kind = below(12);
  scalar made;
  if (kind < 3) {
    made = kind == 0 && below(2) == 0 ? routine(type, depth) : branches(type, depth);
  } else if (type == bytes) {
    made = call_of(operation::concatenate, type, {of_type(type, depth - 1), of_type(type, depth - 1)});
  } else if (kind < 5 || type == bit) {
    made = call_of(below(3) == 0 ? operation::try_cast : operation::cast, type,
                   {of_type(number_type(), depth - 1)});
  } else {
    made = kind < 8 ? function(type, depth) : arithmetic(type, depth);
  }
  return made_.emplace_back(std::move(made));
}

scalar random_expressions::in_list(const sql_type& type, int depth) {
  scalar made{scalar_kind::in_list, bit, {of_type(type, depth - 1)}};
  const bool is_dense = type.is_exact() && type.precision > 2 && below(2) == 0;
  for (std::size_t count = 1 + below(below(2) == 0 ? 4 : 60); count > 0; --count) {
    made.operands.push_back(constant_of(is_dense ? value::of_exact(below(200)) : any_value(type), type));
  }
  if (below(5) == 0) made.operands.push_back(constant_of({}, type));
  if (below(5) == 0) made.operands.push_back(of_type(type, depth - 1));
  return made;
}

scalar random_expressions::condition(int depth) {
  const sql_type type = any_type();
  const auto operand = [&] { return of_type(type, depth - 1); };
  const auto by = [&] { return static_cast<comparator>(below(6)); };
  switch (below(depth > 0 ? 12 : 7)) {
    case 0: return {scalar_kind::same, bit, {operand(), operand()}};
    case 1: return {scalar_kind::is_null, bit, {operand()}};
    case 2: return in_list(type, depth);
    case 3: {
      const scalar tested = operand();
      return {scalar_kind::conjunction,
              bit,
              {comparison_of(tested, by(), constant_of(any_value(type), type)),
               comparison_of(constant_of(any_value(type), type), by(), tested)}};
    }
    case 7: return {scalar_kind::negation, bit, {condition(depth - 1)}};
    case 8:
    case 9:
      return {scalar_kind::conjunction, bit, {condition(depth - 1), condition(depth), condition(depth - 1)}};
    case 10:
    case 11:
      return {scalar_kind::disjunction, bit, {condition(depth - 1), condition(depth), condition(depth - 1)}};
    default: {
      scalar left = operand();
      const comparator how = by();
      return comparison_of(std::move(left), how, operand());
    }
  }
}

std::vector<value> random_expressions::values_of(const sql_type& type, std::size_t count) {
  const bool has_nulls = below(2) == 0;
  const auto kind = type.is_exact() ? below(4) : 0;
  // Most columns of integers lie between two edges, or close to one.
  const int128 first = type.is_exact() ? edge_of(type) : 0;
  const int128 second = kind == 1 ? edge_of(type) : std::min(first + 20, values::range_of(type).greatest);
  std::vector<value> made(count);
  for (value& each : made) {
    if (has_nulls && below(4) == 0) continue;
    each = any_value(type);
    if (kind == 1) each.exact = std::clamp(each.exact, std::min(first, second), std::max(first, second));
    if (kind == 2) each.exact = std::min(first + below(21), second);
    if (kind == 3) each.exact = std::min<int128>(below(200), values::range_of(type).greatest);
  }
  return made;
}

vectors::column random_expressions::stored(std::span<const value> given, const sql_type& type,
                                           random_table& table) {
  vectors::column_store& store = table.stores_.emplace_back(type.held_as());
  for (const value& each : given) store.append(vectors::constant_column(each, type.held_as()).view(), 1);
  vectors::column made = store.view();
  if (!type.is_exact()) return made;
  const auto wider = static_cast<layout>(below(5));
  if (wider > made.held)
    made = vectors::with_layout(made, given.size(), wider, table.buffers_.emplace_back());
  if (below(3) == 0) made.range.reset();
  for (std::size_t row = 0; row < given.size(); ++row) {
    const value garbage = value::of_exact(edge_of(big));
    if (given[row].null) store_value(made.held, const_cast<void*>(made.values), row, garbage);
  }
  return made;
}

random_table random_expressions::table(std::size_t most_rows) {
  random_table made;
  const std::size_t rows = most_rows - below(60);
  made.rows_.resize(rows);
  for (const sql_type& type : columns_) {
    const auto form = below(8);
    const std::vector<value> entries = values_of(type, form == 0 ? 1 : form < 3 ? 1 + below(30) : rows);
    vectors::column held = stored(entries, type, made);
    made.ranges_.push_back(held.range);
    auto* codes = vectors::array_in<std::int16_t>(made.buffers_.emplace_back(), rows);
    for (std::size_t row = 0; row < rows; ++row) {
      codes[row] = static_cast<std::int16_t>(form < 3 ? below(entries.size()) : row);
      made.rows_[row].push_back(entries[codes[row]]);
    }
    held.is_constant = form == 0;
    if (form == 1 || form == 2) {
      made.dictionaries_.push_back({vectors::new_dictionary_id(), entries.size(), held});
      held = {.held = layout::i16, .values = codes, .coded = &made.dictionaries_.back()};
    }
    made.columns_.push_back(held);
  }
  return made;
}

}  // namespace sixty::functions::test
