#include "actors/lib/sql/ir/fingerprint.hpp"

#include "actors/lib/functions/expression_facts.hpp"

namespace sixty::sql {
namespace {

/// Each node is taken apart with a structured binding, so that a new member cannot be left out unseen.
class printer {
 public:
  explicit printer(fingerprint& made) : made_(made) {}

  template <class... Parts>
  void all(const Parts&... parts) {
    (add(parts), ...);
  }

 private:
  template <class T>
  void add(const T& part) {
    if constexpr (std::is_scalar_v<T>) {
      made_.bytes.append(reinterpret_cast<const char*>(&part), sizeof(part));
    } else if constexpr (std::is_empty_v<T>) {
      return;
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      add(part.size());
      made_.bytes += part;
    } else if constexpr (requires { part.fields(); }) {
      if constexpr (std::is_same_v<T, scalar>) made_.is_volatile |= functions::is_volatile_itself(part);
      std::apply([this](const auto&... field) { this->all(field...); }, part.fields());
    } else if constexpr (requires { part.begin(); }) {
      add(part.size());
      for (const auto& each : part) add(each);
    } else if constexpr (requires { part.second; }) {
      all(part.first, part.second);
    } else {
      add(static_cast<bool>(part));
      if (part) add(*part);
    }
  }

  void add(const relation_ptr& rows) {
    const auto [seen, is_new] = places_.try_emplace(rows.get(), places_.size());
    add(seen->second);
    if (!is_new) return;
    all(rows->node.index(), rows->inputs);
    std::visit([this](const auto& node) { this->add(node); }, rows->node);
  }

  void add(const op::scan& node) {
    const auto& [table, columns, row_id] = node;
    made_.tables.push_back(table);
    all(table->definition.id, columns, row_id);
  }
  void add(const op::values& node) {
    const auto& [columns, rows] = node;
    all(columns, rows.rows);
    for (const auto& each : rows.columns) all(each.nulls, each.values, each.text);
  }
  void add(const op::filter& node) {
    const auto& [conditions] = node;
    add(conditions);
  }
  void add(const op::compute& node) {
    const auto& [columns] = node;
    add(columns);
  }
  void add(const op::expand& node) {
    const auto& [packed, row] = node;
    all(packed, row);
  }
  void add(const op::join& node) {
    const auto& [kind, conditions, hint, rule, mark, left_rows, right_rows] = node;
    all(kind, conditions, mark);
  }
  void add(const op::apply& node) {
    const auto& [what, result, given] = node;
    all(what, result, given);
  }
  void add(const op::aggregate& node) {
    const auto& [keys, calls, is_partial, rule, input_rows, groups] = node;
    all(keys, calls, is_partial);
  }
  void add(const op::window& node) {
    const auto& [partition, calls] = node;
    all(partition, calls);
  }
  void add(const op::top& node) {
    const auto& [order, limit, offset] = node;
    all(order, limit, offset);
  }
  void add(const op::union_all& node) {
    const auto& [columns, sources, is_recursive] = node;
    all(columns, sources, is_recursive);
  }
  void add(const op::previous_round& node) {
    const auto& [columns, sources] = node;
    all(columns, sources);
  }
  void add(const op::shared& node) {
    const auto& [columns, sources] = node;
    all(columns, sources);
  }
  /// It changes no row.
  static void add(const op::move& /*node*/) {}
  void add(const sort_key& key) { all(key.column, key.descending); }
  void add(const tsql::window_frame& frame) { all(frame.counts_rows, frame.start, frame.end); }
  void add(const aggregate_call& call) {
    const auto& [function, arguments, parameter, distinct, order, frame, result, ignores_nulls] = call;
    all(function, arguments, parameter, distinct, order, frame, result, ignores_nulls);
  }

  fingerprint& made_;
  std::map<const relation*, std::size_t> places_;
};

}  // namespace

fingerprint::fingerprint(const bound_select& select, const column_types& types) {
  printer print(*this);
  print.all(select.root, select.arrangement, types.size());
  for (column_id id = 0; id < types.size(); ++id) print.all(types[id]);
  for (const auto& output : select.outputs) print.all(output.id);
}

}  // namespace sixty::sql
