// Compares joins and aggregates with naive models, on seeded random rows in every form, with and without
// room.

#include <catch2/catch.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "actors/lib/exec/aggregate.hpp"
#include "actors/lib/exec/join.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "tests/actors/lib/exec/model.hpp"

namespace sixty::exec {
namespace {

using enum aggregate_function;
using physical::lone_rows;
using vectors::column;
using row = std::vector<const value*>;

const sql_type bit = sql_type::of(type_id::bit);
const sql_type bigint = sql_type::of(type_id::bigint);
const sql_type real = sql_type::of(type_id::real);
const sql_type wide_real = sql_type::of(type_id::float_);
const sql_type wide = sql_type::decimal(38, 0);
const sql_type text = sql_type::sized(type_id::varbinary, sql_type::max_length);
const value null;

/// Equal values, and no others, give equal bytes.
void append(std::string& to, const value& given) {
  const std::array<int128, 2> fixed{
      given.exact, int128{std::bit_cast<std::int64_t>(given.real + 0.0)} << 32 | given.bytes.size()};
  to += given.null ? 'N' : 'V';
  if (!given.null) to.append(reinterpret_cast<const char*>(fixed.data()), sizeof fixed).append(given.bytes);
}

std::string bytes_of(const row& whole, const physical::positions& wanted) {
  std::string bytes;
  for (const std::uint32_t position : wanted) append(bytes, *whole[position]);
  return bytes;
}

/// The values that a column draws from, in order.
struct pool {
  pool(dice& random, const sql_type& of, std::size_t count, int most_bits = 80)
      : type(of), stored(of.held_as()) {
    const int bits = std::min(most_bits, random.one_of({3, 8, 13, 16, 30, 50, 64, 80}));
    const std::int64_t base =
        bits < 50 && most_bits > 50 ? random.one_of<std::int64_t>({0, 1 << 15, -(1LL << 40)}) : 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto number = (static_cast<std::int64_t>(random.engine()) >> (64 - std::min(bits, 64))) + base;
      if (type.is_float()) {
        values.push_back(value::of_real(static_cast<float>(number) * random.one_of({1.0, -1.0, 0.125})));
      } else if (type == text) {
        const std::string start(random.one_of({0, 0, 7, 15, 40}), '\xff');
        values.push_back(value::of_bytes(start + (number == 0 ? "" : std::to_string(number))));
      } else {
        values.push_back(
            value::of_exact(type == wide && bits > 64 && i % 3 == 0 ? int128{number} * (1LL << 40) : number));
      }
    }
    values.resize(count + random.one_of<std::size_t>({0, 0, 1, count / 4}));
    std::ranges::sort(values, [](const value& left, const value& right) { return compare(left, right) < 0; });
    store();
  }

  void store() {
    stored.clear();
    for (const value& each : values) stored.append(vectors::constant_column(each, type.held_as()).view(), 1);
  }

  sql_type type;
  std::vector<value> values;
  vectors::column_store stored;
};

struct table {
  explicit table(std::size_t count) : rows(count) {}

  /// At random, in runs, in order, or mostly one value.
  void add(dice& random, std::shared_ptr<const pool> from, std::size_t pattern) {
    const std::size_t size = from->values.size();
    auto& added = codes.emplace_back();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool repeats = i > 0 && random.below(4) != 0;
      std::size_t code = random.below(size);
      if (pattern == 1 && repeats) code = added.back();
      if (pattern == 2) code = i * size / rows.size();
      if (pattern == 3 && repeats) code = size / 2;
      added.push_back(code);
      rows[i].push_back(&from->values[code]);
    }
    types.push_back(from->type);
    pools.push_back(std::move(from));
  }

  std::vector<sql_type> types;
  std::vector<std::shared_ptr<const pool>> pools;
  std::vector<std::vector<std::uint32_t>> codes;
  std::vector<row> rows;
};

