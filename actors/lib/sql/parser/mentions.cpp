#include "actors/lib/sql/parser/mentions.hpp"

#include <algorithm>

#include "messages/types/collation.hpp"

namespace sixty::tsql {
namespace {

using destination = query_statement::destination;

bool has_alias(const std::vector<table_reference>& tables, const dotted_name& name) {
  return name.parts.size() == 1 && std::ranges::any_of(tables, [&](const table_reference& each) {
           return (each.alias && same_name(each.alias->text, name.parts[0])) || has_alias(each.sides, name);
         });
}

class walker {
 public:
  mentions found;

  void walk(const query& written) {
    const std::size_t outer = common_tables_.size();
    enter(written);
    common_tables_.resize(outer);
  }

  void walk(const statement& written) {
    std::visit([this](const auto& each) { walk_statement(each); }, written);
  }

 private:
  template <class Part>
  void walk(const std::vector<Part>& parts) {
    for (const auto& each : parts) walk(each);
  }

  void walk(const std::optional<expression>& written) {
    if (written) walk(*written);
  }

  void walk(const order_item& item) { walk(item.value); }
  void walk(const select_item& item) { walk(item.value); }
  void walk(const instruction& next) { walk(next.what); }

  void walk(const expression& written) {
    if (written.kind == expression_kind::cast) found.types.push_back(written.type);
    if (written.kind == expression_kind::call && !written.name.empty()) add({written.name, written.where});
    walk(written.operands);
    walk(written.within_group);
    if (written.subquery) walk(*written.subquery);
    if (!written.over) return;
    walk(written.over->partition_by);
    walk(written.over->order_by);
  }

  void walk(const table_reference& table) {
    const auto& parts = table.name.parts;
    const bool is_built_in = table.what == table_reference::kind::function && parts.size() == 1 &&
                             (same_name(parts[0], "STRING_SPLIT") || same_name(parts[0], "OPENJSON") ||
                              same_name(parts[0], "GENERATE_SERIES"));
    if (!is_built_in) add(table.name);
    if (table.subquery) walk(*table.subquery);
    walk(table.arguments);
    walk(table.sides);
    walk(table.condition);
  }

  /// Leaves the query's common tables in scope.
  void enter(const query& written) {
    for (const auto& each : written.with) {
      common_tables_.push_back(each.name.text);
      walk(*each.body);
    }
    const select_block& block = written.block;
    walk(block.items);
    walk(block.from);
    walk(block.filter);
    if (block.group_by) walk(block.group_by->keys);
    walk(block.having);
    walk(written.rows);
    walk(written.operands);
    walk(written.order_by);
  }

  void walk_statement(const query_statement& written) {
    enter(written.body);
    if (written.to == destination::table ||
        (written.to == destination::change && !has_alias(written.body.block.from, written.table))) {
      add(written.table);
    }
    for (const auto& each : written.actions) {
      walk(each.condition);
      walk(each.values);
    }
    for (const auto& each : written.outputs) add(each.table.value_or(dotted_name()));
    common_tables_.clear();
  }

  void walk_statement(const define_statement& written) {
    if (written.defined->type == "P") return;
    walk(written.defined->body);
    walk(written.defined->code.instructions);
  }

  void walk_statement(const cursor_statement& written) {
    if (written.rows) walk_statement(*written.rows);
  }
  void walk_statement(const jump_statement& written) { walk(written.unless); }
  void walk_statement(const return_statement& written) { walk(written.value); }
  void walk_statement(const print_statement& written) { walk(written.text); }
  void walk_statement(const rename_statement& written) { add(written.name); }

  template <class Statement>
  void walk_statement(const Statement& written) {
    if constexpr (requires { written.table.parts; }) add(written.table);
  }

  void add(const dotted_name& name) {
    const auto is_it = [&](std::string_view common) { return same_name(common, name.parts[0]); };
    if (name.parts.empty() || names_variable(name) ||
        (name.parts.size() == 1 && std::ranges::any_of(common_tables_, is_it)))
      return;
    found.objects.push_back(name);
  }

  std::vector<std::string_view> common_tables_;
};

}  // namespace

mentions mentions_in(const query& written) {
  walker reader;
  reader.walk(written);
  return std::move(reader.found);
}

mentions mentions_in(const module_definition& written) {
  walker reader;
  reader.walk(written.body);
  for (const auto& each : written.code.instructions) reader.walk(each.what);
  return std::move(reader.found);
}

mentions mentions_in(const statement& written) {
  walker reader;
  reader.walk(written);
  return std::move(reader.found);
}

const dotted_name* name_defined_by(const statement& written) {
  if (const auto* create = std::get_if<create_table_statement>(&written)) return &create->name;
  if (const auto* define = std::get_if<define_statement>(&written)) return &define->defined->name;
  const auto* filled = std::get_if<query_statement>(&written);
  return filled != nullptr && filled->to == destination::new_table ? &filled->table : nullptr;
}

}  // namespace sixty::tsql
