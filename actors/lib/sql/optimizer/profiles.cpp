#include <algorithm>
#include <cmath>

#include "actors/lib/sql/ir/placement.hpp"
#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/estimates.hpp"
#include "messages/base/one_of.hpp"

// The rows and the distinct values of each kind of node, from those of its inputs.
namespace sixty::sql::optimizer {
namespace {

constexpr double most_rows = 1e18;

/// Of `values` spread evenly over `rows`, those that a random share of the rows has.
double values_in_share(double values, double rows, double share) {
  return std::max(-values * std::expm1(std::max(rows / values, 1.0) * std::log1p(-share)), 1.0);
}

void keep_share(profile& rows, double share) {
  if (share < 0.999) {
    for (auto& [id, column] : rows.columns) {
      column.distinct = values_in_share(column.distinct, rows.rows, share);
      column.rows_left = values_in_share(column.rows_left, rows.rows, share);
    }
  }
  rows.rows = std::max(rows.rows * share, 1.0);
}

void narrow(profile& rows, column_id id, double domain) {
  const auto found = rows.columns.find(id);
  if (found == rows.columns.end()) return;
  found->second.domain = std::clamp(domain, 1.0, found->second.domain);
  found->second.distinct = std::min(found->second.distinct, found->second.domain);
}

/// The side with fewer values is taken to have none that the other lacks. A filter on that other side is
/// taken to aim at the stretch that those values cover, as one on a calendar's year does, unless it leaves
/// too many for that.
double values_of(const key_profiles& key) {
  const std::size_t fewer = key[0].domain <= key[1].domain ? 0 : 1;
  const column_profile& narrower = key[fewer];
  const column_profile& wider = key[1 - fewer];
  const double stretch =
      std::clamp(narrower.domain * narrower.spacing / wider.spacing, narrower.domain, wider.domain);
  return wider.distinct > 1.5 * stretch ? wider.domain : std::max(stretch, wider.distinct);
}

bool have_same_sources(const key_profiles& first, const key_profiles& second) {
  return first[0].source == second[0].source && first[1].source == second[1].source;
}

class profiler {
 public:
  profiler(const estimates& guess, const column_types& types, const relation& node)
      : guess_(guess), types_(types), node_(node) {}

  profile operator()(const auto& /*other*/) const { return node_.inputs.empty() ? profile() : input(0); }

  profile operator()(const op::scan& scan) const {
    profile rows{std::max(static_cast<double>(scan.table->rows), 1.0)};
    for (const column_id id : scan.columns) {
      if (const auto* facts = guess_.facts_of(types_.reference(id))) {
        column_profile& column =
            rows.columns[id] = {facts->distinct, facts->distinct, &node_, rows.rows, rows.rows, true};
        if (!facts->bounds || !facts->type.is_whole()) continue;
        column.spacing = std::max(
            static_cast<double>(facts->bounds->second.exact - facts->bounds->first.exact) / facts->distinct,
            1.0);
      }
    }
    return rows;
  }

  profile operator()(const op::values& constants) const {
    return {std::max(static_cast<double>(constants.rows.rows), 1.0)};
  }

  profile operator()(const op::filter& filter) const {
    profile rows = input(0);
    keep_share(rows, guess_.selectivity(filter.conditions, input(0)));
    std::map<column_id, condition_list> by_column;
    for (const auto& condition : filter.conditions) {
      const column_set used = columns_of(condition);
      if (used.size() == 1) by_column[*used.begin()].push_back(condition);
    }
    for (const auto& [id, conditions] : by_column) {
      narrow(rows, id, input(0).of(id).domain * guess_.selectivity(conditions, input(0)));
    }
    return rows;
  }

  profile operator()(const op::compute& compute) const {
    profile rows = input(0);
    for (const auto& [id, expression] : compute.columns)
      rows.columns[id] = guess_.profile_of(expression, input(0));
    return rows;
  }

  profile operator()(const op::expand& /*expand*/) const {
    constexpr double rows_from_each = 4;
    return {input(0).rows * rows_from_each, input(0).columns};
  }

  profile operator()(const op::top& top) const {
    profile rows = input(0);
    if (top.limit) keep_share(rows, std::min(static_cast<double>(*top.limit) / rows.rows, 1.0));
    return rows;
  }

  profile operator()(const op::window& window) const {
    profile rows = input(0);
    const double partitions = rows.groups(window.partition);
    for (const auto& call : window.calls) {
      if (is_one_of(call.function, aggregate_function::row_number, aggregate_function::rank,
                    aggregate_function::dense_rank)) {
        rows.columns[call.result] = {rows.rows / partitions, rows.rows / partitions, &node_, rows.rows,
                                     rows.rows};
      }
    }
    return rows;
  }