/// Gives a share of a table's rows, in chunks of any size and with each column in any form.
class table_source final : public row_source {
 public:
  table_source(const table& all, std::uint64_t seed, std::size_t share = 0, std::size_t shares = 1)
      : all_(all),
        random_{std::mt19937_64(seed)},
        first_(all.rows.size() * share / shares),
        end_(all.rows.size() * (share + 1) / shares),
        forms_(all.types.size()) {}

  void open() override { next_ = first_; }

  vectors::chunk* next() override {
    const std::size_t count = std::min<std::size_t>(end_ - next_, random_.one_of({1, 100, 700, 2048}));
    if (count == 0) return nullptr;
    given_.reset(count);
    const std::size_t usual_form = random_.below(4);
    for (std::size_t i = 0; i < forms_.size(); ++i)
      add_column(i, random_.below(2) == 0 ? usual_form : random_.below(4));
    next_ += count;
    return &given_;
  }

 private:
  struct form {
    vectors::column_buffer picked;
    byte_buffer converted;
    vectors::dictionary entries;
  };

  void add_column(std::size_t position, std::size_t kind) {
    const pool& from = *all_.pools[position];
    const vectors::row_list codes(&all_.codes[position][next_], given_.rows());
    form& made = forms_[position];
    column values = gather(from.stored.view(), codes, made.picked);
    if (std::ranges::count(codes, codes[0]) == std::ssize(codes) && kind < 2) {
      values.is_constant = true;
    } else if (kind == 0) {
      return given_.add(from.stored.view(), codes.data());
    } else if (kind == 1) {
      if (made.entries.id == 0 || random_.below(4) == 0) {
        made.entries = {vectors::new_dictionary_id(), from.values.size(), from.stored.view()};
      }
      const layout held = vectors::narrowest_layout({0, std::ssize(from.values)});
      values = vectors::with_layout({.held = layout::i32, .values = codes.data()}, codes.size(), held,
                                    made.converted);
      values.coded = &made.entries;
    } else if (vectors::holds_integers(values.held)) {
      // What lies under a NULL may be anything.
      for (std::size_t i = 0; values.nulls != nullptr && i < codes.size(); ++i) {
        if (values.nulls[i] != 0)
          made.picked.values.data()[i * vectors::element_size(values.held)] = static_cast<char>(i);
      }
      auto range = measure_range(values, codes.size());
      if (kind == 2 || (range && range->least > range->greatest)) range.reset();
      values = with_layout(values, codes.size(), range ? narrowest_layout(*range) : from.type.held_as(),
                           made.converted);
      values.range = range;
    }
    given_.add(values);
  }

  const table& all_;
  dice random_;
  std::size_t first_;
  std::size_t end_;
  std::size_t next_ = 0;
  std::vector<form> forms_;
  vectors::chunk given_;
};

struct test_node {
  explicit test_node(std::uint64_t bytes) : memory(bytes) {}

  node_memory memory;
  storage::spill_space disk{std::filesystem::temp_directory_path()};
  query_context query{memory, disk};
};

template <class Taker>
void read_all(row_source& source, const Taker& take) {
  source.open();
  while (vectors::chunk* rows = source.next()) {
    if (rows->rows() == 0 || rows->rows() > vectors::chunk_rows)
      FAIL("A chunk has " << rows->rows() << " rows.");
    for (std::size_t at = 0; at < rows->rows(); ++at) {
      std::vector<value> values(rows->width());
      for (std::size_t i = 0; i < values.size(); ++i) {
        const column given = (*rows)[i];
        read_value(given, at, values[i]);
        const bool is_outside =
            given.range && (values[i].exact < given.range->least || values[i].exact > given.range->greatest);
        if (!values[i].null && is_outside) FAIL("A value is outside its column's range.");
      }
      take(std::move(values));
    }
  }
}

/// What a join gives, as a count and a sum of hashes, so that order does not matter.
struct digest {
  std::size_t rows = 0;
  std::size_t sum = 0;

  void add(const std::string& bytes) {
    ++rows;
    sum += std::hash<std::string>()(bytes);
  }
  void add_all(row_source& source) {
    read_all(source, [&](const std::vector<value>& values) {
      std::string bytes;
      for (const value& each : values) append(bytes, each);
      add(bytes);
    });
  }
};

