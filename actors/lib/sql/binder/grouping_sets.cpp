#include "actors/lib/sql/binder/grouping_sets.hpp"

#include <algorithm>
#include <map>

#include "actors/lib/sql/binder/typing.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::binder {
namespace {

/// Beyond these, a step for each set costs more than copying each group for each set.
constexpr std::size_t most_sets_in_turn = 12;

bool can_merge(const aggregate_call& call) { return adds_up(call.function) && !call.distinct; }

/// Makes the call add up what it gave for finer groups.
void merge_from(aggregate_call& call, column_id finer) {
  call.function = total_of(call.function);
  call.arguments = {finer};
}

column_id add_like(column_id id, column_types& types) { return types.add(types[id], types.name_of(id)); }

op::union_all union_of(const grouping_sets& wanted) {
  op::union_all all{wanted.finest.keys};
  for (const auto& call : wanted.finest.calls) all.columns.push_back(call.result);
  for (const auto& [flag, key] : wanted.flags) all.columns.push_back(flag);
  return all;
}

/// Groups for each set the groups of the smallest set that includes it.
class grouping_in_turn {
 public:
  grouping_in_turn(const grouping_sets& wanted, const relation_ptr& input, column_types& types)
      : wanted_(wanted), types_(types), all_(union_of(wanted)) {
    add_level(wanted.finest, input, {});
    std::vector<column_set> sets = wanted.sets;
    std::ranges::stable_sort(sets, std::greater(), &column_set::size);
    for (const auto& set : sets) {
      const auto finer = std::ranges::find_if(levels_.rbegin(), levels_.rend(), [&](const level& each) {
        return std::ranges::includes(each.set, set);
      });
      if (finer->set != set) add_coarser(*finer, set);
      levels_[position_of(set)].readers += 1;
    }
  }

  relation_ptr finish() {
    std::vector<relation_ptr> inputs;
    for (const auto& set : wanted_.sets) {
      const level& own = levels_[position_of(set)];
      std::map<column_id, column_id> names = own.names;
      const relation_ptr rows = own.readers > 1 ? read(own, names) : own.rows;
      op::compute fillers;
      for (const auto& [flag, key] : wanted_.flags) {
        names[flag] = types_.column_for(make_integer(set.contains(key) ? 0 : 1, types_[flag].id), fillers);
      }
      column_list& sources = all_.sources.emplace_back();
      for (const column_id id : all_.columns) {
        sources.push_back(names.contains(id) ? names[id]
                                             : types_.column_for(make_constant({}, types_[id]), fillers));
      }
      inputs.push_back(with_computed(rows, std::move(fillers)));
    }
    return make_relation(std::move(all_), std::move(inputs));
  }

 private:
  struct level {
    column_set set;
    relation_ptr rows;
    /// Its own id for each of its keys and results.
    std::map<column_id, column_id> names;
    std::size_t readers = 0;
  };

  std::size_t position_of(const column_set& set) const {
    return std::ranges::find(levels_, set, &level::set) - levels_.begin();
  }

  /// Changes `names` to the ids that this reader has.
  relation_ptr read(const level& from, std::map<column_id, column_id>& names) {
    op::shared reader;
    for (auto& [id, own] : names) {
      reader.sources.push_back(own);
      reader.columns.push_back(own = add_like(id, types_));
    }
    return make_relation(std::move(reader), {from.rows});
  }

  void add_coarser(level& finer, const column_set& set) {
    finer.readers += 1;
    std::map<column_id, column_id> names = finer.names;
    std::erase_if(
        names, [&](const auto& each) { return finer.set.contains(each.first) && !set.contains(each.first); });
    const relation_ptr input = read(finer, names);
    op::aggregate coarser{{set.begin(), set.end()}, wanted_.finest.calls};
    for (auto& call : coarser.calls) merge_from(call, names.at(call.result));
    add_level(std::move(coarser), input, names);
  }

  void add_level(op::aggregate groups, const relation_ptr& input, std::map<column_id, column_id> names) {
    const column_set set(groups.keys.begin(), groups.keys.end());
    for (column_id& key : groups.keys) key = names.emplace(key, key).first->second;
    for (auto& call : groups.calls) {
      const column_id own = add_like(call.result, types_);
      names[std::exchange(call.result, own)] = own;
    }
    levels_.push_back({set, groups_of(std::move(groups), input, types_), std::move(names)});
  }

