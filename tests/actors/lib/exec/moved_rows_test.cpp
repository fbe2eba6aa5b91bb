#include "actors/lib/exec/moved_rows.hpp"

#include <catch2/catch.hpp>

using namespace sixty;

namespace {

struct node_with_moves {
  static constexpr std::uint64_t memory = 100'000;
  static constexpr std::uint64_t batch_memory = 8'000;
  static constexpr std::uint64_t job_memory = 10'000;

  node_with_moves() {
    auto builders = builders_for(std::vector{sql_type::of(type_id::bigint)});
    for (int i = 0; i < 1000; ++i) builders[0].append(value::of_exact(i));
    rows = finish_batch(std::move(builders));
  }

  auto add(const flow_id& flow) {
    REQUIRE(budget.try_take(batch_memory));
    return moved.add(flow, 1, rows, batch_memory, job_memory);
  }

  storage::spill_space disk{fs::temp_directory_path(), gibibyte};
  os::memory_budget budget{memory};
  exec::moved_rows moved{budget, disk};
  batch rows;
};

}  // namespace

TEST_CASE_METHOD(node_with_moves, "A job's moves keep in memory only its own share") {
  CHECK_FALSE(add({1, 0}));
  const auto spill = add({1, 1});
  REQUIRE(spill);
  CHECK_FALSE(add({2, 0}));
  spill->write();
  moved.finish(*spill);
  moved.release({1, 0});
  CHECK_FALSE(add({1, 1}));

  const auto read = moved.read({1, 1});
  CHECK(read->rows() == 2000);
  CHECK(read->read(0).columns[0].values == rows.columns[0].values);
  CHECK(budget.try_take(memory - 2 * batch_memory));
  CHECK_FALSE(budget.try_take(1));
}

TEST_CASE_METHOD(node_with_moves, "Moved rows that arrive after their statement has failed are not kept") {
  add({1, 0});
  moved.release({1, std::nullopt, 2});
  add({1, 1});
  CHECK(moved.read({1, 1})->rows() == 0);
  add({1, 2});
  CHECK(moved.read({1, 2})->rows() == 1000);
  add({2, 0});
  moved.release_before(2);
  CHECK(budget.try_take(memory - batch_memory));
  CHECK_FALSE(budget.try_take(1));
}
