#include "actors/lib/sql/lowering/lower_join.hpp"

#include <algorithm>
#include <array>

#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/vectors/column.hpp"

namespace sixty::sql::lowering {
namespace {

using kind = division::kind;
using op::join_kind;
using physical::lone_rows;

/// One worker makes a shared build, and a larger one misses the cache at every probe.
constexpr double most_shared_rows = 3'000'000;

bool reads_only(const scalar& expression, const fragment& rows) {
  const column_set read = columns_of(expression);
  return !read.empty() && !is_volatile(expression) &&
         std::ranges::all_of(read, [&](column_id id) { return std::ranges::count(rows.columns, id) > 0; });
}

/// A wider integer has the same units, so the operators need not be given the cast.
scalar without_widening(scalar key) {
  const bool widens = key.is_call(operation::cast) && key.type.is_whole() &&
                      key.operands[0].type.is_whole() &&
                      key.operands[0].type.precision <= key.type.precision && key.type.id != type_id::bit;
  return widens ? scalar(std::move(key.operands[0])) : key;
}

void add_targets(const fragment& rows, column_id id, std::set<filter_target>& to) {
  if (const auto found = rows.targets.find(id); found != rows.targets.end())
    to.insert(found->second.begin(), found->second.end());
}

class join_lowering {
 public:
  join_lowering(operator_list& list, const op::join& join, join_input left, join_input right)
      : list_(list), join_(join), probe_(std::move(left)), build_(std::move(right)) {}

  fragment lower(const column_set& needed, std::uint32_t& filters) {
    choose_sides();
    find_keys();
    divide(needed);
    link_filters(filters);
    return finish(needed);
  }

 private:
  void choose_sides() {
    plan_.gives_pairs = !is_one_of(join_.kind, join_kind::semi, join_kind::anti, join_kind::mark);
    plan_.is_single = join_.kind == join_kind::single;
    plan_.of_probe = join_.kind == join_kind::inner  ? lone_rows::none
                     : join_.kind == join_kind::semi ? lone_rows::matched
                     : join_.kind == join_kind::mark ? lone_rows::marked
                                                     : lone_rows::unmatched;
    if (join_.kind == join_kind::full) plan_.of_build = lone_rows::unmatched;
    // What stays the same from round to round is built just once.
    const bool builds_left = probe_.changes_by_round != build_.changes_by_round
                                 ? build_.changes_by_round && join_.kind == join_kind::inner
                                 : probe_.expected_rows < build_.expected_rows && !plan_.is_single;
    if (!builds_left) return;
    std::swap(probe_, build_);
    std::swap(plan_.of_probe, plan_.of_build);
  }

  void find_keys() {
    std::array<std::vector<scalar>, 2> keys;
    for (const auto& condition : join_.conditions) {
      const auto has_probe_at = [&](std::size_t i) {
        return reads_only(condition.operands[i], probe_.rows) &&
               reads_only(condition.operands[1 - i], build_.rows);
      };
      if (!optimizer::is_equality(condition) || (!has_probe_at(0) && !has_probe_at(1))) {
        others_.push_back(condition);
        continue;
      }
      const std::size_t of_probe = has_probe_at(0) ? 0 : 1;
      keys[0].push_back(without_widening(condition.operands[of_probe]));
      keys[1].push_back(without_widening(condition.operands[1 - of_probe]));
      plan_.keys.push_back({.nulls_match = condition.kind == scalar_kind::same});
    }
    probe_keys_ = list_.compute(probe_.rows, std::move(keys[0]));
    build_keys_ = list_.compute(build_.rows, std::move(keys[1]));
  }

  bool is_colocated() const {
    const division& probe = probe_.rows.divided;
    const division& build = build_.rows.divided;
    const auto are_equated = [&](const column_set& of_probe, const column_set& of_build) {
      for (std::size_t i = 0; i < probe_keys_.size(); ++i) {
        if (of_probe.contains(probe_keys_[i]) && of_build.contains(build_keys_[i])) return true;
      }
      return false;
    };
    return probe.what == kind::open && build.what == kind::open && probe.partitions == build.partitions &&
           probe.is_by_distribution == build.is_by_distribution && !probe.keys.empty() &&
           std::ranges::equal(probe.keys, build.keys, are_equated);
  }

  /// Makes sure that each worker's probe rows meet all their partners.
  void divide(column_set needed) {
    for (const auto& condition : others_) add_columns_of(condition, needed);
    needed.insert(probe_keys_.begin(), probe_keys_.end());
    needed.insert(build_keys_.begin(), build_keys_.end());
    fragment& probe = probe_.rows;
    fragment& build = build_.rows;
    list_.keep(build, columns_among(build, needed));
    if (is_colocated()) {
      probe.divided.needs_partitions = true;
    } else if (build_.changes_by_round ||
               (probe.divided.what == kind::single && plan_.of_build != lone_rows::none)) {
      list_.gather(probe);
      list_.gather(build);
    } else if (probe.divided.what == kind::single && build.divided.what == kind::single &&
               !probe_.changes_by_round) {
      return;
    } else if (build_.expected_rows > most_shared_rows && !plan_.keys.empty() && !probe_.changes_by_round) {
      const std::uint32_t partitions = partitions_for(build_.expected_rows);
      list_.keep(probe, columns_among(probe, needed));
      list_.repartition(probe, probe_keys_, partitions);
      list_.repartition(build, build_keys_, partitions);
      probe.divided.needs_partitions = true;
    } else {
      plan_.is_shared = true;
      list_.settle(build);
      build.set_scans_apart();
      if (plan_.of_build != lone_rows::none) list_.settle(probe);
    }
  }

