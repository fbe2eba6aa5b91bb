#include "actors/lib/sql/script/renaming.hpp"

#include <algorithm>

#include "actors/lib/schema/constraints.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/define_table.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/sql/script/calls.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::script {
namespace {

using tsql::fail_at;

/// Each way to read the old name gives no changes if there is nothing of that kind.
class renamer {
 public:
  renamer(tsql::dotted_name old, tsql::identifier name, const binder::binding& context)
      : old_(std::move(old)), name_(std::move(name)), context_(context), objects_(context.objects) {}

  change_list of_object() const {
    if (old_.parts.size() > 3) return {};
    const binder::found_table found = objects_.find(old_);
    if (found.schema == nullptr) return {};
    if (found.exists()) {
      objects_.require("ALTER", found, name_.where);
      check_free(binder::holds_name(*found.database, *found.schema, name_.text), old_.parts.back());
      return binder::bind_changes(tsql::rename_statement{old_, std::nullopt, name_}, context_);
    }
    for (const auto& each : schema::constraints_of(objects_.visible_part_of(*found.database))) {
      if (each.schema->id != found.schema->id || !same_name(each.name, old_.parts.back())) continue;
      objects_.require("ALTER", schema::guarded{found.database, found.schema, each.parent->definition.id},
                       name_.where);
      check_free(binder::holds_name(*found.database, *found.schema, name_.text), old_.parts.back());
      if (each.key != nullptr) return with_index_renamed(each.parent->definition);
      table_definition table = each.parent->definition;
      table.columns[table.position_of(each.column->id)].default_name = name_.text;
      return {change::alter_table{std::move(table)}};
    }
    return {};
  }

  change_list of_column() const {
    const table_ptr table = holder();
    const auto has = [&](const std::string& name) {
      return std::ranges::any_of(table->definition.columns,
                                 [&](const auto& each) { return same_name(each.name, name); });
    };
    if (!table || !has(old_.parts.back())) return {};
    check_free(has(name_.text), old_.parts.back());
    return binder::bind_changes(
        tsql::rename_statement{holder_name(), tsql::identifier{old_.parts.back(), name_.where}, name_},
        context_);
  }

  change_list of_index() const {
    const table_ptr table = holder();
    return table ? with_index_renamed(table->definition) : change_list();
  }

  change_list of_statistics() const {
    const table_ptr table = holder();
    const auto* found = table ? find_named(table->histograms, old_.parts.back()) : nullptr;
    if (found == nullptr) return {};
    check_free(table->histograms.contains(name_key(name_.text)), old_.parts.back());
    change::set_statistics renamed{table->definition.id, **found, true};
    renamed.measured.name = name_.text;
    return {change::drop_statistics{table->definition.id, (*found)->name}, std::move(renamed)};
  }

 private:
  tsql::dotted_name holder_name() const { return {{old_.parts.begin(), old_.parts.end() - 1}, name_.where}; }

  /// The table whose part the old name is, or null.
  table_ptr holder() const {
    if (old_.parts.size() < 2 || !objects_.find(holder_name()).table) return nullptr;
    return objects_.table(holder_name(), "ALTER").table;
  }

  /// A name can always change its letters' case.
  void check_free(bool is_taken, const std::string& old) const {
    if (is_taken && !same_name(old, name_.text)) {
      fail_at(name_.where, errc::new_name_taken, "The new name '{}' is in use already.", name_.text);
    }
  }

  change_list with_index_renamed(table_definition table) const {
    const std::string& old = old_.parts.back();
    const bool is_clustered = same_name(table.clustered_index_name(), old);
    if (!is_clustered && !table.indexes.contains(name_key(old))) return {};
    check_free(
        table.indexes.contains(name_key(name_.text)) || same_name(table.clustered_index_name(), name_.text),
        old);
    if (is_clustered) {
      table.clustered_name = name_.text;
    } else {
      index_definition index = table.indexes.extract(name_key(old)).mapped();
      index.name = name_.text;
      binder::add_index(table, std::move(index), name_.where);
    }
    return {change::alter_table{std::move(table)}};
  }

  tsql::dotted_name old_;
  tsql::identifier name_;
  const binder::binding& context_;
  const binder::object_names& objects_;
};

}  // namespace

change_list bind_renaming(const std::vector<scalar>& arguments, tsql::position where,
                          const binder::binding& context) {
  const std::string old = text_of(arguments[0]);
  const std::string name = text_of(arguments[1]);
  const std::string kind = ascii_upper(text_of(arguments[2]));
  if (old.empty() || name.empty() || text_length(name) > 128) {
    fail_at(where, errc::bad_new_name, "sp_rename takes the old name, and a new one of 1 to 128 characters.");
  }
  const renamer renaming({tsql::parse_object_name(old).parts, where}, {name, where}, context);
  bool is_known = false;
  for (const auto& [each, bind] :
       {std::pair("OBJECT", &renamer::of_object), std::pair("COLUMN", &renamer::of_column),
        std::pair("INDEX", &renamer::of_index), std::pair("STATISTICS", &renamer::of_statistics)}) {
    if (!kind.empty() && kind != each) continue;
    is_known = true;
    // What would be the name of a database in an object's name is a schema's in a column's.
    change_list changes;
    const auto fault = attempt([&] { changes = (renaming.*bind)(); });
    if (fault && fault->number != errc::unknown_database) throw failure(*fault);
    if (!changes.empty()) return changes;
  }
  if (!is_known)
    tsql::fail_unsupported(where, "sp_rename of anything but an OBJECT, COLUMN, INDEX or STATISTICS");
  fail_at(where, kind.empty() ? errc::nothing_to_rename : errc::nothing_of_kind_to_rename,
          "There is no {} named {}.", kind.empty() ? "object, column or index" : ascii_lower(kind),
          quoted_excerpt(old));
}

}  // namespace sixty::sql::script
