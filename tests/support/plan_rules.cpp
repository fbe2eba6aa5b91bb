#include "tests/support/plan_rules.hpp"

#include <catch2/catch.hpp>

#include <map>
#include <set>

#include "actors/lib/sql/placement/plan.hpp"
#include "messages/base/words.hpp"
#include "tests/support/pretend_warehouse.hpp"

namespace sixty::test {
namespace {

const std::map<std::string_view, sql::plan_rule> rules{
    {"OneNode", sql::plan_rule::one_node},
    {"Colocated", sql::plan_rule::colocated},
    {"BroadcastLeft", sql::plan_rule::broadcast_left},
    {"BroadcastRight", sql::plan_rule::broadcast_right},
    {"ShuffleLeft", sql::plan_rule::shuffle_left},
    {"ShuffleRight", sql::plan_rule::shuffle_right},
    {"ShuffleBoth", sql::plan_rule::shuffle_both},
    {"GatherBoth", sql::plan_rule::gather_both},
    {"Reduce", sql::plan_rule::reduce},
    {"SpreadHeavyKey", sql::plan_rule::spread_heavy_key},
    {"SplitAggregate", sql::plan_rule::split_aggregate},
};

std::vector<std::string_view> listed(const std::vector<std::string_view>& head, std::string_view prefix) {
  for (const std::string_view word : head) {
    if (word.starts_with(prefix)) return split(word.substr(prefix.size()), ',');
  }
  return {};
}

void add_rules_of(const sql::relation& rows, std::set<sql::plan_rule>& fired) {
  if (const auto* join = rows.as<sql::op::join>()) fired.insert(join->rule);
  if (const auto* aggregate = rows.as<sql::op::aggregate>()) fired.insert(aggregate->rule);
  for (const auto& input : rows.inputs) add_rules_of(*input, fired);
}

}  // namespace

std::size_t check_plan_rules(const std::vector<std::string_view>& head,
                             const std::vector<std::string>& tables, const std::string& query) {
  const auto used = listed(head, "uses=");
  const auto barred = listed(head, "never=");
  if (used.empty() && barred.empty()) return 0;
  pretend_warehouse pretended;
  for (const auto& table : tables) {
    const std::string prefix = table.substr(0, table.find(' ')) + ":";
    const auto claimed = listed(listed(head, "rows="), prefix);
    pretended.add_table(table, claimed.empty() ? 1000 : std::stoll(std::string(claimed[0])));
  }
  const sql::placer::query_planner planner(pretended.bind(query), {4, 60});
  std::set<sql::plan_rule> fired;
  add_rules_of(*planner.rows().root, fired);
  for (const std::string_view name : used) {
    CAPTURE(name);
    CHECK(fired.contains(rules.at(name)));
  }
  for (const std::string_view name : barred) {
    CAPTURE(name);
    CHECK_FALSE(fired.contains(rules.at(name)));
  }
  return used.size() + barred.size();
}

}  // namespace sixty::test
