#include <map>
#include <set>

#include "actors/lib/exec/window.hpp"
#include "tests/actors/lib/exec/ordered_rows.hpp"

namespace sixty::exec::ordered {
namespace {

using enum aggregate_function;

value total_of(const physical::call& call, const std::vector<const row*>& rows) {
  const auto value_of = [&](const row* each) -> const value& { return (*each)[call.arguments[0]]; };
  const auto size = static_cast<double>(rows.size());
  value total = value::of_exact(0);
  for (const row* each : rows) {
    total.exact =
        call.function == bit_xor ? total.exact ^ value_of(each).exact : total.exact + value_of(each).exact;
    total.real += value_of(each).real;
    if (call.function == string_agg)
      total.bytes += (each == rows[0] ? "" : call.parameter.bytes) + value_of(each).bytes;
  }
  if (is_one_of(call.function, sum, bit_xor, string_agg)) return total;
  const double divisor = is_one_of(call.function, var_samp, stddev_samp) ? size - 1 : size;
  double variance = 0;
  for (const row* each : rows) variance += std::pow(value_of(each).real - total.real / size, 2) / divisor;
  if (divisor == 0) return {};
  return value::of_real(is_one_of(call.function, var_samp, var_pop) ? variance : std::sqrt(variance));
}

value aggregate_of(const physical::call& call, std::span<const row> frame) {
  if (call.function == count_rows) return value::of_exact(frame.size());
  std::vector<const row*> rows;
  std::set<std::pair<int128, std::string>> seen;
  for (const row& each : frame) {
    const value& given = each[call.arguments[0]];
    const bool takes_nulls = is_one_of(call.function, first_value, last_value) && !call.ignores_nulls;
    if (given.null && !takes_nulls) continue;
    if (!call.distinct || seen.emplace(given.exact, given.bytes).second) rows.push_back(&each);
  }
  if (call.function == count) return value::of_exact(rows.size());
  if (rows.empty()) return {};
  const auto value_of = [&](const row* each) -> const value& { return (*each)[call.arguments[0]]; };
  const auto is_less = [&](const row* left, const row* right) {
    return compare((*left)[call.arguments.back()], (*right)[call.arguments.back()]) < 0;
  };
  if (call.function == first_value) return value_of(rows.front());
  if (call.function == last_value) return value_of(rows.back());
  if (call.function == min) return value_of(*std::ranges::min_element(rows, is_less));
  if (call.function == max) return value_of(*std::ranges::max_element(rows, is_less));
  const auto size = static_cast<double>(rows.size());
  if (is_one_of(call.function, quantile_cont, quantile_disc)) {
    std::ranges::sort(rows, is_less);
    if (call.parameter.real < 0) std::ranges::reverse(rows);
    const double share = std::abs(call.parameter.real);
    std::size_t place = 0;
    while (static_cast<double>(place + 1) / size < share) ++place;
    if (call.function == quantile_disc) return value_of(rows[place]);
    const double exact = share * (size - 1);
    const double low = value_of(rows[static_cast<std::size_t>(exact)]).real;
    return value::of_real(low + (value_of(rows[static_cast<std::size_t>(std::ceil(exact))]).real - low) *
                                    (exact - std::floor(exact)));
  }
  return total_of(call, rows);
}

value shifted(const physical::call& call, std::span<const row> rows, std::int64_t at) {
  const value offset = call.arguments.size() > 1 ? rows[at][call.arguments[1]] : value::of_exact(1);
  if (offset.null) return {};
  std::int64_t other = at;
  for (int128 left = offset.exact; left > 0;) {
    other += call.function == lag ? -1 : 1;
    if (other < 0 || other >= std::ssize(rows))
      return call.arguments.size() > 2 ? rows[at][call.arguments[2]] : value();
    if (!call.ignores_nulls || !rows[other][call.arguments[0]].null) --left;
  }
  return rows[other][call.arguments[0]];
}

/// By the definition, for one row of a sorted partition.
value result_of(const physical::call& call, const std::vector<merge_key>& order, std::span<const row> rows,
                std::int64_t at) {
  const std::int64_t size = std::ssize(rows);
  std::int64_t before = 0;
  std::int64_t reached = 0;
  std::int64_t different = 1;
  for (std::int64_t i = 0; i < size && compare(order, rows[i], rows[at]) <= 0; ++i, ++reached) {
    if (compare(order, rows[i], rows[at]) < 0) ++before;
    if (i > 0 && compare(order, rows[i - 1], rows[i]) != 0) ++different;
  }
  switch (call.function) {
    case row_number: return value::of_exact(at + 1);
    case rank: return value::of_exact(before + 1);
    case dense_rank: return value::of_exact(different);
    case percent_rank:
      return value::of_real(size == 1 ? 0 : static_cast<double>(before) / static_cast<double>(size - 1));
    case cume_dist: return value::of_real(static_cast<double>(reached) / static_cast<double>(size));
    case lag:
    case lead: return shifted(call, rows, at);
    case quantile_cont:
    case quantile_disc: return aggregate_of(call, rows);
    case ntile: {
      const int128 tiles = rows[at][call.arguments[0]].exact;
      int128 tile = 0;
      for (int128 filled = 0; filled <= at; ++tile) filled += size / tiles + (tile < size % tiles ? 1 : 0);
      return value::of_exact(tile);
    }
    default: break;
  }
  const auto [counts_rows, start, end] = call.rows;
  std::int64_t first = start ? before : 0;
  std::int64_t last = end ? reached : size;
  if (counts_rows && start) first = std::clamp<std::int64_t>(at + *start, 0, size);
  if (counts_rows && end) last = std::clamp<std::int64_t>(at + *end + 1, first, size);
  return aggregate_of(call, rows.subspan(first, last - first));
}

/// Rows with keys for a window, and after those the arguments for every function.
struct window_case : keyed_rows {
  window_case(dice& random, std::size_t count) : keyed_rows(random, count, random.below(4)) {
    plan.columns = {0};
    for (const std::size_t partition_keys = random.below(order.size() + 1); const merge_key& key : order) {
      if (key.position <= partition_keys) {
        plan.partition.push_back(key.position);
      } else {
        plan.order.push_back(key);
      }
    }
  }