scalar comparison(std::uint32_t left, comparator how, std::uint32_t right, const sql_type& type) {
  return {.kind = scalar_kind::comparison,
          .type = bit,
          .operands = {{.kind = scalar_kind::column, .type = type, .column = left},
                       {.kind = scalar_kind::column, .type = type, .column = right}},
          .compared_by = how};
}

struct join_case {
  explicit join_case(dice& random)
      : probe(random.one_of({0, 1, 300, 3000, 3000})), build(random.one_of({0, 1, 10, 200, 3000, 3000})) {
    const std::size_t keys = random.one_of({0, 1, 1, 1, 2, 3});
    const std::size_t width = keys + 3;
    for (std::uint32_t i = 0; i < keys; ++i) {
      const std::size_t count = i == 0 ? random.one_of({2, 100, 3000}) : random.one_of({1, 2, 5});
      const auto values = std::make_shared<pool>(
          random, random.one_of({bigint, bigint, wide, real, wide_real, text, text}), count);
      probe.add(random, values, random.one_of({0, 1, 2}));
      build.add(random, values, random.one_of({0, 1, 2, 2, 3}));
      plan.keys.push_back({i, i, random.below(3) == 0});
    }
    const auto compared = std::make_shared<pool>(random, random.one_of({bigint, wide, wide_real}), 200);
    for (table* side : {&probe, &build}) {
      side->add(random, compared, random.one_of({0, 2}));
      side->add(random, compared, random.one_of({0, 2}));
      side->add(random, std::make_shared<pool>(random, text, 50), 0);
    }
    for (std::uint32_t i = random.one_of({0, 0, 1, 2}); i-- > 0;) {
      std::array<std::uint32_t, 2> sides{static_cast<std::uint32_t>(keys + random.below(2)),
                                         static_cast<std::uint32_t>(width + keys + i)};
      std::ranges::shuffle(sides, random.engine);
      plan.conditions.push_back(
          comparison(sides[0], static_cast<comparator>(random.below(6)), sides[1], compared->type));
    }
    choose_kind(random, width);
  }

  void choose_kind(dice& random, std::size_t width) {
    plan.gives_pairs = random.below(2) == 0;
    plan.columns.resize(2 * width);
    if (plan.gives_pairs) {
      plan.of_probe = random.one_of({lone_rows::none, lone_rows::unmatched});
      plan.of_build = random.one_of({lone_rows::none, lone_rows::unmatched});
      plan.is_single = random.below(5) == 0;
    } else {
      const lone_rows given = random.one_of({lone_rows::unmatched, lone_rows::matched, lone_rows::marked});
      (random.below(2) == 0 ? plan.of_probe : plan.of_build) = given;
      if (given == lone_rows::marked) plan.columns.emplace_back();
    }
    std::iota(plan.columns.begin(), plan.columns.end(), 0);
  }

  bool meets_conditions(const row& left, const row& right) const {
    return std::ranges::all_of(plan.conditions, [&](const scalar& condition) {
      const auto at = [&](std::size_t i) { return i < left.size() ? left[i] : right[i - left.size()]; };
      const value& first = *at(condition.operands[0].column);
      const value& second = *at(condition.operands[1].column);
      const int sign = compare(first, second);
      const std::array holds{sign == 0, sign != 0, sign < 0, sign <= 0, sign > 0, sign >= 0};
      return !first.null && !second.null && holds[static_cast<int>(condition.compared_by)];
    });
  }

  void give(row left, const row& right, bool has_partner) {
    const value mark = value::of_exact(has_partner ? 1 : 0);
    left.insert(left.end(), right.begin(), right.end());
    left.push_back(&mark);
    expected.add(bytes_of(left, plan.columns));
  }

