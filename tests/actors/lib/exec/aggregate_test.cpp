// Compares aggregates with a naive model.
#include <map>
#include <set>

#include "actors/lib/exec/aggregate.hpp"
#include "tests/actors/lib/exec/drawn_rows.hpp"

namespace sixty::exec::drawn {
namespace {

using enum aggregate_function;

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
    if (is_one_of(call.function, sketch, merge_sketches)) call.function = count;  // They have no exact model.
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

TEST_CASE("Aggregates agree with a model, in memory and spilled", "[exec]") { check_aggregates(0, 70); }

TEST_CASE("Aggregates agree with their model on many more seeds", "[.]") { check_aggregates(70, 700); }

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

}  // namespace sixty::exec::drawn
