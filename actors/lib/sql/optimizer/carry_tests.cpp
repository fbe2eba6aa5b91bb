#include "actors/lib/sql/optimizer/carry_tests.hpp"

#include <algorithm>

#include "actors/lib/sql/optimizer/column_test.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

constexpr std::size_t most_facts = 50;

bool is_test(const scalar& condition) { return as_column_test(condition) || is_list_of_constants(condition); }
std::size_t position_of_term(const scalar& test) { return test.operands[0].is_constant() ? 1 : 0; }

bool has(const std::vector<const scalar*>& list, const scalar& sought) {
  return std::ranges::any_of(list, [&](const scalar* each) { return *each == sought; });
}

}  // namespace

bool known_facts::is_full() const { return equalities_.size() + tests_.size() >= most_facts; }

void known_facts::add(const scalar& condition, const column_set* visible) {
  const bool tests = is_test(condition);
  if (is_full() || (!tests && !is_equality(condition)) || is_volatile(condition)) return;
  if (visible == nullptr || uses_only(condition, *visible))
    (tests ? tests_ : equalities_).push_back(&condition);
}

void known_facts::add(const condition_list& conditions) {
  for (const auto& condition : conditions) add(condition, nullptr);
}

void known_facts::add(const condition_list& conditions, const relation& rows) {
  for (const auto& condition : conditions) add(condition, &rows.columns);
}

void known_facts::add(const relation& rows) { gather(rows, nullptr); }

// A column that a grouping hides may have the id of one elsewhere in the tree.
void known_facts::gather(const relation& rows, const column_set* visible) {
  if (is_full() || rows.inputs.empty() || rows.as<op::union_all>() != nullptr ||
      rows.as<op::shared>() != nullptr) {
    return;
  }
  if (const auto* aggregate = rows.as<op::aggregate>()) {
    column_set keys(aggregate->keys.begin(), aggregate->keys.end());
    std::erase_if(keys, [&](column_id id) { return visible != nullptr && !visible->contains(id); });
    if (!keys.empty()) gather(*rows.inputs[0], &keys);
    return;
  }
  if (const auto* filter = rows.as<op::filter>()) {
    for (const auto& condition : filter->conditions) add(condition, visible);
  }
  const auto* join = rows.as<op::join>();
  if (join != nullptr && join->kind == op::join_kind::full) return;
  if (join != nullptr && join->kind == op::join_kind::inner) {
    for (const auto& condition : join->conditions) add(condition, visible);
    gather(*rows.inputs[1], visible);
  }
  gather(*rows.inputs[0], visible);
}

std::vector<const scalar*> known_facts::equal_to(const scalar& term) const {
  std::vector<const scalar*> found{&term};
  std::vector<const scalar*> unused = equalities_;
  for (std::size_t next = 0; next < found.size(); ++next) {
    std::erase_if(unused, [&](const scalar* equal) {
      const auto side = std::ranges::find(equal->operands, *found[next]);
      if (side == equal->operands.end()) return false;
      const scalar& other = equal->operands[side == equal->operands.begin() ? 1 : 0];
      if (!has(found, other)) found.push_back(&other);
      return true;
    });
  }
  return found;
}

std::array<condition_list, 2> carry_tests(const op::join& join, const relation& left, const relation& right,
                                          const condition_list& later) {
  std::array<condition_list, 2> carried;
  if (join.kind == op::join_kind::full) return carried;
  // They hold for each pair of rows that matters to the result.
  known_facts facts;
  facts.add(join.conditions);
  facts.add(later, left);
  facts.add(right);
  facts.add(left);
  if (facts.tests().empty()) return carried;
  const bool drops_unmatched = is_one_of(join.kind, op::join_kind::inner, op::join_kind::semi);
  for (const auto& condition : join.conditions) {
    const auto sides = as_equality(condition, left, right);
    if (!sides || !is_harmless(condition)) continue;
    const auto terms = facts.equal_to(*(*sides)[0]);
    for (const scalar* test : facts.tests()) {
      if (!has(terms, test->operands[position_of_term(*test)])) continue;
      for (std::size_t side = drops_unmatched ? 0 : 1; side < 2; ++side) {
        scalar copy = *test;
        scalar& term = copy.operands[position_of_term(copy)];
        copy.size += (*sides)[side]->size - term.size;
        term = *(*sides)[side];
        if (!has(facts.tests(), copy)) carried[side].push_back(std::move(copy));
      }
    }
  }
  return carried;
}

}  // namespace sixty::sql::optimizer
