#include "actors/lib/sql/placement/place_join.hpp"

#include <algorithm>
#include <array>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/placement/place_aggregate.hpp"
#include "messages/base/error.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

using kind = placement::kind;
constexpr std::size_t left = 0;
constexpr std::size_t right = 1;

using optimizer::equality;
using equalities = std::vector<equality>;
using input_pair = std::array<placed, 2>;

bool hashes_as(const scalar& expression, const column_set& alike) {
  const auto id = hashed_column(expression);
  return id && alike.contains(*id);
}

class join_placer {
 public:
  join_placer(const planning& context, const op::join& join, input_pair inputs)
      : context_(context), join_(join), inputs_(std::move(inputs)) {
    for (const auto& condition : join.conditions) {
      if (const auto sides = optimizer::as_equality(condition, *inputs_[left].root, *inputs_[right].root)) {
        equalities_.push_back(*sides);
      }
    }
  }

  input_pair cheapest() {
    const bool any_distributed =
        inputs_[left].where.is_distributed() || inputs_[right].where.is_distributed();
    if (join_.hint == op::join_hint::broadcast_right && any_distributed) {
      if (!inputs_[left].where.is_distributed()) inputs_[left] = context_.deal(inputs_[left]);
      offer_broadcast(right);
      return best_;
    }
    if (!any_distributed && join_.hint != op::join_hint::shuffle) {
      offer(plan_rule::one_node, on_one_node());
      return best_;
    }
    if (is_colocated()) {
      offer(plan_rule::colocated, inputs_);
      return best_;
    }
    if (join_.hint == op::join_hint::reduce || is_worth_reducing()) reduce();
    drop_repeated_partners();
    for (const std::size_t side : {right, left}) {
      if (join_.hint != op::join_hint::shuffle) offer_broadcast(side);
      offer_shuffle_to_match(side);
    }
    offer_shuffle_of_both();
    if (join_.hint == op::join_hint::shuffle && !best_[left].root) {
      fail(errc::no_plan_for_hint,
           "REDISTRIBUTE needs an equality between the join's two sides. Remove the hint.");
    }
    // Where no rule gives a parallel plan, one node does the join: slow, but always right.
    if (join_.hint != op::join_hint::shuffle) {
      offer(plan_rule::gather_both, {context_.gather(inputs_[left]), context_.gather(inputs_[right])});
    }
    return best_;
  }

  /// The cheapest, unless it would send one key's many rows to one node.
  input_pair evenest() {
    best_ = cheapest();
    for (const std::size_t side : {left, right}) {
      const auto* move = best_[side].root->as<op::move>();
      const bool keeps_others =
          join_.kind == op::join_kind::full || (join_.kind != op::join_kind::inner && side == right);
      if (move == nullptr || move->kind != op::move_kind::shuffle || move->keys.size() != 1 ||
          best_[side].root == inputs_[side].root || keeps_others) {
        continue;
      }
      for (const auto& sides : equalities_) {
        if (hashed_column(*sides[side]) == move->keys[0] && spread_heavy_key(side, sides)) return best_;
      }
    }
    return best_;
  }

  placed joined(const input_pair& sides) const {
    op::join join = join_;
    join.rule = best_rule_;
    join.left_rows = sides[left].rows;
    join.right_rows = sides[right].rows;
    const relation_ptr root = make_relation(std::move(join), {sides[left].root, sides[right].root});
    placement where = result_placement(sides);
    if (join_.kind == op::join_kind::inner) add_equal_columns(where, *root);
    return {root, std::move(where), context_.guess.rows_of(root), sides[left].cost + sides[right].cost};
  }

 private:
  void offer(plan_rule rule, input_pair candidate) {
    if (!best_[left].root ||
        candidate[left].cost + candidate[right].cost < best_[left].cost + best_[right].cost) {
      best_ = std::move(candidate);
      best_rule_ = rule;
    }
  }

  void offer_with(plan_rule rule, std::size_t side, placed replacement) {
    input_pair candidate = inputs_;
    candidate[side] = std::move(replacement);
    offer(rule, std::move(candidate));
  }

  input_pair on_one_node() const {
    if (inputs_[left].where.what == inputs_[right].where.what &&
        !std::ranges::any_of(join_.conditions, is_volatile)) {
      return inputs_;
    }
    return {context_.gather(inputs_[left]), context_.gather(inputs_[right])};
  }

  /// Both inputs are hashed on columns that the join equates, in the same order.
  bool is_colocated() const {
    const auto& left_keys = inputs_[left].where.keys;
    const auto& right_keys = inputs_[right].where.keys;
    return !left_keys.empty() &&
           std::ranges::equal(left_keys, right_keys, [&](const auto& left_key, const auto& right_key) {
             return std::ranges::any_of(equalities_, [&](const equality& sides) {
               return hashes_as(*sides[left], left_key) && hashes_as(*sides[right], right_key);
             });
           });
  }

