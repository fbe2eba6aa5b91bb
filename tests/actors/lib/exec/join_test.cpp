// Compares joins with a naive model.
#include <map>
#include <set>

#include "actors/lib/exec/join.hpp"
#include "tests/actors/lib/exec/drawn_rows.hpp"

namespace sixty::exec::drawn {
namespace {

using physical::lone_rows;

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

}  // namespace

TEST_CASE("Joins of every kind agree with a model, in memory and spilled", "[exec]") { check_joins(0, 100); }

TEST_CASE("Joins agree with their model on many more seeds", "[.]") { check_joins(100, 1200); }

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

}  // namespace sixty::exec::drawn
