// Each kernel has to give what the row functions give, errors included.
#include <hwy/targets.h>
#include <catch2/catch.hpp>

#include <deque>
#include <random>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/from_parts.hpp"
#include "actors/lib/functions/operations.hpp"
#include "actors/lib/functions/vector_kernel.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/convert.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/values/to_text.hpp"
#include "actors/lib/values/weight_table.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using row = std::vector<value>;
using row_function = std::function<value(const row&)>;

const sql_type integer = sql_type::of(type_id::int_);
const sql_type bigint = sql_type::of(type_id::bigint);
const sql_type bit = sql_type::of(type_id::bit);

scalar column_at(column_id position, const sql_type& type) {
  return {.kind = scalar_kind::column, .type = type, .column = position};
}
scalar constant_of(value given, const sql_type& type) { return {.type = type, .constant = std::move(given)}; }
scalar number(int128 given, const sql_type& type = integer) {
  return constant_of(value::of_exact(given), type);
}
scalar call_of(operation name, const sql_type& type, std::vector<scalar> operands) {
  return {.kind = scalar_kind::call, .type = type, .operands = std::move(operands), .called = name};
}
scalar builtin_of(const std::string& name, const std::vector<scalar>& operands) {
  std::vector<argument_facts> facts;
  facts.reserve(operands.size());
  for (const scalar& each : operands)
    facts.push_back({each.type, each.is_constant() ? &each.constant : nullptr});
  scalar call = call_of(operation::builtin, find_builtin(name)->result(facts), operands);
  call.function = name;
  return call;
}

value test_keys(const scalar& condition, const row& keys) {
  if (condition.kind == scalar_kind::in_list)
    return value::of_exact(std::ranges::count(keys, keys[0]) > 1 ? 1 : 0);
  const int order = keys[0].bytes.compare(keys[1].bytes);
  const std::array holds{order == 0, order != 0, order < 0, order <= 0, order > 0, order >= 0};
  return value::of_exact(holds.at(static_cast<std::size_t>(condition.compared_by)) ? 1 : 0);
}

row_function by_rows(const scalar& expression) {
  if (expression.is_constant()) return [&](const row& /*given*/) { return expression.constant; };
  if (expression.is_column()) return [&](const row& given) { return given[expression.column]; };
  std::vector<row_function> parts;
  parts.reserve(expression.operands.size());
  for (const scalar& each : expression.operands) parts.push_back(by_rows(each));
  const kernel compute =
      expression.kind == scalar_kind::call ? make_kernel(signature_of(expression)) : kernel();
  return [=, &expression](const row& given) {
    row arguments;
    for (const auto& part : parts) arguments.push_back(part(given));
    value out{.null = std::ranges::any_of(arguments, &value::null)};
    if (!out.null && !compute) return test_keys(expression, arguments);
    if (!out.null) compute(arguments, out);
    return out;
  };
}

std::string shown(const value& given, const sql_type& type) {
  if (given.null) return "NULL";
  if (type.held_as() == layout::bytes) return "'" + given.bytes + "'";
  return type.is_float() ? fmt::format("{}", given.real) : fmt::format("{}", given.exact);
}

std::string shown(const scalar& expression, const row& given) {
  const std::string type = fmt::format("{}/{}", expression.type.name(), expression.type.rules.counts);
  if (expression.is_constant()) return shown(expression.constant, expression.type) + type;
  if (expression.is_column()) return shown(given[expression.column], expression.type) + type;
  std::vector<std::string> parts;
  parts.reserve(expression.operands.size());
  for (const scalar& each : expression.operands) parts.push_back(shown(each, given));
  return fmt::format("{}#{}#{}({}){}", expression.function, static_cast<int>(expression.called),
                     static_cast<int>(expression.compared_by), join(parts, ", "), type);
}

