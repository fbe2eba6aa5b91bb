#include "actors/lib/sql/optimizer/repeats.hpp"

#include <algorithm>
#include <deque>

#include "actors/lib/sql/optimizer/carry_tests.hpp"
#include "actors/lib/sql/optimizer/conditions.hpp"
#include "actors/lib/sql/optimizer/rebuild.hpp"
#include "actors/lib/sql/optimizer/same_rows.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/one_of.hpp"

namespace sixty::sql::optimizer {
namespace {

/// A table with fewer rows is quick to join to, or to keep.
constexpr std::uint64_t many_rows = 100'000;
/// So that a union of thousands still plans quickly.
constexpr std::size_t most_candidates = 32;
constexpr std::size_t most_filters_combined = 64;

/// What is known of a whole tree.
struct tree_facts {
  std::uint64_t shape = 0;
  bool has_grouping = false;
  /// The rows of its two largest tables, of those that it does not group.
  std::array<std::uint64_t, 2> largest{};
  bool joins_large_tables = false;
  /// It has a join whose conditions are somewhere above it.
  bool is_unfinished = false;

  bool is_worth_sharing() const {
    return !is_unfinished && (joins_large_tables || (has_grouping && largest[0] < many_rows));
  }
};

/// One place in the query where a node stands.
struct use {
  relation_ptr rows;
  /// Rows that fail one of these make no difference to the query.
  std::vector<const scalar*> tests;
  column_set needed;
  std::vector<use*> inputs;
  /// If set, this place reads that use's result, in which its columns have `names`.
  use* source = nullptr;
  column_map names;
  /// Of a source: what the rows that any of its readers wants have in common.
  std::vector<scalar> filter;
  relation_ptr rebuilt;
};

/// Whether a test of the node's rows can be made on one of its inputs instead.
bool passes_down(const relation& rows, std::size_t input, const scalar& test) {
  if (!can_compute(*rows.inputs[input], test)) return false;
  if (const auto* join = rows.as<op::join>()) {
    return join->kind == op::join_kind::inner || (input == 0 && join->kind != op::join_kind::full);
  }
  return rows.as<op::filter>() != nullptr || rows.as<op::compute>() != nullptr ||
         rows.as<op::barrier>() != nullptr;
}

bool tests_input(const relation& rows, std::size_t input) {
  using enum op::join_kind;
  const auto* join = rows.as<op::join>();
  if (join == nullptr) return rows.as<op::filter>() != nullptr;
  return is_one_of(join->kind, inner, semi) || (input == 1 && join->kind != full);
}

/// Whether the column is a constant that tells which input of a union a row is from.
bool is_label(const relation& rows, column_id id, bool is_in_union = false) {
  if (const auto* all = rows.as<op::union_all>()) {
    const std::size_t position = std::ranges::find(all->columns, id) - all->columns.begin();
    for (std::size_t i = 0; i < rows.inputs.size(); ++i) {
      if (!is_label(*rows.inputs[i], all->sources[i][position], true)) return false;
    }
    return true;
  }
  if (const auto* compute = rows.as<op::compute>()) {
    for (const auto& [made, expression] : compute->columns) {
      if (made != id) continue;
      const column_set used = columns_of(expression);
      return used.empty() ? is_in_union
                          : used.size() == 1 && is_label(*rows.inputs[0], *used.begin(), is_in_union);
    }
  }
  return rows.inputs.size() == 1 && rows.as<op::shared>() == nullptr &&
         rows.inputs[0]->columns.contains(id) && is_label(*rows.inputs[0], id, is_in_union);
}

/// A reader's tests, in its source's terms, by the columns that they use.
std::map<column_set, std::vector<scalar>> tests_of(const use& reader) {
  std::map<column_set, std::vector<scalar>> found;
  for (const scalar* each : reader.tests) {
    scalar test = renamed(*each, reader.names);
    found[columns_of(test)].push_back(std::move(test));
  }
  return found;
}

std::vector<scalar> label_tests_of(const use& reader, const relation& source) {
  std::vector<scalar> found;
  for (const auto& [columns, tests] : tests_of(reader)) {
    if (columns.size() == 1 && is_label(source, *columns.begin())) {
      found.insert(found.end(), tests.begin(), tests.end());
    }
  }
  return found;
}

scalar combined(scalar_kind kind, std::vector<scalar> parts) {
  return parts.size() == 1 ? std::move(parts[0]) : make_condition(kind, std::move(parts));
}

/// An OR for each column that all of the readers test. Apart, each can go on down to its own table.
std::vector<scalar> common_filter(const std::vector<use*>& readers) {
  if (readers.size() > most_filters_combined) return {};
  std::map<column_set, std::vector<scalar>> branches;
  for (const use* reader : readers) {
    for (auto& [columns, tests] : tests_of(*reader)) {
      branches[columns].push_back(combined(scalar_kind::conjunction, std::move(tests)));
    }
  }
  std::vector<scalar> filter;
  for (auto& [columns, each] : branches) {
    if (each.size() < readers.size()) continue;
    std::vector<scalar> different;
    for (auto& branch : each) {
      if (std::ranges::find(different, branch) == different.end()) different.push_back(std::move(branch));
    }
    add_conjuncts(combined(scalar_kind::disjunction, std::move(different)), filter);
  }
  return filter;
}

/// For each side of an inner join, what the tests of the other side's keys require of its own.
std::array<condition_list, 2> carried_across(const use& place) {
  const auto* written = place.rows->as<op::join>();
  if (written == nullptr || written->kind != op::join_kind::inner ||
      place.tests.size() > most_filters_combined)
    return {};
  op::join join = *written;
  for (const scalar* test : place.tests) join.conditions.push_back(*test);
  return carry_tests(join, *place.rows->inputs[0], *place.rows->inputs[1], {});
}

/// Goes down the tree by height. Equal trees are equally high, so they are met together, the largest first,
/// and only one of them is then looked into.
class sharer {
 public:
  relation_ptr rewrite(const relation_ptr& root, const column_set& needed) {
    use& whole = wait(root, {}, needed);
    while (!waiting_.empty()) {
      const auto level = waiting_.extract(std::prev(waiting_.end()));
      std::map<std::uint64_t, std::vector<use*>> alike;
      for (use* each : level.mapped()) {
        const tree_facts& facts = facts_of(*each->rows);
        // Each reader computes the top columns itself, under its own conditions.
        if (facts.is_worth_sharing() && each->rows->outer.empty() &&
            each->rows->as<op::compute>() == nullptr) {
          alike[facts.shape].push_back(each);
        } else {
          look_into(*each);
        }
      }
      for (auto& [shape, uses] : alike) match(std::move(uses));
    }
    return rebuild(whole);
  }