  /// Copies one input to every node, unless it is there already, so that the other stays put.
  ///
  /// It is wrong whenever that input's unmatched rows are kept. In
  ///   SELECT * FROM Stores t LEFT JOIN Sales s ON s.StoreId = t.StoreId
  /// each node sees only its own sales, so a store with none would come back once for each node.
  /// In a semi join, so would a store with sales on several nodes.
  void offer_broadcast(std::size_t side) {
    const bool keeps_unmatched =
        join_.kind == op::join_kind::full || (join_.kind != op::join_kind::inner && side == left);
    if (keeps_unmatched || !inputs_[1 - side].where.is_distributed()) return;
    offer_with(
        side == left ? plan_rule::broadcast_left : plan_rule::broadcast_right, side,
        inputs_[side].where.what == kind::replicated ? inputs_[side] : context_.broadcast(inputs_[side]));
  }

  bool can_reduce_by(const placed& keys) const {
    return !equalities_.empty() && join_.kind != op::join_kind::full &&
           std::ranges::none_of(join_.conditions, is_volatile) && is_repeatable(*keys.root, context_.types);
  }

  /// Where the small input cannot be broadcast, the large one would otherwise move whole. The small one is
  /// then computed twice, so it has to be cheap, and simple enough that a plan does not double at each join.
  bool is_worth_reducing() const {
    constexpr double least_rows = 100'000;
    constexpr double most_kept = 0.2;
    constexpr std::size_t largest_tree = 32;
    // Moving a row takes longer than scanning and filtering this many.
    constexpr double scans_for_a_move = 4;
    const auto& [small, large] = inputs_;
    if (join_.hint != op::join_hint::none || join_.kind == op::join_kind::inner || large.rows < least_rows ||
        !on_hashed_columns(right).empty() || context_.shape.nodes == 1) {
      return false;
    }
    const relation_ptr matched =
        make_relation(op::join{op::join_kind::semi, join_.conditions}, {large.root, small.root});
    return context_.guess.rows_of(matched) <= most_kept * large.rows &&
           small.rows * context_.shape.nodes <= (1 - most_kept) * large.rows &&
           small.root->size <= largest_tree &&
           rows_scanned_by(*small.root, context_.guess) <= scans_for_a_move * large.rows &&
           can_reduce_by(small);
  }

  /// Drops the larger input's rows that can have no partner before they move, by a copy of the other's keys.
  void reduce() {
    const std::size_t side =
        join_.kind == op::join_kind::inner && inputs_[left].rows > inputs_[right].rows ? left : right;
    placed keys = inputs_[1 - side];
    if (!can_reduce_by(keys)) {
      fail(
          errc::no_plan_for_hint,
          "REDUCE needs an equality, and a side that can be read twice with the same rows. Remove the hint.");
    }
    if (!inputs_[side].where.is_distributed()) return;
    // These may be what keeps a key from failing, as with n <> 0 AND id = 70 / n.
    std::vector<scalar> guards;
    std::ranges::copy_if(join_.conditions, std::back_inserter(guards), [&](const scalar& condition) {
      return optimizer::can_compute(*keys.root, condition);
    });
    if (!guards.empty()) keys = context_.filter(keys, std::move(guards));
    op::compute computed;
    op::aggregate distinct{.is_partial = true, .rule = plan_rule::reduce};
    op::join semi{op::join_kind::semi};
    for (const auto& condition : join_.conditions) {
      const auto sides = optimizer::as_equality(condition, *inputs_[left].root, *inputs_[right].root);
      if (!sides) continue;
      const column_id id = context_.types.column_for(*(*sides)[1 - side], computed);
      if (std::ranges::count(distinct.keys, id) == 0) distinct.keys.push_back(id);
      semi.conditions.push_back(
          make_condition(condition.kind, {*(*sides)[side], context_.types.reference(id)}));
    }
    distinct.input_rows = distinct.groups = keys.rows;
    keys.root = make_relation(std::move(distinct), {with_computed(keys.root, std::move(computed))});
    if (keys.where.what != kind::replicated) keys = context_.broadcast(keys);
    inputs_[side] = place_join(context_, semi, inputs_[side], keys);
  }

  /// A join that only asks whether a row has a partner needs each of the right's values just once. That saves
  /// work only where they have to move.
  void drop_repeated_partners() {
    constexpr double least_rows = 100'000;
    const placed& partners = inputs_[right];
    if (!is_one_of(join_.kind, op::join_kind::semi, op::join_kind::anti, op::join_kind::mark) ||
        context_.shape.nodes == 1 || partners.rows < least_rows || !partners.where.is_distributed() ||
        !on_hashed_columns(right).empty() || equalities_.size() != join_.conditions.size()) {
      return;
    }
    column_set read;
    for (const auto& sides : equalities_) add_columns_of(*sides[right], read);
    const column_list keys(read.begin(), read.end());
    const auto is_exact = [&](const equality& sides) {
      return optimizer::is_same_for_a_group(*sides[right], keys, context_.types);
    };
    if (keys.empty() || !std::ranges::all_of(equalities_, is_exact)) return;
    placed fewer = place_aggregate(context_, {.keys = keys, .is_partial = true}, partners);
    if (fewer.rows < partners.rows / 3) inputs_[right] = std::move(fewer);
  }

