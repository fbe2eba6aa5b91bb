#include "actors/control/planner/pruning.hpp"

#include <algorithm>

#include "actors/control/planner/column_test.hpp"
#include "actors/control/planner/placement.hpp"
#include "messages/values/hash.hpp"

namespace sixty {
namespace {

bool may_pass(const column_statistics& stored, const column_test& test) {
  if (stored.least.empty() || test.constant->constant.null) return false;
  const auto compared = [&](const std::vector<std::uint8_t>& bytes) -> std::partial_ordering {
    value bound;
    load_value(test.tested->type.held_as(), bytes.data(), 0, bound);
    return test.tested->type.is_float() ? bound.real <=> test.constant->constant.real
                                        : bound.exact <=> test.constant->constant.exact;
  };
  const auto least = compared(stored.least);
  const auto greatest = compared(stored.greatest);
  switch (test.by) {
    case comparator::equal: return std::is_lteq(least) && std::is_gteq(greatest);
    case comparator::not_equal: return std::is_neq(least) || std::is_neq(greatest);
    case comparator::less: return std::is_lt(least);
    case comparator::less_or_equal: return std::is_lteq(least);
    case comparator::greater: return std::is_gt(greatest);
    default: return std::is_gteq(greatest);
  }
}

std::optional<std::uint32_t> fixed_distribution(const op::scan& scan, const std::vector<column_test>& tests,
                                                std::uint32_t distributions) {
  const table_definition& table = scan.table->definition;
  std::optional<std::uint64_t> hash;
  for (const std::int32_t key : table.hash_columns) {
    const auto test = std::ranges::find_if(tests, [&](const column_test& each) {
      return each.by == comparator::equal &&
             hashed_column(*each.tested) == scan.columns[table.position_of(key)];
    });
    if (test == tests.end()) return std::nullopt;
    const scalar& compared = test->original_constant();
    if (test->tested->is_call(operation::comparison_key) && &compared == test->constant) return std::nullopt;
    const std::uint64_t next = hash_value(compared.constant, compared.type);
    hash = hash ? combine_hashes(*hash, next) : next;
  }
  return hash ? std::optional(distribution_of(*hash, distributions)) : std::nullopt;
}

}  // namespace

segment_list segments_to_read(const op::scan& scan, const std::vector<scalar>& conditions,
                              std::uint32_t distributions) {
  std::vector<column_test> tests;
  for (const auto& condition : conditions) {
    if (const auto test = as_column_test(condition)) tests.push_back(*test);
  }
  segment_list segments = scan.table->segments;
  if (const auto only = fixed_distribution(scan, tests, distributions)) {
    std::erase_if(segments, [&](const auto& each) { return each->file.distribution != *only; });
  }
  for (const auto& test : tests) {
    const std::size_t position = std::ranges::find(scan.columns, test.tested->column) - scan.columns.begin();
    if (!test.tested->is_column() || position == scan.columns.size()) continue;
    std::erase_if(segments, [&](const auto& each) { return !may_pass(each->columns.at(position), test); });
  }
  return segments;
}

}  // namespace sixty