  /// False if it would take too long.
  bool run_model() {
    physical::positions keys(plan.keys.size());
    std::iota(keys.begin(), keys.end(), 0);
    std::map<std::string, std::vector<std::size_t>> lists;
    for (std::size_t i = 0; i < build.rows.size(); ++i) {
      const auto can_match = [&](const physical::join_key& key) {
        return key.nulls_match || !build.rows[i][key.build]->null;
      };
      if (std::ranges::all_of(plan.keys, can_match)) lists[bytes_of(build.rows[i], keys)].push_back(i);
    }
    std::size_t candidates = 0;
    for (const row& each : probe.rows) candidates += lists[bytes_of(each, keys)].size();
    if (candidates > (plan.gives_pairs ? 31'000 : 300'000)) return false;

    const auto is_given = [](lone_rows given, bool has_partner) {
      return given == lone_rows::marked || given == (has_partner ? lone_rows::matched : lone_rows::unmatched);
    };
    const row nulls(probe.types.size(), &null);
    std::vector<bool> matched(build.rows.size());
    for (const row& each : probe.rows) {
      std::size_t partners = 0;
      for (const std::size_t i : lists[bytes_of(each, keys)]) {
        if (!meets_conditions(each, build.rows[i])) continue;
        ++partners;
        matched[i] = true;
        if (plan.gives_pairs) give(each, build.rows[i], true);
      }
      fails = fails || (plan.is_single && partners > 1);
      if (is_given(plan.of_probe, partners > 0)) give(each, nulls, partners > 0);
    }
    for (std::size_t i = 0; i < matched.size(); ++i) {
      if (is_given(plan.of_build, matched[i])) give(nulls, build.rows[i], matched[i]);
    }
    return true;
  }

  void check_private(query_context& query, std::uint64_t seed) const {
    key_filters filters;
    const source_ptr join =
        make_private_join(query, plan, {std::make_unique<table_source>(probe, seed), probe.types},
                          {std::make_unique<table_source>(build, seed), build.types}, filters);
    for (int round = 0; round < 2; ++round) check([&](digest& found) { found.add_all(*join); });
  }

  void check_shared(query_context& query, std::uint64_t seed) const {
    constexpr std::size_t workers = 3;
    std::vector<row_buffer> parts;
    for (std::size_t i = 0; i < workers; ++i) {
      table_source part(build, seed + i, i, workers);
      parts.emplace_back(query, build.types);
      part.open();
      while (vectors::chunk* rows = part.next()) parts.back().append(*rows);
      parts.back().finish();
    }
    key_filters filters;
    const auto shared = make_shared_build(query, plan, build.types, std::move(parts), workers, filters);
    check([&](digest& found) {
      for (std::size_t i = 0; i < workers; ++i) {
        found.add_all(*make_shared_join(
            query, plan, {std::make_unique<table_source>(probe, seed, i, workers), probe.types}, shared));
      }
    });
  }

  template <class Run>
  void check(const Run& run) const {
    digest found;
    const auto problem = attempt([&] { run(found); });
    INFO((problem ? problem->message : ""));
    REQUIRE(problem.has_value() == fails);
    if (fails) {
      REQUIRE(problem->number == errc::subquery_too_long);
    } else {
      REQUIRE(found.rows == expected.rows);
      REQUIRE(found.sum == expected.sum);
    }
  }

  table probe;
  table build;
  physical::join plan;
  digest expected;
  bool fails = false;
};

value spread_of(aggregate_function function, const std::vector<row>& rows, std::size_t position) {
  const double divisor =
      static_cast<double>(rows.size()) - (is_one_of(function, var_samp, stddev_samp) ? 1 : 0);
  if (divisor <= 0) return null;
  long double mean = 0;
  long double squares = 0;
  for (const row& each : rows) mean += each[position]->real;
  mean /= rows.size();
  for (const row& each : rows) squares += (each[position]->real - mean) * (each[position]->real - mean);
  return value::of_real(is_one_of(function, var_samp, var_pop) ? squares / divisor
                                                               : std::sqrt(squares / divisor));
}