  void link_filters(std::uint32_t& filters) {
    if (!is_one_of(plan_.of_probe, lone_rows::none, lone_rows::matched)) return;
    // A whole table usually has a partner for every row that is joined to it.
    if (!build_.rows.is_filtered && plan_.gives_pairs) return;
    for (std::size_t i = 0; i < plan_.keys.size(); ++i) {
      const auto found = probe_.rows.targets.find(probe_keys_[i]);
      const bool is_integer = vectors::holds_integers(list_.types[build_keys_[i]].held_as());
      if (plan_.keys[i].nulls_match || !is_integer || found == probe_.rows.targets.end()) continue;
      bool is_linked = false;
      for (const filter_target& target : found->second) {
        if (!target.is_near && !plan_.is_shared) continue;
        std::get<physical::scan>(list_.at(target.scan).what).key_filters.push_back({filters, target.column});
        is_linked = true;
      }
      if (is_linked) plan_.key_filters.push_back({filters++, build_.rows.position_of(build_keys_[i])});
    }
  }

  /// An outer join fills a side with NULLs, so that side's columns no longer say where a row is.
  division result_division() const {
    division result = probe_.rows.divided;
    const bool is_private = !plan_.is_shared && result.what == kind::open;
    for (std::size_t k = 0; k < result.keys.size(); ++k) {
      column_set& alike = result.keys[k];
      for (std::size_t i = 0; i < probe_keys_.size() && join_.kind == join_kind::inner; ++i) {
        if (alike.contains(probe_keys_[i])) alike.insert(build_keys_[i]);
      }
      if (plan_.gives_pairs && plan_.of_build != lone_rows::none) alike.clear();
      if (is_private && plan_.of_probe == lone_rows::none) {
        alike.insert(build_.rows.divided.keys[k].begin(), build_.rows.divided.keys[k].end());
      }
    }
    return result;
  }

  /// A filter on one side's key may also drop the other side's rows, whose partners it would drop.
  std::map<column_id, std::set<filter_target>> result_targets() const {
    auto targets = probe_.rows.targets;
    targets.insert(build_.rows.targets.begin(), build_.rows.targets.end());
    for (std::size_t i = 0; i < probe_keys_.size(); ++i) {
      // Only from the other input itself. Two keys that meet one column are not equal in a row with no
      // partner.
      add_targets(build_.rows, build_keys_[i], targets[probe_keys_[i]]);
      add_targets(probe_.rows, probe_keys_[i], targets[build_keys_[i]]);
    }
    return targets;
  }

  fragment finish(const column_set& needed) {
    for (std::size_t i = 0; i < plan_.keys.size(); ++i) {
      plan_.keys[i].probe = probe_.rows.position_of(probe_keys_[i]);
      plan_.keys[i].build = build_.rows.position_of(build_keys_[i]);
    }
    fragment both{.columns = probe_.rows.columns};
    both.columns.insert(both.columns.end(), build_.rows.columns.begin(), build_.rows.columns.end());
    if (join_.kind == join_kind::mark) both.columns.push_back(join_.mark);
    probe_.rows.will_compute(others_);
    build_.rows.will_compute(others_);
    plan_.conditions = both.by_position(std::move(others_));

    fragment joined{.divided = result_division(), .leaves = probe_.rows.leaves, .targets = result_targets()};
    const std::size_t probe_width = probe_.rows.columns.size();
    for (std::uint32_t position = 0; position < both.columns.size(); ++position) {
      const column_id id = both.columns[position];
      const bool is_given = plan_.gives_pairs || position >= probe_width + build_.rows.columns.size() ||
                            (position < probe_width) == (plan_.of_probe != lone_rows::none);
      if (!is_given || !needed.contains(id)) continue;
      joined.columns.push_back(id);
      plan_.columns.push_back(position);
    }
    joined.leaves.insert(joined.leaves.end(), build_.rows.leaves.begin(), build_.rows.leaves.end());
    joined.is_filtered =
        probe_.rows.is_filtered || build_.rows.is_filtered || !plan_.gives_pairs || !plan_.conditions.empty();
    joined.filters_falsify = probe_.rows.filters_falsify || build_.rows.filters_falsify ||
                             !is_one_of(join_.kind, join_kind::inner, join_kind::semi);
    constexpr std::array kinds{"Inner", "Left", "Full", "Semi", "Anti", "Mark", "Single"};
    std::string name = fmt::format("{} {}join", kinds.at(static_cast<std::size_t>(join_.kind)),
                                   plan_.keys.empty() ? "loop " : "hash ");
    joined.top =
        list_.add(std::move(plan_), {probe_.rows.top, build_.rows.top}, joined.columns, std::move(name));
    return joined;
  }

  operator_list& list_;
  const op::join& join_;
  join_input probe_;
  join_input build_;
  physical::join plan_;
  column_list probe_keys_;
  column_list build_keys_;
  /// The conditions that are not keys.
  std::vector<scalar> others_;
};

}  // namespace

fragment lower_join(operator_list& list, const op::join& join, join_input left, join_input right,
                    const column_set& needed, std::uint32_t& filters) {
  return join_lowering(list, join, std::move(left), std::move(right)).lower(needed, filters);
}

}  // namespace sixty::sql::lowering