class trial {
 public:
  explicit trial(int seed) : random_(seed) {
    hwy::DisableTargets(seed % 3 == 0 ? HWY_AVX2 | HWY_AVX3 | HWY_AVX3_DL : 0);
  }
  trial(const trial&) = delete;
  trial& operator=(const trial&) = delete;
  ~trial() { hwy::DisableTargets(0); }

  std::int64_t below(std::int64_t end) { return static_cast<std::int64_t>(random_() % end); }
  template <class T>
  T one_of(std::initializer_list<T> all) {
    return all.begin()[below(std::ssize(all))];
  }

  /// Texts are made of a few pieces that are alike, so that they often match or nearly do.
  void choose_pieces() {
    static const std::vector<std::vector<std::string_view>> families{
        {"a", "A", "b", "ab", "special", "SPECIAL", "x1", "9"},
        {"e", "E", "é", "É", "e\u0301", "\u0301", "è", "ｅ", "ệ", "\u0323\u0302"},
        {"s", "ss", "ß", "S", "æ", "ae", "Æ", "ﬁ", "fi", "²", "2", "k", "\u212A", "ı", "İ", "þ", "Œ", "€"},
        {"я", "Я", "мир", "МИР", "ё", "е", "й", "и", "σ", "ς", "Σ", "Ա", "ⴀ", "Ꞵ"},
        {"東", "京", "東京", "あ", "ア", "が", "한", "，", ",", "ก", "\u3000", "Ａ", "a"},
        {"-", "'", "–", "\u00AD", "\t", "\u00A0", "a", "\x01", "~", std::string_view("\0", 1), "\x7F"},
        {"😀", "😁", "𐐀", "𐐨", "𠀀", "\U000DD83D", "\U000DDE00", "a"},
        {"the quick brown fox jumps over it", "a", "                                   "}};
    pieces_ = {" "};
    for (auto count = 1 + below(2); count > 0; --count) {
      const auto& family = families[below(std::ssize(families))];
      for (auto taken = 2 + below(5); taken > 0; --taken)
        pieces_.push_back(family[below(std::ssize(family))]);
    }
  }
  std::string text(std::int64_t most_pieces) {
    std::string made;
    for (auto count = below(most_pieces + 1); count > 0; --count)
      append_text(made, pieces_[below(std::ssize(pieces_))]);
    return made;
  }
  std::string pattern() {
    std::string made;
    for (auto count = below(6); count > 0; --count) {
      made += one_of<std::string>(
          {"%", "%", "%", text(3), text(2), text(1), text(1), "_", "[" + text(2) + "]", "[^a-f]", "!%"});
    }
    return one_of<std::string>({made, "%" + made + "%", "%" + text(4) + "%", text(3) + "%", "%" + text(3)});
  }
  sql_type text_type(collation rules) {
    return sql_type::sized(one_of({type_id::varchar, type_id::nvarchar}),
                           one_of({2000, sql_type::max_length}), rules);
  }
  collation rules() {
    return one_of<collation>({{},
                              {},
                              {collation::code_points},
                              {static_cast<std::uint8_t>(below(16))},
                              {static_cast<std::uint8_t>(collation::word_sort | below(16))}});
  }

