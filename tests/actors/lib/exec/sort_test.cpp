#include "tests/actors/lib/exec/ordered_rows.hpp"

namespace sixty::exec::ordered {

TEST_CASE("A sort gives what a stable sort by comparison does, in memory and on disk") {
  std::uint64_t spilled = 0;
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937_64(seed)};
    const keyed_rows given(random, seed % 40 == 0 ? 70000 : random.one_of({0, 1, 30, 700, 700, 6000}),
                           random.below(4));
    physical::sort plan{given.order};
    if (seed % 2 == 1) plan.limit = random.one_of<std::int64_t>({0, 1, 10, 10, 1500, INT64_MAX});
    plan.offset = random.one_of({0, 0, 3, 2100});
    table expected = in_order(given.rows, given.order);
    expected.erase(expected.begin(), expected.begin() + std::min(plan.offset, std::ssize(expected)));
    if (plan.limit && *plan.limit < std::ssize(expected)) expected.resize(*plan.limit);

    step own(seed % 3 == 1 ? 200 * kibibyte : gibibyte);
    const source_ptr sorted = make_sort(own.query, plan, source_of(given.rows, given.types, seed));
    require_same(read_all(*sorted), expected);
    if (given.rows.size() < 1000) require_same(read_all(*sorted), expected);
    spilled += own.query.spill.bytes_written();
    CHECK(own.disk.used == 0);
  }
  CHECK(spilled > 0);
}

TEST_CASE("A merge gives its runs' rows in order") {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    CAPTURE(seed);
    dice random{std::mt19937_64(seed)};
    const keyed_rows given(random, random.one_of({5, 5000}), 2);
    std::vector<source_ptr> runs;
    for (auto begin = given.rows.begin(); begin != given.rows.end();) {
      const auto end =
          std::min(given.rows.end() - begin, random.one_of<std::ptrdiff_t>({0, 2, 300, 2500})) + begin;
      runs.push_back(source_of(in_order({begin, end}, given.order), given.types, seed).rows);
      begin = end;
    }
    step own(gibibyte);
    require_same(read_all(*make_merge(own.query, given.order, given.types, std::move(runs))),
                 in_order(given.rows, given.order));
  }
}

}  // namespace sixty::exec::ordered