  const grouping_sets& wanted_;
  column_types& types_;
  op::union_all all_;
  std::vector<level> levels_;
};

/// A row for each set: its number, and then for each key 1 if the set leaves it out.
op::values table_of_sets(const grouping_sets& wanted, column_types& types) {
  const column_list& keys = wanted.finest.keys;
  std::vector<sql_type> column_types(keys.size() + 1, sql_type::of(type_id::tinyint));
  column_types[0] = sql_type::of(type_id::int_);
  auto builders = builders_for(column_types);
  for (std::size_t number = 0; number < wanted.sets.size(); ++number) {
    builders[0].append(value::of_exact(number));
    for (std::size_t i = 0; i < keys.size(); ++i) {
      builders[i + 1].append(value::of_exact(wanted.sets[number].contains(keys[i]) ? 0 : 1));
    }
  }
  op::values table{{types.add(column_types[0], "grouping set")}, finish_batch(std::move(builders))};
  for (std::size_t i = 0; i < keys.size(); ++i) table.columns.push_back(types.add(column_types[i + 1]));
  return table;
}

/// Copies each row for each set, with NULL for the keys that the set leaves out, and groups them all at once.
relation_ptr grouping_of_copies(const grouping_sets& wanted, relation_ptr input, column_types& types) {
  const column_list& keys = wanted.finest.keys;
  op::aggregate groups{{}, wanted.finest.calls};
  if (!keys.empty() && std::ranges::all_of(groups.calls, can_merge)) {
    op::aggregate finest = wanted.finest;
    for (std::size_t i = 0; i < finest.calls.size(); ++i) {
      finest.calls[i].result = add_like(finest.calls[i].result, types);
      merge_from(groups.calls[i], finest.calls[i].result);
    }
    input = make_relation(std::move(finest), {input});
  }

  op::values sets = table_of_sets(wanted, types);
  op::compute masked;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const sql_type type = types[keys[i]];
    const scalar is_kept = make_comparison(comparator::equal, types.reference(sets.columns[i + 1]),
                                           make_integer(0, type_id::tinyint), without_dates());
    masked.columns.emplace_back(
        groups.keys.emplace_back(add_like(keys[i], types)),
        make_node(scalar_kind::choice, type, {is_kept, types.reference(keys[i]), make_constant({}, type)}));
  }
  op::union_all all = union_of(wanted);
  column_list& sources = all.sources.emplace_back(groups.keys);
  for (const auto& call : groups.calls) sources.push_back(call.result);
  for (const auto& [flag, key] : wanted.flags) {
    sources.push_back(
        groups.keys.emplace_back(sets.columns[std::ranges::find(keys, key) - keys.begin() + 1]));
  }
  groups.keys.push_back(sets.columns[0]);
  const relation_ptr copies = make_relation(op::join{}, {input, make_relation(std::move(sets))});
  return make_relation(std::move(all),
                       {make_relation(std::move(groups), {with_computed(copies, std::move(masked))})});
}

}  // namespace

relation_ptr group_by_sets(const grouping_sets& wanted, const relation_ptr& input, column_types& types) {
  // What depends on an enclosing query cannot be shared.
  if (wanted.sets.size() <= most_sets_in_turn && input->outer.empty() &&
      std::ranges::all_of(wanted.finest.calls, can_merge)) {
    return grouping_in_turn(wanted, input, types).finish();
  }
  return grouping_of_copies(wanted, input, types);
}

relation_ptr groups_of(op::aggregate groups, const relation_ptr& input, column_types& types) {
  if (!groups.keys.empty()) return make_relation(std::move(groups), {input});
  const scalar count = types.reference(types.add(sql_type::of(type_id::bigint)));
  groups.calls.push_back({.result = count.column});
  return with_filter(
      make_relation(std::move(groups), {input}),
      {make_comparison(comparator::greater, count, make_integer(0, type_id::bigint), without_dates())});
}

}  // namespace sixty::sql::binder
