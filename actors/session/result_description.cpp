#include "actors/session/result_description.hpp"

#include <algorithm>

#include "actors/session/table_check.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

namespace op = sql::op;

/// The node that first gives a column.
const sql::relation& maker_of(const sql::relation& rows, column_id id) {
  const auto input =
      std::ranges::find_if(rows.inputs, [&](const auto& each) { return each->columns.contains(id); });
  return input == rows.inputs.end() || rows.as<op::union_all>() != nullptr ? rows : maker_of(**input, id);
}

std::size_t position_in(const op::scan& scan, column_id id) {
  return std::ranges::find(scan.columns, id) - scan.columns.begin();
}

bool has_only_ascii(const sql::relation& rows, column_id id);

bool has_only_ascii(const sql::relation& rows, const scalar& text) {
  if (text.is_constant()) return is_ascii(text.constant.bytes);
  if (text.type.is_number()) return true;
  if (!text.type.is_text()) return false;
  if (text.is_column()) return has_only_ascii(rows, text.column);
  const bool keeps_characters = text.is_call(operation::cast) || text.is_call(operation::concatenate) ||
                                text.kind == scalar_kind::coalesce;
  // One that is computed from many others is not worth following.
  return keeps_characters && std::ranges::all_of(text.operands, [&](const scalar& each) {
           const bool is_computed =
               each.is_column() && maker_of(rows, each.column).as<op::compute>() != nullptr;
           return !is_computed && has_only_ascii(rows, each);
         });
}

bool has_only_ascii(const sql::relation& rows, column_id id) {
  const sql::relation& maker = maker_of(rows, id);
  if (const auto* scan = maker.as<op::scan>()) {
    return (scan->table->statistics.at(position_in(*scan, id)).text_traits & text_trait::beyond_ascii) == 0;
  }
  const auto* computed = maker.as<op::compute>();
  if (computed == nullptr) return false;
  const auto found = std::ranges::find(computed->columns, id, [](const auto& each) { return each.first; });
  return found != computed->columns.end() && found->second.type.is_text() &&
         has_only_ascii(*maker.inputs[0], found->second);
}

/// The scan of which each row is one row, if there is one. A join could repeat a key.
const op::scan* only_scan(const sql::relation& rows) {
  const bool keeps_rows =
      rows.inputs.size() == 1 && rows.as<op::aggregate>() == nullptr && rows.as<op::expand>() == nullptr;
  return keeps_rows ? only_scan(*rows.inputs[0]) : rows.as<op::scan>();
}

/// The columns of a key that is selected whole. A primary key comes before a unique constraint.
sql::column_set selected_key(const sql::bound_select& select) {
  const op::scan* scan = only_scan(*select.root);
  if (scan == nullptr) return {};
  const table_definition& table = scan->table->definition;
  const auto is_selected = [&](column_id id) {
    return std::ranges::count(select.outputs, id, &sql::output_column::id) > 0;
  };
  for (const auto kind : {index_definition::kind::primary_key, index_definition::kind::unique}) {
    for (const auto& [name, index] : table.indexes) {
      sql::column_set key;
      for (const auto& part : index.key) key.insert(scan->columns[table.position_of(part.column_id)]);
      if (index.what == kind && std::ranges::all_of(key, is_selected)) return key;
    }
  }
  return {};
}

}  // namespace

std::vector<column_facts> describe_columns(const sql::bound_select& select,
                                           const sql::binder::object_names& objects, bool with_origins) {
  const sql::column_set key = with_origins ? selected_key(select) : sql::column_set();
  std::vector<column_facts> described;
  for (const auto& [name, id, notes] : select.outputs) {
    column_facts& facts = described.emplace_back(notes.is_never_null);
    const auto* scan = maker_of(*select.root, id).as<op::scan>();
    if (scan != nullptr && position_in(*scan, id) == scan->columns.size()) continue;
    // It would tell of rows that a view hides.
    facts.is_ascii = !objects.has_read_through_module() && has_only_ascii(*select.root, id);
    if (scan == nullptr) continue;
    const table_definition& table = scan->table->definition;
    const column_definition& column = table.columns[position_in(*scan, id)];
    facts.is_identity = notes.is_never_null && table.identity && table.identity->column_id == column.id;
    if (!with_origins) continue;
    const sql::binder::found_table found = sql::binder::locate(objects.view(), table.id);
    if (!objects.held().sees(found.securable(), found.type())) continue;
    facts.table = {found.database->name, found.schema->name, table.name};
    facts.column = column.name;
    facts.is_key = key.contains(id);
  }
  return described;
}

}  // namespace sixty
