#include <algorithm>
#include <cmath>

#include "actors/lib/sql/optimizer/column_test.hpp"
#include "actors/lib/sql/optimizer/estimates.hpp"
#include "actors/lib/sql/optimizer/simplify_conditions.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/one_of.hpp"

// The share of rows that pass a condition.
namespace sixty::sql::optimizer {
namespace {

using column_facts = estimates::column_facts;

constexpr double unknown_share = 0.3;
/// A range past the bounds is never taken to be empty, since a plan for no rows can be ruinous for a few.
constexpr double least_share = 0.001;
/// For one value of an expression, whose values may be far fewer than those of its columns.
constexpr double least_uncounted_share = 0.01;

double magnitude(const value& number) { return static_cast<double>(number.exact) + number.real; }

// In these two, the rows that came after a histogram was made, and the values that it has not seen, are
// estimated as if there were none. So an old histogram never hides new rows.
std::optional<double> histogram_share(const column_facts& facts, const scalar& compared) {
  const std::uint64_t wanted = values::hash_value(compared.constant, compared.type);
  for (const auto& step : facts.histogram->steps) {
    if (values::hash_value(step.key_as(facts.type.held_as()), facts.type) != wanted) continue;
    const double newer = std::max(facts.rows - static_cast<double>(facts.histogram->rows), 0.0);
    return (static_cast<double>(step.equal_rows) + newer / facts.distinct) / facts.rows;
  }
  return std::nullopt;
}

double share_below(const column_facts& facts, double least, double greatest, double limit,
                   bool counts_equal) {
  const auto share_of = [&](double from, double to) {
    return to > from ? std::clamp((limit - from) / (to - from), 0.0, 1.0) : 0.5;
  };
  // Each value stands for the stretch up to the next.
  const double gap = greatest > least ? (greatest - least) / std::max(facts.distinct - 1, 1.0) : 1;
  const double even = counts_equal ? share_of(least - gap, greatest) : share_of(least, greatest + gap);
  if (facts.histogram == nullptr) return even;
  double rows = std::max(facts.rows - static_cast<double>(facts.histogram->rows), 0.0) * even;
  double previous = least;
  for (const auto& step : facts.histogram->steps) {
    if (step.is_null) continue;
    const double key = magnitude(step.key_as(facts.type.held_as()));
    rows += static_cast<double>(step.range_rows) * share_of(std::exchange(previous, key), key);
    if (key < limit || (key == limit && counts_equal)) rows += static_cast<double>(step.equal_rows);
    if (key >= limit) return rows / facts.rows;
  }
  return even;
}

bool wants_below(comparator by) { return is_one_of(by, comparator::less, comparator::less_or_equal); }

class share_guesser {
 public:
  share_guesser(const estimates& guess, const profile& among) : guess_(guess), among_(among) {}

  double of_all(std::span<const scalar> conditions) const {
    double share = 1;
    // The two ends of a range are not independent: each cuts off rows that the other keeps.
    std::map<const column_facts*, std::array<double, 2>> ranges;
    for (const auto& condition : conditions) {
      const auto test = as_column_test(condition);
      const auto kept = test ? range_share(*test) : std::nullopt;
      if (!kept) {
        share *= of(condition);
        continue;
      }
      auto& ends = ranges.try_emplace(guess_.facts_of(*test->tested), std::array{1.0, 1.0}).first->second;
      double& end = ends[wants_below(test->by) ? 0 : 1];
      end = std::min(end, *kept);
    }
    for (const auto& [facts, kept] : ranges) {
      share *=
          std::max({kept[0] + kept[1] - 1, std::min(1 / facts->distinct, kept[0] * kept[1]), least_share});
    }
    return std::clamp(share, 0.0, 1.0);
  }

