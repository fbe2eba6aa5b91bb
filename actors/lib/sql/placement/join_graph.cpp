#include "actors/lib/sql/placement/join_graph.hpp"

#include <algorithm>

#include "actors/lib/sql/placement/likely_placement.hpp"

namespace sixty::sql::placer {
namespace {

using optimizer::condition_list;

constexpr double most_rows = 1e18;

std::size_t first_of(const input_set& inputs) {
  std::size_t position = 0;
  while (!inputs[position]) ++position;
  return position;
}

scalar make_equal(const scalar& first, const scalar& second) {
  return make_condition(scalar_kind::comparison, {first, second});
}

/// Sets of columns that hash alike, each named by one of them.
class key_names {
 public:
  column_id of(column_id id) const {
    for (auto next = parents_.find(id); next != parents_.end(); next = parents_.find(id)) id = next->second;
    return id;
  }
  void unite(column_id first, column_id second) {
    if (first != no_key && second != no_key && of(first) != of(second)) parents_[of(second)] = of(first);
  }

 private:
  std::map<column_id, column_id> parents_;
};

}  // namespace

join_graph::join_graph(const planning& context, join_region region, const relation_ptr& whole)
    : context_(context), region_(std::move(region)) {
  const optimizer::profile& all = context.guess.profile_of(whole);
  const auto is_one_free_input = [&](const input_set& inputs) {
    return inputs.count() == 1 && !region_.inputs[first_of(inputs)].attached_by;
  };
  for (auto& condition : region_.conditions) {
    const scalar& test = condition.test;
    if (is_one_free_input(condition.inputs)) {
      relation_ptr& rows = region_.inputs[first_of(condition.inputs)].rows;
      rows = with_filter(rows, {test});
      continue;
    }
    const bool is_equality = optimizer::is_equality(test);
    if (is_equality && test.kind == scalar_kind::comparison && optimizer::is_harmless(test) &&
        std::ranges::all_of(test.operands,
                            [&](const scalar& side) { return is_one_free_input(region_.inputs_of(side)); })) {
      add_equality(test, all);
      continue;
    }
    tie made{std::move(condition)};
    made.share = context.guess.selectivity({&made.condition.test, 1}, all);
    for (std::size_t i = 0; i < 2 && is_equality; ++i)
      made.sides.push_back(term_of(made.condition.test.operands[i], all));
    ties_.push_back(std::move(made));
  }
  equate_within_inputs();
  add_scans();
  name_keys();
  find_neighbours();
}

join_graph::term join_graph::term_of(const scalar& expression, const optimizer::profile& otherwise) const {
  const input_set inputs = region_.inputs_of(expression);
  const optimizer::profile& among =
      inputs.count() == 1 ? context_.guess.profile_of(region_.inputs[first_of(inputs)].rows) : otherwise;
  const optimizer::column_profile values = context_.guess.profile_of(expression, among);
  return {expression, inputs, values, hashed_column(expression).value_or(no_key), among.rows};
}

void join_graph::add_equality(const scalar& condition, const optimizer::profile& whole) {
  equal_terms merged;
  for (const auto& side : condition.operands) {
    term added = term_of(side, whole);
    const auto has_it = [&](const equal_terms& each) {
      return includes(each.inputs, added.inputs) && std::ranges::any_of(each.terms, [&](const term& other) {
               return other.inputs == added.inputs && other.expression == side;
             });
    };
    if (has_it(merged)) continue;
    const auto found = std::ranges::find_if(classes_, has_it);
    if (found == classes_.end()) {
      merged.inputs |= added.inputs;
      merged.terms.push_back(std::move(added));
      continue;
    }
    merged.inputs |= found->inputs;
    if (found->terms.size() > merged.terms.size()) std::swap(found->terms, merged.terms);
    std::ranges::move(found->terms, std::back_inserter(merged.terms));
    classes_.erase(found);
  }
  classes_.push_back(std::move(merged));
}

/// A join tests one equality of each class, which is enough only if the terms on each side are equal already.
void join_graph::equate_within_inputs() {
  for (auto& each : classes_) {
    std::ranges::stable_sort(each.terms, std::greater(), &term::rows);
    input_set seen;
    for (const auto& own : each.terms) {
      if (includes(seen, own.inputs)) {
        relation_ptr& rows = region_.inputs[first_of(own.inputs)].rows;
        rows = with_filter(rows, {make_equal(each.within(own.inputs).expression, own.expression)});
      }
      seen |= own.inputs;
    }
  }
}

void join_graph::add_scans() {
  for (std::size_t i = 0; i < region_.inputs.size(); ++i) {
    const auto& [rows, join, needs, written] = region_.inputs[i];
    placements_.push_back(likely_placement(context_, *rows));
    const join_side side{context_.guess.rows_of(rows), context_.guess.row_width(*rows),
                         placements_.back().what};
    scans_.push_back({.inputs = input_set().set(i), .rows = side, .input = i});
    if (!join) continue;
    auto& [keys, growth] = attachments_[i];
    growth = context_.guess.rows_of(written) / context_.guess.rows_of(written->inputs[0]);
    for (const auto& condition : written->as<op::join>()->conditions) {
      if (const auto sides = optimizer::as_equality(condition, *written->inputs[0], *rows)) {
        keys.push_back(
            {hashed_column(*(*sides)[0]).value_or(no_key), hashed_column(*(*sides)[1]).value_or(no_key)});
      }
    }
  }
}

void join_graph::name_keys() {
  key_names names;
  for (const auto& where : placements_) {
    for (const auto& alike : where.keys) {
      for (const column_id id : alike) names.unite(*alike.begin(), id);
    }
  }
  for (const auto& each : classes_) {
    for (const auto& own : each.terms) names.unite(each.terms[0].key, own.key);
  }
  for (auto& each : classes_) {
    for (auto& own : each.terms) own.key = names.of(own.key);
  }
  for (auto& each : ties_) {
    for (auto& own : each.sides) own.key = names.of(own.key);
  }
  for (auto& [input, how] : attachments_) {
    for (auto& key : how.first) key = {names.of(key[0]), names.of(key[1])};
  }
  for (std::size_t i = 0; i < scans_.size(); ++i) {
    for (const auto& alike : placements_[i].keys) {
      scans_[i].rows.hashed_on.add(alike.empty() ? no_key : names.of(*alike.begin()));
    }
  }
}

void join_graph::find_neighbours() {
  for (const auto& each : classes_) {
    for (std::size_t i = 1; i < each.terms.size(); ++i) {
      neighbours_.emplace_back(first_of(each.terms[i - 1].inputs), first_of(each.terms[i].inputs));
      if (i > 1) neighbours_.emplace_back(first_of(each.terms[0].inputs), neighbours_.back().second);
    }
  }
  for (const auto& each : ties_) {
    const std::size_t first = first_of(each.condition.inputs);
    for (std::size_t i = first + 1; i < scans_.size(); ++i) {
      if (each.condition.inputs[i]) neighbours_.emplace_back(first, i);
    }
  }
  for (const auto& [input, how] : attachments_) {
    const input_set& needs = region_.inputs[input].needs;
    neighbours_.emplace_back(needs.any() ? first_of(needs) : 0, input);
  }
}

const join_graph::term& join_graph::equal_terms::within(const input_set& some) const {
  return *std::ranges::find_if(terms, [&](const term& each) { return includes(some, each.inputs); });
}

bool join_graph::is_waiting(const join_plan& plan) const {
  return plan.left == nullptr && region_.inputs[plan.input].attached_by;
}

bool join_graph::is_tested_at(const input_set& inputs, const join_plan& left, const join_plan& right) const {
  return includes(left.inputs | right.inputs, inputs) && !includes(left.inputs, inputs) &&
         (!includes(right.inputs, inputs) || is_waiting(right));
}

join_plan join_graph::attached(const join_plan& left, const join_plan& right) {
  const auto& [keys, growth] = attachments_.at(right.input);
  const double rows = std::clamp(left.rows.rows * growth, 1.0, most_rows);
  auto [result, cost] = cost_of_join(region_.inputs[right.input].attached_by->kind, left.rows, right.rows,
                                     keys, rows, context_.shape.nodes);
  for (const auto& each : ties_) {
    if (is_tested_at(each.condition.inputs, left, right))
      result.rows = std::max(result.rows * each.share, 1.0);
  }
  return {left.inputs | right.inputs, result, left.cost + cost, &left, &right};
}

std::optional<join_plan> join_graph::joined(const join_plan& first, const join_plan& second,
                                            bool allows_product) {
  const bool is_swapped = is_waiting(first) || (!is_waiting(second) && first.rows.rows < second.rows.rows);
  const join_plan& left = is_swapped ? second : first;
  const join_plan& right = is_swapped ? first : second;
  if (is_waiting(right)) {
    if (is_waiting(left) || !includes(left.inputs, region_.inputs[right.input].needs)) return std::nullopt;
    return attached(left, right);
  }
  keys_.clear();
  key_profiles_.clear();
  const auto add_key = [&](const term& of_left, const term& of_right) {
    keys_.push_back({of_left.key, of_right.key});
    auto& [of_first, of_second] =
        key_profiles_.emplace_back(optimizer::key_profiles{of_left.values, of_right.values});
    of_first.distinct = std::min(of_first.distinct, left.rows.rows);
    of_second.distinct = std::min(of_second.distinct, right.rows.rows);
  };
  for (const auto& each : classes_) {
    if ((each.inputs & left.inputs).any() && (each.inputs & right.inputs).any()) {
      add_key(each.within(left.inputs), each.within(right.inputs));
    }
  }
  bool is_tied = !keys_.empty();
  double share = 1;
  for (const auto& each : ties_) {
    if (!is_tested_at(each.condition.inputs, left, right)) continue;
    is_tied = true;
    const auto is_key = [&](std::size_t of_left) {
      return !each.sides.empty() && includes(left.inputs, each.sides[of_left].inputs) &&
             includes(right.inputs, each.sides[1 - of_left].inputs);
    };
    if (is_key(0) || is_key(1)) {
      add_key(each.sides[is_key(0) ? 0 : 1], each.sides[is_key(0) ? 1 : 0]);
    } else {
      share *= each.share;
    }
  }
  if (!is_tied && !allows_product) return std::nullopt;
  const double pairs =
      std::min(left.rows.rows * right.rows.rows / optimizer::key_values(key_profiles_), most_rows);
  auto [result, cost] =
      cost_of_join(op::join_kind::inner, left.rows, right.rows, keys_, pairs, context_.shape.nodes);
  result.rows = std::max(pairs * share, 1.0);
  return join_plan{left.inputs | right.inputs, result, left.cost + right.cost + cost, &left, &right};
}

relation_ptr join_graph::tree_of(const join_plan& whole) const {
  // Each is computed where there are fewest rows.
  std::vector<const join_plan*> computed_at;
  for (const auto& each : region_.computations) {
    const join_plan* best = &whole;
    for (const join_plan* plan = &whole; plan != nullptr && includes(plan->inputs, each.inputs);) {
      if (plan->rows.rows <= best->rows.rows) best = plan;
      plan = plan->left != nullptr && includes(plan->left->inputs, each.inputs) ? plan->left : plan->right;
    }
    computed_at.push_back(best);
  }
  return build(whole, computed_at);
}

relation_ptr join_graph::build(const join_plan& plan,
                               const std::vector<const join_plan*>& computed_at) const {
  relation_ptr rows = region_.inputs[plan.input].rows;
  if (plan.left != nullptr) {
    const join_plan& left = *plan.left;
    const join_plan& right = *plan.right;
    condition_list conditions;
    for (const auto& each : classes_) {
      if ((each.inputs & left.inputs).none() || (each.inputs & right.inputs).none()) continue;
      conditions.push_back(
          make_equal(each.within(left.inputs).expression, each.within(right.inputs).expression));
    }
    for (const auto& each : ties_) {
      if (is_tested_at(each.condition.inputs, left, right)) conditions.push_back(each.condition.test);
    }
    op::join join = is_waiting(right) ? *region_.inputs[right.input].attached_by
                                      : op::join{op::join_kind::inner, std::exchange(conditions, {})};
    rows = with_filter(make_relation(std::move(join), {build(left, computed_at), build(right, computed_at)}),
                       std::move(conditions));
  }
  for (std::size_t i = 0; i < computed_at.size(); ++i) {
    if (computed_at[i] == &plan) rows = with_computed(rows, region_.computations[i].columns);
  }
  return rows;
}

}  // namespace sixty::sql::placer
