#include "actors/lib/sql/placement/join_cost.hpp"

#include <algorithm>

#include "messages/base/one_of.hpp"

namespace sixty::sql::placer {
namespace {

using where = placement::kind;

constexpr double cost_of_a_step = 100'000;
/// A row is moved for about a nanosecond a byte, and this.
constexpr double cost_of_moving_a_row = 5;
constexpr double private_build_cost = 4;
constexpr double shared_build_cost = 8;
/// Most probe rows that have no partner are dropped in their scan, by the build's filter.
constexpr double probe_cost = 1;
constexpr double match_cost = 2;
/// For each match in a shared build that has more rows than the cache holds.
constexpr double cache_miss_cost = 4;
constexpr double rows_in_cache = 50'000;

bool is_distributed(const join_side& side) { return is_one_of(side.where, where::hashed, where::scattered); }

/// How the other input would have to be hashed to meet this one, which is input `side`.
std::optional<hash_key> partner_key(const join_side& rows, std::size_t side, std::span<const key_pair> keys) {
  if (rows.where != where::hashed) return std::nullopt;
  hash_key partner;
  for (const column_id id : std::span(rows.hashed_on.columns).first(rows.hashed_on.count)) {
    const auto found = std::ranges::find(keys, id, [&](const key_pair& key) { return key[side]; });
    if (id == no_key || found == keys.end()) return std::nullopt;
    partner.add((*found)[1 - side]);
  }
  return partner;
}

double cost_of_move(const join_side& rows, double copies) {
  return rows.rows * (rows.width + cost_of_moving_a_row) * copies + cost_of_a_step;
}

double cost_of_work(const join_side& left, const join_side& right, bool has_keys, double matches,
                    bool is_private) {
  if (!has_keys) return left.rows * right.rows + matches * match_cost;
  const auto [build, probe] = std::minmax(left.rows, right.rows);
  const double each_match = match_cost + (!is_private && build > rows_in_cache ? cache_miss_cost : 0);
  return build * (is_private ? private_build_cost : shared_build_cost) + probe * probe_cost +
         matches * each_match;
}

}  // namespace

costed_join cost_of_join(op::join_kind kind, const join_side& left, const join_side& right,
                         std::span<const key_pair> keys, double matches, std::uint32_t nodes) {
  const bool gives_right = is_one_of(kind, op::join_kind::inner, op::join_kind::left, op::join_kind::single);
  costed_join best{.cost = -1};
  const auto offer = [&](const join_side& like, double moves, bool is_private) {
    const double cost = moves + cost_of_work(left, right, !keys.empty(), matches, is_private);
    if (best.cost < 0 || cost < best.cost) {
      best = {{matches, left.width + (gives_right ? right.width : 0), like.where, like.hashed_on}, cost};
    }
  };
  const auto meets_left = partner_key(left, 0, keys);
  if (meets_left && right.where == where::hashed && meets_left->columns == right.hashed_on.columns) {
    offer(left, 0, true);
    return best;
  }
  if (nodes == 1 || (!is_distributed(left) && !is_distributed(right))) {
    offer(left.rows >= right.rows ? left : right, 0, false);
    return best;
  }
  const auto offer_copies = [&](const join_side& copied, const join_side& other) {
    if (!is_distributed(other)) return;
    const double builds =
        copied.rows * (nodes - 1) * (copied.rows < other.rows ? shared_build_cost : probe_cost);
    offer(other, builds + (copied.where == where::replicated ? 0 : cost_of_move(copied, nodes)), false);
  };
  offer_copies(right, left);
  if (kind == op::join_kind::inner) offer_copies(left, right);
  if (meets_left) offer(left, cost_of_move(right, 1), true);
  if (partner_key(right, 1, keys)) offer(right, cost_of_move(left, 1), true);
  join_side moved{.where = keys.empty() ? where::gathered : where::hashed};
  if (!keys.empty()) moved.hashed_on.add(keys[0][0]);
  const double copies = keys.empty() ? 4.0 * nodes : 1;
  offer(moved, cost_of_move(left, copies) + cost_of_move(right, copies), !keys.empty());
  return best;
}

}  // namespace sixty::sql::placer