value model_of(const physical::call& call, std::vector<row> rows) {
  if (call.function == count_rows) return value::of_exact(rows.size());
  const std::uint32_t first = call.arguments[0];
  std::set<std::string> seen;
  std::erase_if(rows, [&](const row& each) {
    return each[first]->null || each[call.arguments.back()]->null ||
           (call.distinct && !seen.insert(bytes_of(each, {first})).second);
  });
  if (call.function == count) return value::of_exact(rows.size());
  if (rows.empty()) return null;
  if (is_one_of(call.function, min, max)) {
    const auto [least, greatest] = std::ranges::minmax_element(rows, [&](const row& left, const row& right) {
      const int sign = compare(*left[call.arguments.back()], *right[call.arguments.back()]);
      return (sign != 0 ? sign : compare(*left[first], *right[first])) < 0;
    });
    return *(call.function == min ? *least : *greatest)[first];
  }
  if (!is_one_of(call.function, sum, bit_xor, string_agg)) return spread_of(call.function, rows, first);
  for (const merge_key& key : call.order) {
    std::ranges::stable_sort(rows, [&](const row& left, const row& right) {
      return compare(*left[key.position], *right[key.position]) > 0;
    });
  }
  value total{.null = false};
  for (const row& each : rows) {
    total.exact =
        call.function == bit_xor ? total.exact ^ each[first]->exact : total.exact + each[first]->exact;
    total.real += each[first]->real;
    if (call.function == string_agg)
      total.bytes += (&each == rows.data() ? "" : call.parameter.bytes) + each[first]->bytes;
  }
  return total;
}

struct aggregate_case {
  explicit aggregate_case(dice& random) : input(random.one_of({0, 1, 500, 6000, 6000})) {
    plan.is_partial = random.below(3) == 0;
    const std::size_t pattern = random.below(4);
    for (std::size_t left = random.one_of({0, 1, 1, 2, 3, 6}); left > 0; --left) {
      const sql_type type = random.one_of({bigint, bigint, wide, real, wide_real, text, text});
      plan.keys.push_back(add_column(random, type, random.one_of({1, 3, 40, 3000}), pattern));
      types.push_back(type);
    }
    for (std::size_t left = random.below(5); left > 0; --left) add_call(random);
    if (types.empty()) add_call(random);
  }

  std::uint32_t add_column(dice& random, const sql_type& type, std::size_t count, std::size_t pattern,
                           int most_bits = 80) {
    input.add(random, std::make_shared<pool>(random, type, count, most_bits), pattern);
    return input.types.size() - 1;
  }

  void add_call(dice& random) {
    physical::call call{static_cast<aggregate_function>(
        random.below(static_cast<int>(plan.is_partial ? max : string_agg) + 1))};
    const bool is_extreme = is_one_of(call.function, min, max);
    sql_type type = random.one_of({bigint, wide, real, wide_real, text, text});
    if (call.function == sum) type = random.one_of({bigint, wide, real});
    if (call.function == bit_xor) type = bigint;
    if (call.function > max) type = call.function == string_agg ? text : wide_real;
    // Floats this small add up exactly in any order.
    const int most_bits = type.is_float() && !is_extreme ? 20 : 80;
    if (call.function != count_rows) {
      call.arguments = {add_column(random, type, random.one_of({1, 5, 1000}), random.below(4), most_bits)};
      call.distinct = !plan.is_partial && !is_extreme && random.below(3) == 0;
    }
    if (is_extreme && !plan.is_partial && random.below(2) == 0) {
      call.arguments.push_back(add_column(random, random.one_of({bigint, wide_real, text}), 30, 0));
    }
    if (call.function == string_agg) {
      call.parameter = value::of_bytes(", ");
      if (call.distinct) call.order = {{call.arguments[0], true}};
      if (!call.distinct && random.below(2) == 0) call.order = {{add_column(random, bigint, 30, 0), true}};
    }
    if (call.function <= count) type = bigint;
    if (call.function == sum) type = type.is_float() ? wide_real : wide;
    types.push_back(type);
    plan.calls.push_back(call);
  }