  profile operator()(const op::aggregate& aggregate) const {
    profile rows{input(0).groups(aggregate.keys)};
    const auto add = [&](column_id id, column_profile column) {
      column.distinct = std::min(column.distinct, rows.rows);
      column.rows_left = std::min(column.rows_left, rows.rows);
      rows.columns[id] = column;
    };
    for (const column_id key : aggregate.keys) add(key, input(0).of(key));
    for (const auto& call : aggregate.calls) {
      using enum aggregate_function;
      double values = rows.rows;
      if (is_one_of(call.function, min, max)) values = input(0).of(call.arguments[0]).distinct;
      if (is_one_of(call.function, count, count_rows)) values = 3 * input(0).rows / rows.rows;
      values = std::min(values, rows.rows);
      add(call.result, {values, values, &node_, rows.rows, rows.rows});
    }
    return rows;
  }

  /// The branches are taken to draw on the same values, unless they are constants.
  profile operator()(const op::union_all& all) const {
    constexpr double rounds = 10;
    profile rows{0};
    for (std::size_t i = 0; i < node_.inputs.size(); ++i) rows.rows += input(i).rows;
    if (all.is_recursive) return {std::min(rows.rows * rounds, most_rows)};
    for (std::size_t c = 0; c < all.columns.size(); ++c) {
      column_profile merged{0, 1, &node_, rows.rows, rows.rows};
      double constants = 0;
      for (std::size_t i = 0; i < node_.inputs.size(); ++i) {
        const column_profile own = input(i).of(all.sources[i][c]);
        if (own.domain <= 1) ++constants;
        if (own.domain >= merged.domain) {
          merged.is_counted = own.is_counted;
          merged.spacing = own.spacing;
        }
        merged.domain = std::max(merged.domain, own.domain);
        merged.distinct += own.distinct;
      }
      merged.domain = std::max(merged.domain, constants);
      merged.distinct = std::min(merged.distinct, merged.domain);
      rows.columns[all.columns[c]] = merged;
    }
    return rows;
  }

  profile operator()(const op::shared& shared) const {
    profile rows{input(0).rows};
    for (std::size_t i = 0; i < shared.columns.size(); ++i) {
      column_profile& column = rows.columns[shared.columns[i]] = input(0).of(shared.sources[i]);
      column.source = &node_;
      column.source_rows = column.rows_left = rows.rows;
    }
    return rows;
  }

  profile operator()(const op::join& join) const {
    using enum op::join_kind;
    const matches found = matches_of(join);
    profile rows = input(0);
    if (join.kind == mark) rows.columns[join.mark] = {2, 2};
    if (join.kind == anti) keep_share(rows, std::max(1 - found.shares[0], 0.1));
    if (is_one_of(join.kind, inner, semi)) keep_share(rows, found.shares[0]);
    if (!is_one_of(join.kind, semi, anti, mark)) {
      profile right = input(1);
      if (join.kind != full) keep_share(right, found.shares[1]);
      rows.columns.merge(right.columns);
      rows.rows = join.kind == single ? input(0).rows : found.pairs;
      if (is_one_of(join.kind, left, full)) rows.rows += input(0).rows * (1 - found.shares[0]);
      if (join.kind == full) rows.rows += input(1).rows * (1 - found.shares[1]);
      rows.rows = std::clamp(rows.rows, 1.0, most_rows);
    }
    for (std::size_t i = 0; i < found.keys.size() && is_one_of(join.kind, inner, semi); ++i) {
      const auto& [first, second] = found.keys[i];
      for (const scalar* side : found.sides[i]) {
        const auto column = rows.columns.find(hashed_column(*side).value_or(-1));
        if (column == rows.columns.end()) continue;
        column->second.distinct = std::min({column->second.distinct, first.distinct, second.distinct});
        narrow(rows, column->first,
               std::min(first.domain, join.kind == semi ? second.distinct : second.domain));
      }
    }
    return rows;
  }

 private:
  struct matches {
    std::vector<equality> sides;
    std::vector<key_profiles> keys;
    double pairs = 0;
    /// Of each input's rows, those that have a partner.
    std::array<double, 2> shares{};
  };

  matches matches_of(const op::join& join) const {
    matches found;
    condition_list others;
    for (const auto& condition : join.conditions) {
      const auto sides = as_equality(condition, *node_.inputs[0], *node_.inputs[1]);
      if (!sides) {
        others.push_back(condition);
        continue;
      }
      found.sides.push_back(*sides);
      found.keys.push_back(
          {guess_.profile_of(*(*sides)[0], input(0)), guess_.profile_of(*(*sides)[1], input(1))});
    }
    const double values = key_values(found.keys);
    double passing = 1;
    if (!others.empty()) {
      profile both{std::max(input(0).rows, input(1).rows), input(0).columns};
      both.columns.insert(input(1).columns.begin(), input(1).columns.end());
      passing = guess_.selectivity(others, both);
    }
    found.pairs = input(0).rows * input(1).rows / values * passing;
    for (const std::size_t side : {0, 1}) {
      const double other_rows = input(1 - side).rows;
      double offered = 1;
      for (const auto& key : found.keys) offered = std::min(offered * key[1 - side].distinct, other_rows);
      offered = std::min(offered, values);
      found.shares[side] = offered / values * (1 - std::pow(1 - passing, other_rows / offered));
    }
    return found;
  }