  /// Deals that input's rows of its commonest key to all nodes, and copies their partners to each. As with a
  /// broadcast, it is wrong whenever the other input's unmatched rows are kept.
  bool spread_heavy_key(std::size_t side, const equality& on) {
    constexpr double least_excess = 0.2;
    constexpr double least_rows = 10'000;
    const auto [hash, share] = context_.guess.heaviest(*on[side]);
    const double excess = share * (context_.shape.nodes - 1);
    const double rows = inputs_[side].rows * share;
    // The other input has to move as well, which a few such rows are not worth.
    if (excess < least_excess || rows < least_rows || rows * context_.shape.nodes < inputs_[1 - side].rows) {
      return false;
    }
    for (const std::size_t each : {left, right}) {
      const placed plain = shuffled(each, {on});
      op::move move = *plain.root->as<op::move>();
      move.heavy_hash = hash;
      move.copies_heavy = each != side;
      best_[each] = {
          make_relation(std::move(move), plain.root->inputs), {kind::scattered}, plain.rows, plain.cost};
    }
    best_rule_ = plan_rule::spread_heavy_key;
    return true;
  }

  /// The equality for each column that an input is hashed on, or none if any column lacks one.
  equalities on_hashed_columns(std::size_t side) const {
    equalities matched;
    for (const auto& key : inputs_[side].where.keys) {
      const auto found = std::ranges::find_if(
          equalities_, [&](const equality& sides) { return hashes_as(*sides[side], key); });
      if (found == equalities_.end()) return {};
      matched.push_back(*found);
    }
    return matched;
  }

  /// Hashes one input as the other already is.
  void offer_shuffle_to_match(std::size_t side) {
    const equalities matched = on_hashed_columns(1 - side);
    if (matched.empty()) return;
    offer_with(side == left ? plan_rule::shuffle_left : plan_rule::shuffle_right, side,
               shuffled(side, matched));
  }

  /// One column with plenty of values spreads rows well, and is likelier to suit a later join or grouping.
  void offer_shuffle_of_both() {
    if (equalities_.empty()) return;
    const equality& widest = *std::ranges::max_element(
        equalities_, {}, [&](const equality& sides) { return distinct_values(sides); });
    const equalities chosen =
        distinct_values(widest) >= 10.0 * context_.shape.distributions ? equalities{widest} : equalities_;
    offer(plan_rule::shuffle_both, {shuffled(left, chosen), shuffled(right, chosen)});
  }

  placed shuffled(std::size_t side, const equalities& on) const {
    placed input = inputs_[side];
    op::compute computed;
    std::vector<column_id> keys;
    for (const auto& sides : on) {
      const auto id = hashed_column(*sides[side]);
      const scalar& value =
          sides[side]->is_call(operation::comparison_key) ? sides[side]->operands[0] : *sides[side];
      keys.push_back(id ? *id : context_.types.column_for(value, computed));
    }
    input.root = with_computed(input.root, std::move(computed));
    return context_.shuffle(input, keys);
  }

  double distinct_values(const equality& sides) const {
    const optimizer::estimates& guess = context_.guess;
    return std::max(guess.profile_of(*sides[left], guess.profile_of(inputs_[left].root)).distinct,
                    guess.profile_of(*sides[right], guess.profile_of(inputs_[right].root)).distinct);
  }

  /// An outer join fills a side with NULLs wherever its partner was, so that side's columns no longer say
  /// where a row is.
  placement result_placement(const input_pair& sides) const {
    const bool follows_right =
        sides[left].where.what == kind::replicated && sides[right].where.is_distributed();
    placement result = sides[follows_right ? right : left].where;
    if (result.what == kind::replicated && sides[right].rows > sides[left].rows) {
      result.home = sides[right].where.home;
    }
    if (result.what == kind::hashed && join_.kind == op::join_kind::full) return {kind::scattered};
    if (result.what != kind::hashed || join_.kind != op::join_kind::inner) return result;
    for (std::size_t i = 0; i < result.keys.size(); ++i) {
      column_set& alike = result.keys[i];
      if (sides[right].where.what == kind::hashed) {
        alike.insert(sides[right].where.keys[i].begin(), sides[right].where.keys[i].end());
      }
      for (const auto& equal : equalities_) {
        const auto first = hashed_column(*equal[left]);
        const auto second = hashed_column(*equal[right]);
        if (first && second && (alike.contains(*first) || alike.contains(*second))) {
          alike.insert({*first, *second});
        }
      }
    }
    return result;
  }

  const planning& context_;
  const op::join& join_;
  input_pair inputs_;
  equalities equalities_;
  input_pair best_;
  plan_rule best_rule_ = plan_rule::none;
};

}  // namespace

placed place_join(const planning& context, const op::join& join, const placed& left, const placed& right) {
  join_placer placer(context, join, {left, right});
  return placer.joined(placer.evenest());
}

}  // namespace sixty::sql::placer