  std::vector<value> results_of(const std::vector<std::vector<value>>& given) const {
    std::vector<value> results;
    std::vector<row> rows;
    for (const auto& each : given) {
      std::ranges::transform(each, std::back_inserter(rows.emplace_back()),
                             [](const value& field) { return &field; });
    }
    for (std::uint32_t position = plan.keys.size(); const physical::call& call : plan.calls) {
      const aggregate_function adds_up = call.function <= count ? sum : call.function;
      results.push_back(plan.is_partial ? model_of({adds_up, {position}}, rows) : given[0][position]);
      ++position;
    }
    return results;
  }

  void check(row_source& source) {
    std::map<std::string, std::vector<std::vector<value>>> found;
    read_all(source, [&](std::vector<value> values) {
      std::string key;
      for (std::size_t i = 0; i < plan.keys.size(); ++i) append(key, values[i]);
      found[key].push_back(std::move(values));
    });
    REQUIRE(found.size() == expected.size());
    for (const auto& [key, given] : found) {
      if (!expected.contains(key) || (given.size() > 1 && !plan.is_partial))
        FAIL("A group is wrong or repeated.");
      const std::vector<value> results = results_of(given);
      for (std::size_t i = 0; i < results.size(); ++i) {
        const value& wanted = expected[key][i];
        const bool is_close = plan.calls[i].function > max && !wanted.null && !results[i].null &&
                              wanted.bytes == results[i].bytes &&
                              wanted.real == Approx(results[i].real).epsilon(1e-9);
        if (compare(wanted, results[i]) != 0 && !is_close)
          FAIL("Function " << static_cast<int>(plan.calls[i].function) << " is wrong.");
      }
    }
  }

  void run_model() {
    std::map<std::string, std::vector<row>> groups;
    if (plan.keys.empty()) groups[""];
    for (const row& each : input.rows) groups[bytes_of(each, plan.keys)].push_back(each);
    for (const auto& [key, rows] : groups) {
      auto& results = expected[key];
      for (const physical::call& call : plan.calls) results.push_back(model_of(call, rows));
    }
  }

  table input;
  physical::aggregate plan;
  std::vector<sql_type> types;
  std::map<std::string, std::vector<value>> expected;
};

void check_joins(std::uint64_t first_seed, std::uint64_t end) {
  std::size_t spills = 0;
  for (std::uint64_t seed = first_seed; seed < end; ++seed) {
    dice random{std::mt19937_64(seed)};
    join_case made(random);
    if (!made.run_model()) continue;
    for (const std::uint64_t memory : {gibibyte, random.one_of({kibibyte, 256 * kibibyte})}) {
      CAPTURE(seed, memory);
      test_node node(memory);
      if (random.below(2) == 0) {
        made.check_private(node.query, seed);
      } else {
        made.check_shared(node.query, seed);
      }
      spills += node.query.spill.bytes_written() > 0 ? 1 : 0;
    }
  }
  CHECK(spills > 0);
}

void check_aggregates(std::uint64_t first_seed, std::uint64_t end) {
  std::size_t spills = 0;
  for (std::uint64_t seed = first_seed; seed < end; ++seed) {
    dice random{std::mt19937_64(seed)};
    aggregate_case made(random);
    made.run_model();
    for (const std::uint64_t memory : {gibibyte, random.one_of({kibibyte, 256 * kibibyte})}) {
      CAPTURE(seed, memory);
      test_node node(memory);
      const source_ptr source =
          make_aggregate(node.query, made.plan, made.types,
                         {std::make_unique<table_source>(made.input, seed), made.input.types});
      made.check(*source);
      if (seed % 2 == 0) made.check(*source);
      spills += node.query.spill.bytes_written() > 0 ? 1 : 0;
    }
  }
  CHECK(spills > 0);
}

}  // namespace

TEST_CASE("Joins of every kind agree with a model, in memory and spilled", "[exec]") { check_joins(0, 100); }

TEST_CASE("Aggregates agree with a model, in memory and spilled", "[exec]") { check_aggregates(0, 70); }