  std::uint32_t argument(dice& random, const sql_type& type, int most_bits = 80) {
    add_column(rows, random, types.emplace_back(type), random.one_of<std::size_t>({4, 5000}), most_bits);
    return types.size() - 1;
  }

  std::uint32_t computed(const std::function<value(const row&)>& value_of) {
    for (row& each : rows) each.push_back(value_of(each));
    types.push_back(bigint);
    return types.size() - 1;
  }

  void add_call(dice& random, aggregate_function function) {
    physical::call call{.function = function, .ignores_nulls = function >= lag && random.below(2) == 0};
    call.rows = random.one_of<physical::frame>({{},
                                                {false, 0, {}},
                                                {false, 0, 0},
                                                {false, {}, {}},
                                                {true, {}, 0},
                                                {true, -2, 3},
                                                {true, 0, {}},
                                                {true, -5, -2},
                                                {true, 1, 1},
                                                {true, {}, -1},
                                                {true, 2, 2500},
                                                {true, -4500, 0}});
    sql_type result = is_one_of(function, percent_rank, cume_dist) ? real : bigint;
    if (is_one_of(function, min, max, quantile_disc, lag, lead, first_value, last_value)) {
      result = random.one_of({bigint, real, wide, text});
      call.arguments = {argument(random, result)};
    }
    if (is_one_of(function, count, sum, bit_xor)) {
      const sql_type given = function == sum ? random.one_of({bigint, wide, real}) : bigint;
      call.arguments = {argument(random, given, given == wide ? 80 : 15)};
      if (function == sum) result = given;
      call.distinct = given != real && !call.rows.start && random.below(2) == 0;
    } else if (is_one_of(function, var_samp, var_pop, stddev_samp, stddev_pop, quantile_cont)) {
      call.arguments = {argument(random, result = real, 15)};
    } else if (function == string_agg) {
      call.arguments = {argument(random, result = text)};
      call.parameter = value::of_bytes(", ");
      if (rows.size() > 1000) call.rows = {true, -3, 1};
    } else if (function == ntile) {
      call.arguments = {
          computed([tiles = random.one_of({1, 4, 100000})](const row&) { return value::of_exact(tiles); })};
    } else if (is_one_of(function, min, max) && random.below(3) == 0) {
      call.arguments.push_back(computed([&](const row& each) {
        return each.back().null ? value() : value::of_exact(each[0].exact * 7919 % 100003);
      }));
    } else if (is_one_of(function, lag, lead) && random.below(3) != 0) {
      call.arguments.push_back(computed([&](const row&) {
        return random.below(20) == 0
                   ? value()
                   : value::of_exact(random.one_of<std::int64_t>({0, 1, 3, 2500, INT64_MAX}));
      }));
      if (random.below(2) == 0) call.arguments.push_back(argument(random, result));
    }
    if (is_one_of(function, quantile_cont, quantile_disc))
      call.parameter = value::of_real(random.one_of({0.0, 0.07, 0.5, 1.0, -0.3, -1.0}));
    plan.calls.push_back(call);
    results.push_back(result);
  }