 private:
  double of(const scalar& condition) const {
    if (const auto sample = guess_.sample_of(condition); !sample.empty()) {
      const auto passed = std::ranges::count_if(sample, [](const value& each) { return each.exact != 0; });
      return std::max(static_cast<double>(passed), 0.5) / static_cast<double>(sample.size());
    }
    const auto operands = std::span(condition.operands);
    double share = 0;
    switch (condition.kind) {
      case scalar_kind::constant: return never_holds(condition) ? 0 : 1;
      case scalar_kind::same:
      case scalar_kind::comparison: return of_comparison(condition);
      case scalar_kind::negation: return std::max(1 - of_all(operands), least_share);
      case scalar_kind::is_null: {
        const column_facts* facts = guess_.facts_of(operands[0]);
        return facts != nullptr ? std::max(facts->null_share, least_share) : unknown_share;
      }
      case scalar_kind::in_list:
        return std::min(static_cast<double>(operands.size() - 1) * of_one_value(operands[0]), 1.0);
      // Its earlier branches are taken to be the exceptions.
      case scalar_kind::choice:
        return operands.back().is_constant() ? unknown_share : of_all(operands.last(1));
      case scalar_kind::conjunction: return of_all(operands);
      case scalar_kind::disjunction:
        for (const auto& operand : operands) share += (1 - share) * of_all({&operand, 1});
        return share;
      default: return condition.is_call(operation::like) ? of_like(condition) : unknown_share;
    }
  }

  double of_one_value(const scalar& tested) const {
    const column_profile column = guess_.profile_of(tested, among_);
    const column_facts* facts = guess_.facts_of(tested);
    const double share = (facts != nullptr ? 1 - facts->null_share : 1) / column.domain;
    return column.is_counted ? share : std::max(share, least_uncounted_share);
  }

  double of_comparison(const scalar& comparison) const {
    const bool is_unequal = comparison.compared_by == comparator::not_equal;
    if (!is_equality(comparison) && !is_unequal) return unknown_share;
    const auto test = as_column_test(comparison);
    double equal = of_one_value(test ? *test->tested : comparison.operands[0]);
    if (!test) equal = std::min(equal, of_one_value(comparison.operands[1]));
    const column_facts* facts = test ? guess_.facts_of(*test->tested) : nullptr;
    if (facts != nullptr && facts->histogram != nullptr) {
      equal = histogram_share(*facts, test->original_constant()).value_or(equal);
    }
    return is_unequal ? std::max(1 - equal, 0.1) : equal;
  }

  /// Each character that is not a wildcard makes a match less likely.
  double of_like(const scalar& like) const {
    if (!like.operands[1].is_constant()) return unknown_share;
    const std::string& pattern = like.operands[1].constant.bytes;
    const double one_value = of_one_value(like.operands[0]);
    if (pattern.find_first_of("%_[") == std::string::npos) return one_value;
    const auto letters = std::ranges::count_if(pattern, [](char each) { return each != '%' && each != '_'; });
    return std::max({std::pow(0.6, letters), one_value, 0.02});
  }

  /// Nothing unless it is one end of a range of a stored column that has bounds.
  std::optional<double> range_share(const column_test& test) const {
    const column_facts* stored = guess_.facts_of(*test.tested);
    if (stored == nullptr || !stored->bounds ||
        is_one_of(test.by, comparator::equal, comparator::not_equal)) {
      return std::nullopt;
    }
    const auto as_tested = [&](const value& bound) {
      if (test.tested->is_column()) return magnitude(bound);
      const auto constant = [&](const scalar& column) { return make_constant(bound, column.type); };
      return magnitude(folded(with_columns_replaced(*test.tested, constant)).constant);
    };
    column_facts facts = *stored;
    if (!test.tested->is_column()) facts.histogram = nullptr;
    const bool counts_equal = is_one_of(test.by, comparator::less_or_equal, comparator::greater);
    const double below = share_below(facts, as_tested(facts.bounds->first), as_tested(facts.bounds->second),
                                     magnitude(test.constant->constant), counts_equal);
    return std::clamp(wants_below(test.by) ? below : 1 - below, least_share, 1.0);
  }

  const estimates& guess_;
  const profile& among_;
};

}  // namespace

double estimates::selectivity(std::span<const scalar> conditions, const profile& among) const {
  return share_guesser(*this, among).of_all(conditions);
}

}  // namespace sixty::sql::optimizer