  const profile& input(std::size_t index) const { return guess_.profile_of(node_.inputs[index]); }

  const estimates& guess_;
  const column_types& types_;
  const relation& node_;
};

/// The most values that it can have, whatever its columns are.
double most_values_of(const scalar& expression) {
  constexpr double values_of_a_character = 6;
  constexpr std::array cuts{"SUBSTRING", "LEFT", "RIGHT"};
  if (expression.type.id == type_id::bit) return 2;
  if (expression.kind != scalar_kind::call || expression.operands.empty()) return most_rows;
  const scalar& last = expression.operands.back();
  const double count = std::abs(static_cast<double>(last.constant.exact));
  if (!last.is_constant() || !last.type.is_integer()) return most_rows;
  if (expression.called == operation::modulo && expression.type.is_integer()) return count;
  return std::ranges::count(cuts, expression.function) > 0 ? std::pow(values_of_a_character, count)
                                                           : most_rows;
}

}  // namespace

column_profile profile::of(column_id id) const {
  const auto found = columns.find(id);
  return found != columns.end() ? found->second : column_profile{rows, rows, nullptr, rows, rows};
}

double profile::groups(const column_list& keys) const {
  struct combinations {
    double count = 1;
    double most = 1;
  };
  std::map<const relation*, combinations> by_source;
  for (const column_id key : keys) {
    const column_profile column = of(key);
    combinations& own = by_source[column.source];
    own.count = std::min(own.count * column.distinct, rows);
    own.most = std::max({own.most, column.distinct, column.source != nullptr ? column.rows_left : rows});
  }
  double count = 1;
  for (const auto& [source, own] : by_source) count = std::min(count * std::min(own.count, own.most), rows);
  return count;
}

// A key of several columns has no more values than the table that it refers to has rows. That is the smaller
// one, as with a table of parts' suppliers, unless it lacks some of the other's values, as one of returns
// does.
double key_values(std::span<const key_profiles> keys) {
  double values = 1;
  for (auto first = keys.begin(); first != keys.end(); ++first) {
    const auto is_alike = [&](const key_profiles& other) { return have_same_sources(*first, other); };
    if (std::any_of(keys.begin(), first, is_alike)) continue;
    const std::size_t smaller = (*first)[0].source_rows < (*first)[1].source_rows ? 0 : 1;
    std::size_t referred = smaller;
    double product = 1;
    double widest = 1;
    for (const auto& key : std::span(first, keys.end())) {
      if (!is_alike(key)) continue;
      product *= values_of(key);
      widest = std::max(widest, values_of(key));
      if (key[smaller].domain < 0.85 * key[1 - smaller].domain) referred = 1 - smaller;
    }
    values =
        std::min(values * std::max(widest, std::min(product, (*first)[referred].source_rows)), most_rows);
  }
  return values;
}

const profile& estimates::profile_of(const relation_ptr& rows) const {
  if (const auto known = profiles_.find(rows); known != profiles_.end()) return known->second;
  return profiles_.emplace(rows, std::visit(profiler(*this, types_, *rows), rows->node)).first->second;
}

column_profile estimates::profile_of(const scalar& expression, const profile& among) const {
  if (const auto id = hashed_column(expression)) return among.of(*id);
  if (expression.is_constant()) return {};
  if (expression.is_call(operation::new_guid))
    return {among.rows, among.rows, nullptr, among.rows, among.rows};
  const bool picks_one = is_one_of(expression.kind, scalar_kind::choice, scalar_kind::coalesce);
  column_profile made;
  std::array counts{picks_one ? 0.0 : 1.0, picks_one ? 0.0 : 1.0};
  for (std::size_t i = 0; i < expression.operands.size(); ++i) {
    if (expression.kind == scalar_kind::choice && i % 2 == 0 && i + 1 < expression.operands.size()) continue;
    const column_profile part = profile_of(expression.operands[i], among);
    if (part.domain > made.domain) made = part;
    counts = picks_one ? std::array{counts[0] + part.distinct, counts[1] + part.domain}
                       : std::array{counts[0] * part.distinct, counts[1] * part.domain};
  }
  double most = std::min(most_values_of(expression), std::max(made.domain, among.rows));
  if (const auto sample =
          expression.is_call(operation::builtin) ? sample_of(expression) : std::vector<value>();
      !sample.empty()) {
    double seen = 0;
    for (auto each = sample.begin(); each != sample.end(); ++each)
      seen += std::find(sample.begin(), each, *each) == each ? 1 : 0;
    if (seen < 0.9 * static_cast<double>(sample.size())) most = seen;
  }
  made.domain = std::max(std::min(counts[1], most), 1.0);
  made.distinct = std::max(std::min({counts[0], made.domain, among.rows}), 1.0);
  made.is_counted = made.is_counted && is_one_of(expression.called, operation::add, operation::subtract);
  return made;
}

}  // namespace sixty::sql::optimizer