  /// Each further sort may leave peers in another order, so where that matters the rows' numbers are a key
  /// too.
  void settle_ties(dice& random) {
    if (!plan.order.empty() || random.below(2) == 0) {
      const bool sorts_again = std::ranges::any_of(plan.calls, [](const physical::call& call) {
        return call.distinct || is_one_of(call.function, quantile_cont, quantile_disc);
      });
      if (sorts_again) order.push_back(plan.order.emplace_back());
    } else {
      for (physical::call& call : plan.calls) call.rows = {};
      const auto needs_order = [](const physical::call& call) {
        return call.function == string_agg || call.function >= row_number;
      };
      if (std::ranges::any_of(plan.calls, needs_order)) order.push_back(plan.order.emplace_back());
    }
  }

  /// Calls `visit` with each sorted partition.
  void for_each_partition(const std::function<void(std::span<const row>)>& visit) const {
    const table sorted = in_order(rows, order);
    const std::vector<merge_key> partition(order.begin(), order.begin() + std::ssize(plan.partition));
    for (auto begin = sorted.begin(), end = begin; begin != sorted.end(); begin = end) {
      while (end != sorted.end() && compare(partition, *begin, *end) == 0) ++end;
      visit({begin, end});
    }
  }

  physical::window plan;
  std::vector<sql_type> results{bigint};
};

}  // namespace

TEST_CASE("A window's functions give what their definitions do, in memory and on disk") {
  std::uint64_t spilled = 0;
  constexpr auto functions = static_cast<std::uint64_t>(last_value) + 1;
  // No window has a sketch.
  const auto function_at = [](std::uint64_t place) {
    const auto found = static_cast<aggregate_function>(place);
    return is_one_of(found, sketch, merge_sketches) ? count : found;
  };
  for (std::uint64_t seed = 0; seed < 8 * functions; ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937_64(seed)};
    const std::uint64_t round = seed / functions;
    window_case given(random, round < 2 ? 5000 : random.one_of({0, 1, 40, 200, 200}));
    given.add_call(random, function_at(seed % functions));
    for (int i = 0; i < 2; ++i) given.add_call(random, function_at(random.below(functions)));
    given.settle_ties(random);

    step own(round % 2 == 0 ? 200 * kibibyte : gibibyte);
    const source_ptr window =
        make_window(own.query, given.plan, given.results, source_of(given.rows, given.types, seed));
    if (given.rows.size() < 1000) read_all(*window);
    const table all = in_order(read_all(*window), {{0}});
    REQUIRE(all.size() == given.rows.size());
    table found;
    table expected;
    given.for_each_partition([&](std::span<const row> rows) {
      for (std::int64_t at = 0; at < std::ssize(rows); ++at) {
        if (rows.size() > 200 && random.below(rows.size()) > 25 && at % 2048 != 0 &&
            at + 1 != std::ssize(rows))
          continue;
        found.push_back(all[rows[at][0].exact]);
        expected.push_back({rows[at][0]});
        for (const auto& call : given.plan.calls)
          expected.back().push_back(result_of(call, given.plan.order, rows, at));
      }
    });
    require_same(found, expected, 1e-7);
    spilled += own.query.spill.bytes_written();
    CHECK(own.disk.used == 0);
  }
  CHECK(spilled > 0);
}

TEST_CASE("A window counts the distinct values of sliding frames, among peers too") {
  const std::vector<physical::frame> frames{{false, 0, {}},  {false, 0, 0},   {true, -8, 0}, {true, 0, {}},
                                            {true, -30, -9}, {true, 3, 2500}, {true, -2, 1}};
  for (std::uint64_t seed = 0; seed < 4 * frames.size(); ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937_64(seed)};
    window_case given(random, seed % 4 < 2 ? 5000 : 150);
    const physical::call call{.function = count,
                              .arguments = {given.argument(random, random.one_of({bigint, text}), 15)},
                              .distinct = true,
                              .rows = frames[seed / 4]};
    given.plan.calls = {call};
    given.results.push_back(bigint);
    step own(seed % 2 == 0 ? 200 * kibibyte : gibibyte);
    const table all = in_order(read_all(*make_window(own.query, given.plan, given.results,
                                                     source_of(given.rows, given.types, seed))),
                               {{0}});
    table found;
    table expected;
    given.for_each_partition([&](std::span<const row> rows) {
      for (std::int64_t at = 0; at < std::ssize(rows); at += 1 + std::ssize(rows) / 200 * 7) {
        found.push_back(all[rows[at][0].exact]);
        expected.push_back({rows[at][0], result_of(call, given.plan.order, rows, at)});
      }
    });
    require_same(found, expected);
  }
}

