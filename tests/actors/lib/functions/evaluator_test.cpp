#include "actors/lib/functions/evaluator.hpp"

#include <hwy/targets.h>

#include <catch2/catch.hpp>
#include <set>

#include "actors/lib/functions/operations.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "messages/base/error.hpp"
#include "tests/actors/lib/functions/random_expressions.hpp"

namespace sixty::functions {
namespace {

using namespace test;

value truth(bool holds) { return value::of_exact(holds ? 1 : 0); }
bool is_true(const value& condition) { return !condition.null && condition.exact != 0; }

value compare(const value& left, comparator by, const value& right) {
  if (left.null || right.null) return {};
  const auto order =
      std::tie(left.exact, left.real, left.bytes) <=> std::tie(right.exact, right.real, right.bytes);
  return truth(
      std::array{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0}[static_cast<int>(by)]);
}

value for_one_row(const scalar& expression, std::span<const value> row);

value call_for_one_row(const scalar& call, std::vector<value> arguments) {
  if (call.called != operation::routine) {
    value out{.null = std::ranges::any_of(arguments, &value::null)};
    if (!out.null) make_kernel(signature_of(call))(arguments, out);
    return out.null ? value() : out;
  }
  arguments.resize(8);
  for (std::size_t next = 0;;) {
    const routine_step& step = call.routine.steps->at(next++);
    value computed = for_one_row(step.given, arguments);
    if (step.what == routine_step::kind::finish) return computed;
    if (step.what == routine_step::kind::assign) arguments[step.target] = computed;
    if (step.what == routine_step::kind::jump_unless && !is_true(computed)) next = step.target;
  }
}

/// What an expression means, in the plainest terms.
value for_one_row(const scalar& expression, std::span<const value> row) {
  const std::size_t count = expression.operands.size();
  const auto part = [&](std::size_t i) { return for_one_row(expression.operands[i], row); };
  const auto connect = [&](std::size_t first, bool deciding, const auto& condition) {
    bool is_unknown = false;
    for (std::size_t i = first; i < count; ++i) {
      const value next = condition(i);
      if (!next.null && is_true(next) == deciding) return truth(deciding);
      is_unknown |= next.null;
    }
    return is_unknown ? value() : truth(!deciding);
  };
  std::size_t i = 0;
  switch (expression.kind) {
    case scalar_kind::column: return row[expression.column];
    case scalar_kind::constant: return expression.constant;
    case scalar_kind::choice:
      while (i + 1 < count && !is_true(part(i))) i += 2;
      return part(std::min(i + 1, count - 1));
    case scalar_kind::coalesce:
      while (i + 1 < count && part(i).null) ++i;
      return part(i);
    case scalar_kind::lookup:
      for (i = 1; i < count && !is_true(compare(part(0), comparator::equal, part(i)));) i += 2;
      return i < count ? part(i + 1) : value();
    case scalar_kind::in_list:
      return connect(1, true, [&, tested = part(0)](std::size_t j) {
        return compare(tested, comparator::equal, part(j));
      });
    case scalar_kind::conjunction: return connect(0, false, part);
    case scalar_kind::disjunction: return connect(0, true, part);
    default: break;
  }
  std::vector<value> given;
  while (i < count) given.push_back(part(i++));
  switch (expression.kind) {
    case scalar_kind::comparison: return compare(given[0], expression.compared_by, given[1]);
    case scalar_kind::same: return truth(given[0] == given[1]);
    case scalar_kind::is_null: return truth(given[0].null);
    case scalar_kind::negation: return compare(given[0], comparator::equal, truth(false));
    default: return call_for_one_row(expression, std::move(given));
  }
}

std::string shown(const value& given) {
  return given.null ? "NULL" : fmt::format("{} {} '{}'", given.exact, given.real, given.bytes);
}

std::string shown(const scalar& expression) {
  if (expression.is_constant()) return shown(expression.constant);
  std::string text =
      fmt::format("{} kind{} op{} {} c{} by{}(", expression.type.name(), static_cast<int>(expression.kind),
                  static_cast<int>(expression.called), expression.function, expression.column,
                  static_cast<int>(expression.compared_by));
  for (const scalar& operand : expression.operands) text += shown(operand) + ", ";
  return text + ")";
}

void require_values(std::span<const vectors::column> computed, std::span<const value> expected) {
  for (std::size_t row = 0; row < expected.size(); ++row) {
    value found;
    vectors::read_value(computed[0], row, found);
    if (found != expected[row])
      FAIL("Row " << row << " is " << shown(found) << ", not " << shown(expected[row]));
    if (found.null || !vectors::holds_integers(computed[0].held)) continue;
    const auto range = vectors::range_of(computed[0]);
    if (range && (found.exact < range->least || found.exact > range->greatest))
      FAIL("It is outside its range.");
  }
}

/// Against the code for single rows: first with all rows, and then without those that fail.
void check(const scalar& expression, evaluator& computing, row_filter* filtering, const random_table& table) {
  std::set<std::string> errors;
  std::vector<std::uint32_t> sound;
  std::vector<std::uint32_t> holding;
  std::vector<value> expected;
  for (std::uint32_t row = 0; row < table.rows().size(); ++row) {
    if (const auto fault = attempt([&] { expected.push_back(for_one_row(expression, table.rows()[row])); })) {
      errors.insert(fault->message);
      continue;
    }
    if (is_true(expected.back())) holding.push_back(sound.size());
    sound.push_back(row);
  }
  vectors::chunk all;
  table.fill(all);
  if (!errors.empty()) {
    REQUIRE(can_fail(expression));
    const auto fault = attempt([&] { computing.evaluate(all); });
    REQUIRE(fault);
    CAPTURE(fault->message);
    REQUIRE(errors.contains(fault->message));
  }
  vectors::chunk some;
  some.select(all, sound);
  require_values(computing.evaluate(some), expected);
  if (filtering == nullptr) return;
  some.select(all, sound);
  const vectors::row_list selected = filtering->select(some);
  REQUIRE(std::vector(selected.begin(), selected.end()) == holding);
  REQUIRE((holding.empty() || may_hold(expression, table.ranges())));
}

void check_seeds(unsigned first, unsigned count) {
  for (unsigned seed = first; seed < first + count; ++seed) {
    random_expressions random(seed);
    const bool is_condition = seed % 3 == 0;
    const int depth = 1 + static_cast<int>(seed / 3 % 3);
    const scalar expression =
        is_condition ? random.condition(depth) : random.of_type(random.any_type(), depth);
    CAPTURE(seed, shown(expression));
    evaluator computing({&expression, 1});
    row_filter filtering({&expression, is_condition ? 1U : 0U});
    for (int round = 0; round < 3; ++round) {
      check(expression, computing, is_condition ? &filtering : nullptr,
            random.table(seed % 50 < 3 ? 2048 : 70));
    }
  }
}

const sql_type integer = sql_type::of(type_id::int_);
const sql_type bit = sql_type::of(type_id::bit);
const sql_type long_text = sql_type::sized(type_id::varchar, sql_type::max_length);

scalar number(int given) { return constant_of(value::of_exact(given), integer); }

/// One column, of 0, 1, 2 and so on.
vectors::chunk counting(std::size_t rows) {
  vectors::chunk made;
  made.reset(rows);
  made.add({.values = vectors::first_rows(rows).data()});
  return made;
}

scalar routine_of(const sql_type& type, std::vector<routine_step> steps, std::vector<scalar> arguments) {
  scalar call = call_of(operation::routine, type, std::move(arguments));
  call.routine.steps = std::make_shared<std::vector<routine_step>>(std::move(steps));
  return call;
}

}  // namespace

TEST_CASE("expressions give for a chunk what they give for each row", "[evaluator]") {
  const char* asked = std::getenv("SIXTY_EVALUATOR_SEEDS");
  const unsigned count = asked != nullptr ? std::stoul(asked) : 600;
  check_seeds(0, count);
  hwy::DisableTargets(HWY_AVX2 | (HWY_AVX2 - 1));
  const std::shared_ptr<void> restore(nullptr, [](void*) { hwy::DisableTargets(0); });
  check_seeds(count, count / 2);
}

TEST_CASE("days are added to a datetime up to the ends of its range", "[evaluator]") {
  const sql_type type = sql_type::of(GENERATE(type_id::datetime, type_id::smalldatetime));
  const auto day = [](int after_1900) {
    return value::of_exact(values::base_date_ticks + after_1900 * values::ticks_per_day);
  };
  const int days = GENERATE(0, 1, 40, 60'000, 65'500);
  const scalar moved = call_of(GENERATE(operation::add, operation::subtract), type,
                               {column_of(0, type), constant_of(day(days), type)});
  vectors::column_store dates(type.held_as());
  std::vector<value> expected;
  const auto fault = attempt([&] {
    for (const value& each : {day(39), value(), day(36)}) {
      dates.append(vectors::constant_column(each, type.held_as()).view(), 1);
      expected.push_back(for_one_row(moved, {&each, 1}));
    }
  });
  vectors::chunk rows;
  rows.reset(dates.rows());
  rows.add(dates.view());
  evaluator computing({&moved, 1});
  if (fault) {
    REQUIRE_THROWS_WITH(computing.evaluate(rows), fault->message);
  } else {
    require_values(computing.evaluate(rows), expected);
  }
}

TEST_CASE("long lists and wide ORs select their rows", "[evaluator]") {
  const scalar tested = column_of(0, integer);
  scalar listed{scalar_kind::in_list, bit, {tested}};
  scalar either{scalar_kind::disjunction, bit};
  const int step = GENERATE(3, 3 * 1024);
  for (int i = 0; i < 30'000; ++i) listed.operands.push_back(number(i * step));
  for (int i = 0; i < 2000; ++i)
    either.operands.push_back(comparison_of(tested, comparator::equal, number(i * step)));
  for (const scalar* condition : {&listed, &either}) {
    vectors::chunk rows = counting(2048);
    REQUIRE(row_filter({condition, 1}).select(rows).size() == (step == 3 ? 683 : 1));
  }
}

TEST_CASE("NEWID differs for each row and each mention", "[evaluator]") {
  const scalar guid = call_of(operation::new_guid, sql_type::of(type_id::uniqueidentifier), {number(0)});
  const std::vector twice{guid, guid};
  evaluator computing(twice);
  vectors::chunk rows = counting(100);
  std::set<std::string> seen;
  for (int round = 0; round < 2; ++round) {
    for (const vectors::column& made : computing.evaluate(rows)) {
      seen.insert(made.as<std::string_view>(), made.as<std::string_view>() + rows.rows());
    }
  }
  REQUIRE(seen.size() == 400);
}

TEST_CASE("long texts are made for fewer rows at a time", "[evaluator]") {
  const sql_type big = sql_type::of(type_id::bigint);
  const scalar times = call_of(operation::add, big, {column_of(0, integer), number(500'000)});
  const scalar text = call_of(operation::builtin, long_text,
                              {constant_of(value::of_bytes("a"), long_text), times}, "REPLICATE");
  const scalar is_long = comparison_of(call_of(operation::builtin, big, {text}, "LEN"), comparator::greater,
                                       constant_of(value::of_exact(500'029), big));
  vectors::chunk rows = counting(40);
  REQUIRE_THROWS_AS(evaluator({&text, 1}).evaluate(rows), chunk_too_large);
  row_filter filtering({&is_long, 1});
  const vectors::row_list selected = filtering.select(rows);
  REQUIRE(selected.size() == 10);
  REQUIRE(selected[0] == 30);
}

TEST_CASE("a deep or wide expression holds only a few long texts at once", "[evaluator]") {
  const sql_type big = sql_type::of(type_id::bigint);
  const auto builtin = [](const char* name, const sql_type& type, std::vector<scalar> operands) {
    return call_of(operation::builtin, type, std::move(operands), name);
  };
  // Row 0 has 3 MB, and each later row 2 bytes more.
  const auto text = [&](int more) {
    return builtin("REPLICATE", long_text,
                   {constant_of(value::of_bytes("ab"), long_text),
                    call_of(operation::add, big, {column_of(0, integer), number(1'500'000 + more)})});
  };
  scalar deep = text(0);
  for (int i = 0; i < 21; ++i) deep = builtin("REVERSE", long_text, {deep});
  std::vector expressions{builtin("LEFT", long_text, {deep, number(3)})};
  for (int i = 0; i < 20; ++i) expressions.push_back(builtin("LEN", big, {text(i / 2)}));
  std::size_t peak = 0;
  std::size_t allowed = gibibyte;
  evaluator computing(expressions, [&](std::size_t bytes) {
    peak = std::max(peak, bytes);
    return bytes <= allowed;
  });
  vectors::chunk rows = counting(1);
  std::vector expected{value::of_bytes("bab")};
  for (int i = 0; i < 20; ++i) expected.push_back(value::of_exact(3'000'000 + i / 2 * 2));
  const auto found = computing.evaluate(rows);
  for (std::size_t i = 0; i < found.size(); ++i)
    require_values(found.subspan(i, 1), std::vector{expected[i]});
  CHECK(peak >= 2 * mebibyte);
  CHECK(peak < 10 * mebibyte);

  allowed = mebibyte;
  const auto fault = attempt([&] { computing.evaluate(rows); });
  REQUIRE(fault);
  CHECK(fault->number == errc::out_of_memory);
}

TEST_CASE("a function loops as often as each row needs", "[evaluator]") {
  const scalar left = column_of(0, integer);
  const scalar text = column_of(1, long_text);
  const auto word = [](const char* given) { return constant_of(value::of_bytes(given), long_text); };
  using enum routine_step::kind;
  const scalar call = routine_of(long_text,
                                 {{assign, 1, word("")},
                                  {jump_unless, 5, comparison_of(left, comparator::greater, number(0))},
                                  {assign, 1, call_of(operation::concatenate, long_text, {text, word("ab")})},
                                  {assign, 0, call_of(operation::subtract, integer, {left, number(1)})},
                                  {jump_unless, 1, number(0)},
                                  {finish, 0, text}},
                                 {left});
  std::vector<value> expected;
  for (int row = 0; row < 300; ++row) expected.push_back(for_one_row(call, std::array{value::of_exact(row)}));
  REQUIRE(expected[2].bytes == "abab");
  vectors::chunk rows = counting(expected.size());
  evaluator computing({&call, 1});
  require_values(computing.evaluate(rows), expected);
}

TEST_CASE("what cannot fail is known not to", "[evaluator]") {
  const sql_type price = sql_type::decimal(15, 2);
  const scalar amount = column_of(0, price);
  const scalar text = column_of(1, sql_type::sized(type_id::varchar, 20));
  const scalar year =
      call_of(operation::builtin, integer, {column_of(2, sql_type::of(type_id::date))}, "YEAR");
  CHECK_FALSE(can_fail(call_of(operation::multiply, sql_type::decimal(31, 4), {amount, amount})));
  CHECK_FALSE(can_fail(call_of(operation::cast, sql_type::decimal(20, 4), {amount})));
  CHECK_FALSE(can_fail(call_of(operation::multiply, integer, {year, number(100)})));
  CHECK_FALSE(can_fail(call_of(operation::modulo, integer, {column_of(3, integer), number(7)})));
  CHECK_FALSE(can_fail(call_of(operation::like, bit, {text, text})));
  CHECK_FALSE(can_fail(call_of(operation::builtin, text.type, {text, number(2)}, "LEFT")));
  CHECK(can_fail(call_of(operation::builtin, text.type, {text, year}, "LEFT")));
  CHECK(can_fail(call_of(operation::cast, integer, {text})));
  CHECK(can_fail(call_of(operation::divide, integer, {column_of(3, integer), number(-1)})));

  // The days are those of 1997.
  const std::vector<std::optional<vectors::value_range>> ranges{{}, {}, vectors::value_range{9862, 10226}};
  CHECK(may_hold(comparison_of(year, comparator::equal, number(1997)), ranges));
  CHECK_FALSE(may_hold(comparison_of(year, comparator::not_equal, number(1997)), ranges));
  CHECK_FALSE(may_hold({scalar_kind::in_list, bit, {year, number(1996), number(1998)}}, ranges));
}

}  // namespace sixty::functions