  sql_type moment_type() {
    sql_type type = sql_type::of(
        one_of({type_id::date, type_id::date, type_id::datetime, type_id::smalldatetime, type_id::datetime2,
                type_id::datetime2, type_id::time, type_id::datetimeoffset}));
    if (type.has_fraction_parameter()) type.scale = one_of({0, 3, 7});
    return type;
  }
  value moment(const sql_type& type) {
    while (true) {
      const auto day = one_of(
          {730'000 + below(800), 730'000 + below(800), below(3'652'059), below(9), 3'652'058 - below(40)});
      const auto time =
          one_of<std::int64_t>({0, below(values::ticks_per_day), values::ticks_per_day - 1 - below(40'000)});
      const int offset = type.id == type_id::datetimeoffset ? static_cast<int>(below(600)) - 300 : 0;
      if (const auto stored = values::from_moment({day * values::ticks_per_day + time, offset}, type))
        return value::of_exact(*stored);
    }
  }
  sql_type number_type() {
    return one_of({integer, bigint, sql_type::of(type_id::tinyint), sql_type::of(type_id::money),
                   sql_type::of(type_id::float_), sql_type::decimal(9, 2), sql_type::decimal(18, 9),
                   sql_type::decimal(38, 4), sql_type::decimal(5, 0)});
  }
  value any_number(const sql_type& type) {
    while (true) {
      const int128 units =
          (int128{below(1LL << 62)} * below(1LL << 62) >> one_of({below(125), 100 + below(25)})) *
          one_of({1, 1, -1});
      if (type.is_float()) return value::of_real(static_cast<double>(units) / 1000);
      if (values::range_of(type).holds(units)) return value::of_exact(units);
    }
  }
  std::string spoilt(std::string spelled) {
    if (below(4) == 0)
      spelled.replace(below(std::ssize(spelled) + 1), below(2),
                      one_of({"", " ", "-", ".", "0", "9", "e", "T", "\"", "\\", ","}));
    return spelled;
  }

  /// Makes the rows for the next checks. Some values are NULL.
  void make_rows(const std::function<row()>& next) {
    rows_.resize(one_of({3, 70, 200}));
    const bool has_nulls = below(2) == 0;
    for (row& each : rows_) {
      each = next();
      if (has_nulls && below(8) == 0) each[below(std::ssize(each))] = {};
    }
  }

  /// Says whether the expression has a kernel.
  bool check(const scalar& expression) {
    const row_function expected_of = by_rows(expression);
    chosen_kernel chosen = choose_text_kernel(expression);
    if (!chosen.kernel) chosen = choose_conversion_kernel(expression);
    if (!chosen.kernel) return false;
    std::vector<row> sound;
    std::vector<std::string> expected;
    int failures = 0;
    for (const row& each : rows_) {
      const auto fault = attempt([&] { expected.push_back(shown(expected_of(each), expression.type)); });
      if (!fault) sound.push_back(each);
      if (!fault || ++failures > 3) continue;
      const auto same = attempt([&] { run(chosen, {each}, expression.type); });
      if (!same || same->number != fault->number) FAIL(shown(expression, each) << " has to fail");
    }
    // The second time, a kernel uses what it has learnt.
    for (int time = 0; time < 2 && !sound.empty(); ++time) {
      const auto found = run(chosen, sound, expression.type);
      const auto wrong = std::ranges::mismatch(found, expected).in1 - found.begin();
      if (wrong < std::ssize(found))
        FAIL(shown(expression, sound[wrong]) << " gives " << found[wrong] << ", not " << expected[wrong]);
    }
    return true;
  }

 private:
  vectors::column column_of(const scalar& operand, const std::vector<row>& rows,
                            std::vector<std::uint8_t>& any_null) {
    const layout held = operand.type.held_as();
    if (operand.is_constant()) return constants_.emplace_back(operand.constant, held).view();
    auto& [own, narrow] = buffers_.emplace_back();
    auto* const nulls = vectors::array_in<std::uint8_t>(own.nulls, rows.size());
    vectors::column made{
        .held = held, .values = vectors::array_in<int128>(own.values, rows.size()), .nulls = nulls};
    const row_function value_of = by_rows(operand);
    const auto gap = one_of({0, 0, 4, 40});
    for (std::size_t i = 0; i < rows.size(); ++i) {
      value each = value_of(rows[i]);
      nulls[i] = each.null ? 1 : 0;
      any_null[i] |= nulls[i];
      if (each.null) each.exact = static_cast<std::int64_t>(random_());
      if (held != layout::bytes) store_value(held, own.values.data(), i, each);
      if (held == layout::bytes) store(own.values.data(), i, texts_.keep_exactly(each.bytes));
      texts_.keep_exactly(std::string(gap, one_of({'a', ' ', '\xCC', '\x81', '-'})));
    }
    const auto range = vectors::holds_integers(held) && below(2) == 0
                           ? vectors::measure_range(made, rows.size())
                           : std::nullopt;
    if (!range || range->least > range->greatest) return made;
    made.range = range;
    return vectors::with_layout(made, rows.size(), vectors::narrowest_layout(*range), narrow);
  }

  std::vector<std::string> run(const chosen_kernel& chosen, const std::vector<row>& rows,
                               const sql_type& type) {
    buffers_.clear();
    constants_.clear();
    texts_.clear();
    std::vector<std::uint8_t> any_null(rows.size() + byte_buffer::slack);
    std::vector<vectors::column> operands;
    operands.reserve(chosen.operands.size());
    for (const scalar* each : chosen.operands) operands.push_back(column_of(*each, rows, any_null));
    const bool has_nulls = std::ranges::count(any_null, 1) > 0;
    const vectors::column made =
        chosen.kernel->run({operands, rows.size(), has_nulls ? any_null.data() : nullptr});
    std::vector<std::string> found;
    for (value each; found.size() < rows.size();) {
      vectors::read_value(made, found.size(), each);
      const bool is_outside =
          !each.null && made.range && (each.exact < made.range->least || each.exact > made.range->greatest);
      found.push_back(shown(each, type) + (is_outside ? " outside its range" : ""));
    }
    return found;
  }

  std::mt19937_64 random_;
  std::vector<std::string_view> pieces_;
  std::vector<row> rows_;
  std::deque<std::pair<vectors::column_buffer, byte_buffer>> buffers_;
  std::deque<vectors::constant_column> constants_;
  vectors::text_arena texts_;
};

constexpr int seeds = 60;

scalar key_of(const scalar& text) {
  scalar key = call_of(operation::comparison_key, comparison_key_type(text.type), {text});
  if (!text.is_constant()) return key;
  key.constant = by_rows(key)({});
  key.kind = scalar_kind::constant;
  return key;
}

scalar joined(const scalar& left, const scalar& right, std::int32_t limit) {
  sql_type type = left.type;
  type.length = left.type.is_max() || right.type.is_max()
                    ? sql_type::max_length
                    : std::min(left.type.length + right.type.length, limit);
  return call_of(operation::concatenate, type, {left, right});
}

scalar any_text(const std::string& text) {
  return constant_of(value::of_bytes(text), sql_type::sized(type_id::varchar, 100));
}

}  // namespace

TEST_CASE("The table of weights has each character's") {
  const auto counts = GENERATE(0, 1, 3, 15, 32, 33, 35, 47);
  const collation rules{static_cast<std::uint8_t>(counts)};
  const auto& table = values::weight_table::of(rules);
  char32_t character = 0;
  while (character < 0x21000 &&
         std::ranges::equal(table.weights(character), values::weights_of(character, rules)))
    ++character;
  CHECK(static_cast<int>(character) == 0x21000);
}

TEST_CASE("Text kernels give what the row functions give") {
  for (int seed = 0; seed < seeds; ++seed) {
    trial t(seed);
    t.choose_pieces();
    const sql_type type = t.text_type(t.rules());
    const auto most = t.one_of({2, 4, 8, 30, 50});
    const std::string usual_pattern = t.pattern();
    t.make_rows([&] {
      return row{value::of_bytes(t.text(most)), value::of_bytes(t.text(3)), value::of_exact(t.below(45) - 3),
                 value::of_exact(t.below(40) - 1),
                 value::of_bytes(t.below(2) == 0 ? usual_pattern : t.pattern())};
    });
    const scalar text = column_at(0, type);
    const scalar other = column_at(1, type);
    const auto literal = [&](const std::string& given) { return constant_of(value::of_bytes(given), type); };
    const auto count = [&](column_id position) {
      return t.one_of({column_at(position, bigint), number(t.below(6), bigint)});
    };
    for (const operation name : {operation::comparison_key, operation::total_order_key}) {
      REQUIRE(t.check(call_of(name, comparison_key_type(type), {text})));
    }
    for (int i = 0; i < 6; ++i) {
      scalar condition{
          .kind = scalar_kind::comparison, .type = bit, .compared_by = static_cast<comparator>(i)};
      condition.operands = {key_of(text), key_of(t.below(3) == 0 ? other : literal(t.text(3)))};
      if (t.below(4) == 0 && condition.operands[1].is_constant()) condition.operands[1].operands.clear();
      if (t.below(2) == 0) std::swap(condition.operands[0], condition.operands[1]);
      REQUIRE(t.check(condition));
      REQUIRE(t.check(call_of(operation::like, bit, {text, literal(t.pattern())})));
    }
    scalar list{.kind = scalar_kind::in_list, .type = bit, .operands = {key_of(text)}};
    for (auto left = 1 + t.below(14); left > 0; --left) list.operands.push_back(key_of(literal(t.text(3))));
    REQUIRE(t.check(list));
    REQUIRE(t.check(call_of(operation::like, bit, {text, literal(t.pattern()), literal("!")})));
    REQUIRE(t.check(builtin_of("PATINDEX", {literal(t.pattern()), text})));
    t.check(builtin_of("CHARINDEX", {literal(t.text(2)), text}));
    t.check(builtin_of("CHARINDEX", {literal(t.text(1)), text, count(2)}));
    t.check(builtin_of("REPLACE", {text, literal(t.text(2)), t.one_of({other, literal(t.text(2))})}));
    REQUIRE(t.check(builtin_of("CHARINDEX", {other, text, count(2)})));
    REQUIRE(t.check(builtin_of("REPLACE", {text, other, literal(t.text(2))})));
    const scalar patterns = column_at(4, type);
    REQUIRE(t.check(call_of(operation::like, bit, {text, patterns})));
    REQUIRE(t.check(call_of(operation::like, bit, {text, patterns, literal("!")})));
    REQUIRE(t.check(builtin_of("PATINDEX", {patterns, text})));
    REQUIRE(t.check(builtin_of("STUFF", {text, count(2), count(3), other})));
    REQUIRE(t.check(builtin_of("REPLICATE", {t.one_of({text, other}), count(2)})));
    REQUIRE(t.check(call_of(operation::cast,
                            sql_type::sized(type_id::varbinary, t.one_of({3, 50, sql_type::max_length})),
                            {text})));
    for (const char* name : {"LEN", "DATALENGTH", "UPPER", "LOWER", "TRIM", "LTRIM", "RTRIM", "key_hash"}) {
      REQUIRE(t.check(builtin_of(name, {text})));
    }
    REQUIRE(t.check(builtin_of("SUBSTRING", {text, count(2), count(3)})));
    t.check(builtin_of("TRANSLATE",
                       {text, literal(t.one_of({"ae", "é-", " S"})), literal(t.one_of({"x.", "я_"}))}));
    REQUIRE(t.check(builtin_of("LEFT", {text, count(3)})));
    REQUIRE(t.check(builtin_of("RIGHT", {text, count(3)})));
    REQUIRE(t.check(
        builtin_of("HASHBYTES", {any_text(t.one_of({"MD5", "sha1", "SHA2_256", "SHA2_512"})), text})));
    REQUIRE(
        t.check(joined(joined(text, literal(t.text(1)), t.one_of({9, 4000})), other, t.one_of({12, 8000}))));
    const auto cut =
        sql_type::sized(t.one_of({type_id::char_, type_id::nvarchar}), t.one_of({1, 5, 40, 3000}));
    REQUIRE(t.check(call_of(t.one_of({operation::cast, operation::store}), cut, {text})));
  }
}

TEST_CASE("Date kernels give what the row functions give") {
  int kernels = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    trial t(seed);
    const sql_type type = t.moment_type();
    const sql_type other_type = t.one_of({type, t.moment_type()});
    const auto most = t.one_of({30LL, 100'000LL, 1LL << 31});
    t.make_rows([&] {
      return row{t.moment(type), t.moment(other_type), value::of_exact(t.below(2 * most) - most),
                 value::of_exact(t.below(14))};
    });
    const scalar when = column_at(0, type);
    const scalar fixed = constant_of(t.moment(type), type);
    const scalar count = column_at(2, integer);
    const auto check = [&](const scalar& expression) { kernels += t.check(expression) ? 1 : 0; };
    for (const char* name : {"YEAR", "MONTH", "DAY", "EOMONTH"}) check(builtin_of(name, {when}));
    check(builtin_of("EOMONTH", {when, number(t.below(30) - 15)}));
    check(builtin_of("DATEFROMPARTS", {t.one_of({count, number(2024)}), column_at(3, integer),
                                       number(t.one_of({1, 29, 31}))}));
    for (const scalar& offset : {number(t.below(1700) - 850), any_text(t.one_of({"-08:00", "+14:00"}))}) {
      if (type.id != type_id::time) check(builtin_of("TODATETIMEOFFSET", {when, offset}));
      if (type.id == type_id::datetimeoffset) check(builtin_of("SWITCHOFFSET", {when, offset}));
    }
    for (int i = 0; i < 6; ++i) {
      const scalar part = number(t.below(15));
      check(builtin_of(t.one_of({"DATEPART", "DATEPART", "DATENAME", "DATETRUNC"}),
                       {part, when, number(1 + t.below(7))}));
      check(builtin_of("DATEADD",
                       {part, t.one_of({count, number(t.below(60) - 30)}), t.one_of({when, when, fixed})}));
      check(builtin_of(t.one_of({"DATEDIFF", "DATEDIFF_BIG"}),
                       {part, t.one_of({when, fixed}), column_at(1, other_type)}));
      check(builtin_of("DATE_BUCKET", {part, number(t.one_of({1, 2, 3, 4, 7, 999'999})), when}));
      const sql_type wanted = t.moment_type();
      if (values::conversion_between(type, wanted) != values::conversion::never) {
        check(call_of(t.one_of({operation::cast, operation::try_cast}), wanted, {when}));
      }
      const auto text =
          sql_type::sized(t.one_of({type_id::varchar, type_id::char_}), t.one_of({7, 10, 12, 40}));
      check(call_of(operation::cast, text,
                    {when, number(t.one_of<std::int64_t>({t.below(26), 100 + t.below(32)}))}));
      check(
          builtin_of("FORMAT", {when,
                                any_text(t.one_of({"yyyy-MM", "d", "D", "G", "o", "u", "g", "", "ddd MMM yy",
                                                   "hh\\:mm", "h:m:s.FFF tt zz", "q", "'a", "yyyyyy %d K"})),
                                any_text(t.one_of({"en-US", "de-DE", "ja-JP"}))}));
    }
  }
  CHECK(kernels > 20 * seeds);
}

TEST_CASE("The kernel for FROMPARTS gives what the row functions give") {
  for (int seed = 0; seed < seeds; ++seed) {
    trial t(seed);
    const auto up_to = [&](std::int64_t most) {
      return value::of_exact(t.below(12) > 0 ? 1 + t.below(most)
                                             : t.one_of<std::int64_t>({-1, 0, most, most + 1, INT32_MAX}));
    };
    t.make_rows([&] {
      return row{t.one_of({up_to(9999), value::of_exact(2079)}),
                 up_to(12),
                 up_to(31),
                 up_to(23),
                 up_to(59),
                 up_to(59),
                 up_to(t.one_of({1, 999})),
                 up_to(14),
                 up_to(59)};
    });
    for (const from_parts_function& function : from_parts_functions) {
      std::vector<scalar> parts;
      parts.reserve(function.count + 1);
      for (std::size_t i = 0; i < function.count; ++i)
        parts.push_back(t.below(5) > 0 ? column_at(function.first + i, integer) : number(1));
      if (function.takes_scale) parts.push_back(number(t.one_of({1, 3, 7})));
      REQUIRE(t.check(builtin_of(std::string(function.name), parts)));
    }
  }
}

TEST_CASE("Conversion kernels give what the row functions give") {
  const sql_type text = sql_type::sized(type_id::varchar, 100);
  int kernels = 0;
  for (int seed = 0; seed < seeds; ++seed) {
    trial t(seed);
    const sql_type type = t.number_type();
    const sql_type moment_type = t.moment_type();
    t.make_rows([&] {
      value spelled;
      values::convert(
          t.moment(moment_type), moment_type, text, spelled,
          moment_type.id == type_id::time ? 121 : t.one_of({121, 120, 126, 23, 112, 101, 103, 104, 105}));
      const sql_type written = t.one_of({type, t.number_type()});
      return row{t.any_number(type),
                 value::of_bytes(t.spoilt(values::to_text(t.any_number(written), written))),
                 value::of_bytes(t.spoilt(spelled.bytes))};
    });
    const auto check = [&](const scalar& expression) { kernels += t.check(expression) ? 1 : 0; };
    REQUIRE(t.check(builtin_of("ISNUMERIC", {column_at(1, text)})));
    for (const operation name : {operation::cast, operation::try_cast}) {
      check(call_of(name, sql_type::sized(t.one_of({type_id::varchar, type_id::nchar}), t.one_of({6, 50})),
                    {column_at(0, type)}));
      check(call_of(name, type, {column_at(1, text)}));
      scalar parse = call_of(operation::builtin, type,
                             {column_at(1, text), any_text(t.one_of({"en-US", "de-DE", "fr-FR"}))});
      parse.function = name == operation::cast ? "parse" : "try_parse";
      check(parse);
      for (const scalar& held : {column_at(0, type), column_at(1, text)}) {
        const scalar variant = call_of(name, sql_type::of(type_id::sql_variant), {held});
        REQUIRE(t.check(variant));
        REQUIRE(t.check(call_of(name, t.one_of({held.type, t.number_type()}), {variant})));
      }
      check(call_of(name, t.moment_type(), {column_at(2, text)}));
      check(call_of(name, t.moment_type(),
                    {column_at(2, text), number(t.one_of({-1, -2, -3, -4, -5, -6, 1, 3, 20, 101, 103, 104,
                                                          112, 120, 126, 131}))}));
      check(builtin_of("FORMAT", {column_at(0, type),
                                  any_text(t.one_of({"N2", "C", "P1", "D5", "x", "E2", "G", "R",
                                                     "#,##0.0#;(0);nil", "0.0e+0", "00,.#%"})),
                                  any_text(t.one_of({"en-US", "fr-FR", "en-IN"}))}));
    }
  }
  CHECK(kernels > 6 * seeds);
}

TEST_CASE("JSON kernels give what the row functions give") {
  const scalar document = column_at(0, sql_type::sized(type_id::nvarchar, sql_type::max_length));
  for (int seed = 0; seed < seeds; ++seed) {
    trial t(seed);
    const auto part = [&] {
      return t.one_of({"1", "-2.5e3", "null", "true", R"("plain and rather long")", R"("tab\t\u00e9")",
                       "[1, {\"b\": 2}]", R"({"b":"x"})", "\"\""});
    };
    t.make_rows([&] {
      return row{value::of_bytes(
          t.spoilt(fmt::format(R"({{"{}": {}, "{}":{} }})", t.one_of({"a", "ab", "\\u0061", ""}), part(),
                               t.one_of({"a", "c"}), part())))};
    });
    REQUIRE(t.check(builtin_of("ISJSON", {document})));
    const scalar path = any_text(t.one_of({"$.a", "strict $.a", "$.c", "$.a.b", "$.a[1].b", "$"}));
    REQUIRE(t.check(builtin_of(t.one_of({"JSON_VALUE", "JSON_QUERY"}), {document, path})));
  }
}

}  // namespace sixty::functions