TEST_CASE("Joins and aggregates agree with their models on many more seeds", "[.]") {
  check_joins(100, 1200);
  check_aggregates(70, 700);
}

TEST_CASE("Joins of very many pairs do not visit them all", "[exec]") {
  constexpr std::size_t rows = 200'000;
  dice random;
  auto one_value = std::make_shared<pool>(random, bigint, 1);
  one_value->values.erase(one_value->values.begin(), one_value->values.end() - 1);
  one_value->store();
  table both(rows);
  both.add(random, one_value, 0);
  test_node node(gibibyte);
  key_filters filters(1);
  const auto rows_of = [&](const physical::join& plan, std::size_t most) {
    const source_ptr join =
        make_private_join(node.query, plan, {std::make_unique<table_source>(both, 1), both.types},
                          {std::make_unique<table_source>(both, 2), both.types}, filters);
    join->open();
    std::size_t count = 0;
    while (const vectors::chunk* given = count < most ? join->next() : nullptr) count += given->rows();
    return count;
  };
  CHECK(rows_of({.columns = {0, 1}}, 1) > 0);

  physical::join semi{.keys = {{0, 0}},
                      .conditions = {comparison(0, comparator::less_or_equal, 1, bigint)},
                      .gives_pairs = false,
                      .of_probe = lone_rows::matched,
                      .key_filters = {{0, 0}}};
  CHECK(rows_of(semi, 2 * rows) == rows);
  REQUIRE(filters[0]);
  CHECK(filters[0]->range().least == one_value->values[0].exact);
  std::swap(semi.of_probe, semi.of_build);
  CHECK(rows_of(semi, 2 * rows) == rows);
}

TEST_CASE("A key filter passes all of its keys and few others", "[exec]") {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937_64(seed)};
    const pool all(random, bigint, 3000);
    std::vector<std::uint32_t> chosen(random.one_of({0, 1, 50, 2500}));
    for (std::uint32_t& each : chosen) each = random.below(all.values.size());
    std::set<int128> keys;
    for (const std::uint32_t each : chosen) {
      if (!all.values[each].null) keys.insert(all.values[each].exact);
    }
    vectors::column_buffer picked;
    const auto filter = make_key_filter(gather(all.stored.view(), chosen, picked), chosen.size());
    CHECK((filter->range().least > filter->range().greatest) == keys.empty());

    std::vector<std::uint32_t> room(all.values.size() + byte_buffer::slack);
    const layout held = random.one_of({all.stored.view().held, layout::i64, layout::i128});
    const auto passed = filter->select(with_layout(all.stored.view(), all.values.size(), held, picked.values),
                                       all.values.size(), room.data());
    const auto is_key = [&](const value& each) { return !each.null && keys.contains(each.exact); };
    const auto wanted = std::ranges::count_if(all.values, is_key);
    CHECK(std::ranges::count_if(passed, [&](std::uint32_t each) { return is_key(all.values[each]); }) ==
          wanted);
    CHECK(std::ranges::none_of(passed, [&](std::uint32_t each) { return all.values[each].null; }));
    CHECK(std::ssize(passed) <= wanted + 100);
  }
}

TEST_CASE("A sum that passes its type is an error", "[exec]") {
  const auto [type, each] =
      GENERATE(std::pair(bigint, int128{1} << 62), std::pair(wide, values::powers_of_ten[38] / 2));
  const std::size_t count = GENERATE(2, 8);
  dice random;
  auto large = std::make_shared<pool>(random, type, 0);
  large->values = {value::of_exact(each)};
  large->store();
  table input(count);
  input.add(random, large, 0);
  test_node node(gibibyte);
  const physical::aggregate plan{.calls = {{sum, {0}}}};
  const source_ptr source =
      make_aggregate(node.query, plan, input.types, {std::make_unique<table_source>(input, 0), input.types});
  const auto problem = attempt([&] { digest().add_all(*source); });
  REQUIRE(problem);
  CHECK_THAT(problem->message, Catch::Contains("overflow"));
}

}  // namespace sixty::exec