TEST_CASE("A window's list takes memory for its text only, and fails if that has no room") {
  const std::vector types{bigint, text};
  const physical::window plan{.order = {{0}},
                              .calls = {{.function = string_agg,
                                         .arguments = {1},
                                         .parameter = value::of_bytes(""),
                                         .rows = {false, {}, {}}}},
                              .columns = {0}};
  table rows = numbered(100'000);
  for (row& each : rows) each.push_back(each[0].exact % 50'000 == 7 ? value::of_bytes("x") : value());
  step own(mebibyte);
  const auto run = [&] { return read_all(*make_window(own.query, plan, types, source_of(rows, types))); };
  CHECK(run().back()[1].bytes == "xx");
  CHECK(own.query.memory.peak() < mebibyte);
  for (row& each : rows) each[1] = value::of_bytes(std::string(40, 'x'));
  const auto fault = attempt([&] {
    const source_ptr window = make_window(own.query, plan, types, source_of(rows, types));
    window->open();
    window->next();
  });
  REQUIRE(fault);
  CHECK(fault->number == errc::out_of_memory);
}

TEST_CASE("A window that may drop the higher ranks keeps all the others") {
  for (std::uint64_t seed = 0; seed < 36; ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937_64(seed)};
    window_case given(random, 3000);
    given.add_call(random, random.one_of({row_number, rank, dense_rank}));
    step own(seed % 2 == 0 ? 200 * kibibyte : gibibyte);
    const auto lowest_ranks = [&, highest = random.one_of({1, 3, 200})](bool may_drop) {
      if (may_drop) given.plan.highest_rank = highest;
      table rows = read_all(
          *make_window(own.query, given.plan, given.results, source_of(given.rows, given.types, seed)));
      std::erase_if(rows, [&](const row& each) { return each[1].exact > highest; });
      return in_order(rows, {{0}});
    };
    const table expected = lowest_ranks(false);
    require_same(lowest_ranks(true), expected);
  }
}

TEST_CASE("A window's sum is refused only if a frame's total does not fit") {
  const int128 largest = values::powers_of_ten[38] - 1;
  const std::vector types{wide};
  const physical::window plan{.calls = {{.function = sum, .arguments = {0}}}};
  step own(gibibyte);
  const auto total_of = [&](std::initializer_list<int128> numbers) {
    table rows;
    for (const int128 each : numbers) rows.push_back({value::of_exact(each)});
    return read_all(*make_window(own.query, plan, types, source_of(rows, types)))[0][0].exact;
  };
  CHECK((total_of({largest, largest, largest, -largest, -largest}) == largest));
  CHECK_THROWS_WITH(total_of({largest, 1}), Catch::Contains("overflow"));
  CHECK_THROWS_WITH(total_of({largest, largest, largest}), Catch::Contains("overflow"));
}

TEST_CASE("The first rows of an endless input are numbered at once") {
  auto rows = std::make_unique<endless_source>();
  rows->given.reset(vectors::chunk_rows);
  const std::vector types{bigint};
  const physical::window numbering{.calls = {{.function = row_number}}};
  const physical::sort top{.limit = 2, .offset = 5000};
  step own(mebibyte);
  const source_ptr first =
      make_sort(own.query, top, {make_window(own.query, numbering, types, {std::move(rows)}), types});
  require_same(read_all(*first), {{value::of_exact(5001)}, {value::of_exact(5002)}});
}

TEST_CASE("Long values are sorted and windowed within the budget") {
  const std::vector types{bigint, text};
  table rows = numbered(200);
  for (row& each : rows)
    each.push_back(value::of_bytes(std::string(200'000, 'x') +
                                   std::to_string(1000 + static_cast<int>(each[0].exact) * 37 % 200)));
  const physical::window plan{.order = {{1}}, .calls = {{.function = lag, .arguments = {1}}}, .columns = {0}};
  step own(8 * mebibyte);
  const table found = read_all(*make_window(own.query, plan, types, source_of(rows, types)));
  table expected = in_order(rows, plan.order);
  for (std::size_t i = expected.size(); i-- > 0;) expected[i][1] = i > 0 ? expected[i - 1][1] : value();
  require_same(found, expected);
  CHECK(own.query.memory.peak() < 6 * mebibyte);
}

}  // namespace sixty::exec::ordered
