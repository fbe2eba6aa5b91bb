#include "actors/lib/exec/scan_tests.hpp"

#include <algorithm>

#include "actors/lib/exec/memory_gate.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

/// A key filter that passes more than this is tried only now and then.
constexpr double most_passing_share = 0.8;
constexpr std::size_t chunks_between_trials = 32;

void mark_columns(const scalar& expression, std::vector<bool>& is_read) {
  if (expression.is_column()) is_read[expression.column] = true;
  for (const auto& operand : expression.operands) mark_columns(operand, is_read);
}

bool works_on_text(const scalar& expression) {
  const bool is_work = expression.kind == scalar_kind::call && expression.called != operation::comparison_key;
  return std::ranges::any_of(expression.operands, [&](const scalar& operand) {
    return (is_work && operand.type.held_as() == layout::bytes) || works_on_text(operand);
  });
}

}  // namespace

scan_tests::scan_tests(const worker& self, const physical::scan& plan, std::size_t width)
    : worker_(self), plan_(plan), is_read_(width) {
  for (const auto& link : plan.key_filters) {
    key_tests_.push_back({link});
    is_read_[link.column] = true;
  }
  for (const auto& condition : plan.conditions) {
    mark_columns(condition, is_read_);
    const bool is_costly =
        (!key_tests_.empty() && works_on_text(condition)) || functions::can_fail(condition);
    (is_costly ? costly_conditions_ : cheap_conditions_).push_back(condition);
  }
  if (!cheap_conditions_.empty()) cheap_.emplace(cheap_conditions_, make_memory_gate(self.query.memory));
  if (!costly_conditions_.empty()) costly_.emplace(costly_conditions_, make_memory_gate(self.query.memory));
}

bool scan_tests::may_pass(std::span<const std::optional<vectors::value_range>> ranges) const {
  for (const auto& [number, column] : plan_.key_filters) {
    const auto& filter = worker_.filters[number];
    if (!filter || !ranges[column]) continue;
    const auto [least, greatest] = filter->range();
    if (std::max(least, ranges[column]->least) > std::min(greatest, ranges[column]->greatest)) return false;
  }
  return std::ranges::all_of(plan_.conditions,
                             [&](const scalar& each) { return functions::may_hold(each, ranges); });
}

vectors::chunk& scan_tests::survivors(vectors::chunk& rows) {
  if (passed_.size() == all_rows_) return rows;
  survivors_.select(rows, passed_);
  return survivors_;
}

void scan_tests::narrow(vectors::row_list passed) {
  if (passed.size() == passed_.size()) return;
  // Each row is written no later than where it was read, so one buffer does.
  auto* rows = vectors::array_in<std::uint32_t>(passed_rows_, all_rows_);
  if (passed_.size() == all_rows_) {
    std::ranges::copy(passed, rows);
  } else {
    for (std::size_t i = 0; i < passed.size(); ++i) rows[i] = passed_[passed[i]];
  }
  passed_ = {rows, passed.size()};
}

void scan_tests::test_keys(vectors::chunk& rows, key_test& test) {
  const auto& filter = worker_.filters[test.link.filter];
  const bool is_trial = chunks_seen_ % chunks_between_trials == 0;
  if (!filter || passed_.empty() || (test.passing_share > most_passing_share && !is_trial)) return;
  const std::size_t tested = passed_.size();
  narrow(filter->select(survivors(rows).flat(test.link.column), tested,
                        vectors::array_in<std::uint32_t>(found_, tested)));
  test.passing_share +=
      (static_cast<double>(passed_.size()) / static_cast<double>(tested) - test.passing_share) / 2;
}

void scan_tests::drop_deleted(const std::uint8_t* is_live) {
  auto* rows = vectors::array_in<std::uint32_t>(passed_rows_, all_rows_);
  if (passed_.size() == all_rows_) {
    passed_ = vectors::rows_where(is_live, all_rows_, rows);
    return;
  }
  std::size_t count = 0;
  for (const std::uint32_t row : passed_) {
    rows[count] = row;
    count += is_live[row];
  }
  passed_ = {rows, count};
}

/// Deleted rows are few, so the tests that cannot fail take whole columns, with those rows still in them.
vectors::row_list scan_tests::select(vectors::chunk& rows, const std::uint8_t* is_live) {
  all_rows_ = rows.rows();
  passed_ = vectors::first_rows(all_rows_);
  if (cheap_) narrow(cheap_->select(rows));
  if (++chunks_seen_ % 4 == 0) std::ranges::sort(key_tests_, {}, &key_test::passing_share);
  for (auto& test : key_tests_) test_keys(rows, test);
  if (is_live != nullptr) drop_deleted(is_live);
  if (costly_ && !passed_.empty()) narrow(costly_->select(survivors(rows)));
  return passed_;
}

}  // namespace sixty::exec