 private:
  const tree_facts& facts_of(const relation& rows) {
    if (const auto found = facts_.find(&rows); found != facts_.end()) return found->second;
    tree_facts facts{shape_of(rows)};
    std::vector<std::uint64_t> tables{0, 0};
    if (const auto* scan = rows.as<op::scan>()) tables.push_back(scan->table->rows);
    for (const auto& input : rows.inputs) {
      const tree_facts& below = facts_of(*input);
      facts.shape = values::combine_hashes(facts.shape, below.shape);
      // What is shared costs nothing more to read again.
      if (rows.as<op::shared>() == nullptr) {
        facts.has_grouping |= below.has_grouping;
        facts.joins_large_tables |= below.joins_large_tables;
      }
      facts.is_unfinished |= below.is_unfinished;
      tables.push_back(below.largest[0]);
    }
    std::ranges::sort(tables, std::greater());
    facts.largest = {tables[0], tables[1]};
    if (const auto* join = rows.as<op::join>()) {
      facts.joins_large_tables |= tables[1] >= many_rows && tables[1] >= tables[0] / 4;
      facts.is_unfinished |= join->conditions.empty() && tables[1] > 1;
    }
    if (rows.as<op::filter>() != nullptr) facts.is_unfinished = false;
    if (rows.as<op::aggregate>() != nullptr) facts = {.shape = facts.shape, .has_grouping = true};
    return facts_[&rows] = facts;
  }

  use& wait(const relation_ptr& rows, std::vector<const scalar*> tests, const column_set& wanted) {
    column_set needed;
    const bool has_fewer = rows->columns.size() < wanted.size();
    for (const column_id id : has_fewer ? rows->columns : wanted) {
      if ((has_fewer ? wanted : rows->columns).contains(id)) needed.insert(needed.end(), id);
    }
    use& added = uses_.emplace_back(rows, std::move(tests), std::move(needed));
    waiting_[rows->height].push_back(&added);
    return added;
  }

  void look_into(use& place) {
    const relation& rows = *place.rows;
    if (rows.as<op::shared>() != nullptr) {
      use*& input = already_shared_[rows.inputs[0].get()];
      if (input == nullptr) input = &wait(rows.inputs[0], {}, rows.inputs[0]->columns);
      place.inputs = {input};
      return;
    }
    column_set needed = columns_used_by(rows);
    needed.insert(place.needed.begin(), place.needed.end());
    const auto& carried = carried_.emplace_back(carried_across(place));
    for (std::size_t i = 0; i < rows.inputs.size(); ++i) {
      std::vector<const scalar*> tests;
      for (const scalar& test : carried.at(std::min<std::size_t>(i, 1))) tests.push_back(&test);
      for (const scalar* test : place.tests) {
        if (passes_down(rows, i, *test)) tests.push_back(test);
      }
      for_each_scalar(rows.node, [&](const scalar& test) {
        if (tests_input(rows, i) && test.size < most_filters_combined && is_harmless(test) &&
            can_compute(*rows.inputs[i], test)) {
          tests.push_back(&test);
        }
      });
      place.inputs.push_back(&wait(rows.inputs[i], std::move(tests), needed));
    }
  }

  /// Splits uses of one shape into those that are truly the same.
  void match(std::vector<use*> uses) {
    for (std::size_t tried = 0; uses.size() > 1 && tried < most_candidates; ++tried) {
      use& first = *uses[0];
      std::vector<use*> same{&first};
      std::vector<use*> others;
      for (use* other : std::span(uses).subspan(1)) {
        auto names = same_rows(*first.rows, *other->rows);
        (names ? same : others).push_back(other);
        if (names) other->names = *std::move(names);
      }
      if (same.size() > 1) {
        share_by_label(std::move(same), first.rows);
      } else {
        look_into(first);
      }
      uses = std::move(others);
    }
    for (use* each : uses) look_into(*each);
  }

  /// A reader that is alone in the inputs of a union that it wants is left just as it is. Nothing within
  /// the union is shared, since the inputs that a label rules out are still to be dropped.
  void share_by_label(std::vector<use*> readers, const relation_ptr& rows) {
    const auto labels_of = [&](const use* reader) { return label_tests_of(*reader, *rows); };
    if (std::ranges::any_of(readers, [&](const use* each) { return labels_of(each).empty(); })) {
      return look_into(share(readers, rows));
    }
    while (!readers.empty()) {
      const auto labels = labels_of(readers[0]);
      const auto rest =
          std::ranges::stable_partition(readers, [&](const use* each) { return labels_of(each) == labels; });
      if (rest.begin() - readers.begin() > 1) share({readers.begin(), rest.begin()}, rows);
      readers.erase(readers.begin(), rest.begin());
    }
  }

  use& share(const std::vector<use*>& readers, const relation_ptr& rows) {
    use& source = uses_.emplace_back(rows);
    source.filter = common_filter(readers);
    for (const auto& test : source.filter) {
      source.tests.push_back(&test);
      add_columns_of(test, source.needed);
    }
    for (use* reader : readers) {
      reader->source = &source;
      for (const column_id id : reader->needed)
        source.needed.insert(reader->names.emplace(id, id).first->second);
    }
    return source;
  }

  static relation_ptr rebuild(use& place) {
    if (place.rebuilt) return place.rebuilt;
    if (place.source != nullptr) {
      op::shared read{{place.needed.begin(), place.needed.end()}};
      for (const column_id id : place.needed) read.sources.push_back(place.names.at(id));
      return place.rebuilt = make_relation(std::move(read), {rebuild(*place.source)});
    }
    std::vector<relation_ptr> inputs = place.rows->inputs;
    for (std::size_t i = 0; i < place.inputs.size(); ++i) inputs[i] = rebuild(*place.inputs[i]);
    return place.rebuilt = with_filter(with_inputs(place.rows, std::move(inputs)), place.filter);
  }

  std::deque<use> uses_;
  /// The tests that the uses point to, and that the query does not have.
  std::deque<std::array<condition_list, 2>> carried_;
  std::map<std::uint32_t, std::vector<use*>> waiting_;
  std::map<const relation*, use*> already_shared_;
  std::map<const relation*, tree_facts> facts_;
};

}  // namespace

void share_repeats(bound_select& select, column_types& /*types*/) {
  column_set needed;
  for (const auto& output : select.outputs) needed.insert(output.id);
  for (const auto& key : select.arrangement.order) needed.insert(key.column);
  select.root = sharer().rewrite(select.root, needed);
}

}  // namespace sixty::sql::optimizer
