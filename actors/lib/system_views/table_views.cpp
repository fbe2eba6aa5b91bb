// sixty's own views of a table's columns and of its definition.

#include <cmath>

#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/system_views/system_view.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/text_literal.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

cells statistics_row(const table_version& table, std::size_t position) {
  const column_statistics& known = table.statistics[position];
  const column_summary bounds = known.summary();
  const sql_type& type = table.definition.columns[position].type;
  const auto spelt = [&](const value& bound) { return cell(values::to_text(bound, type)); };
  const cells ends = bounds.has_bounds ? cells{spelt(bounds.least_value(type.held_as())),
                                               spelt(bounds.greatest_value(type.held_as()))}
                                       : cells(2, std::nullopt);
  return cells{known.bytes, known.nulls,
               std::min<std::uint64_t>(std::llround(known.sketch.estimate()), table.rows)} +
         ends;
}

void add_columns(source s) {
  for (const auto& each : s.tables()) {
    const table_definition& table = each.table->definition;
    const bool shows_values = s.held().may_see_all({&s.database, each.schema, each.id}, table);
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      const column_definition& column = table.columns[i];
      s.add(cells{each.id, column.id, column.name, column.type.name(), column.nullable} +
            (shows_values ? statistics_row(*each.table, i) : cells(5, std::nullopt)));
    }
  }
}

class definition_writer {
 public:
  definition_writer(const schema_object& object, const database_entry& database)
      : table_(object.table->definition),
        name_(bracketed(object.schema->name) + "." + bracketed(object.name)),
        collation_(database.collation_name) {}

  std::string write() const {
    std::vector<std::string> elements;
    std::string indexes;
    elements.reserve(table_.columns.size());
    for (const auto& column : table_.columns) elements.push_back(declared(column));
    for (const auto& [key, index] : table_.indexes) {
      if (index.what == index_definition::kind::index) {
        indexes +=
            fmt::format("\nCREATE INDEX {} ON {} ({});", bracketed(index.name), name_, listed(index.key));
      } else {
        elements.push_back(
            fmt::format("CONSTRAINT {} {} ({}) NOT ENFORCED", bracketed(index.name),
                        index.what == index_definition::kind::unique ? "UNIQUE" : "PRIMARY KEY NONCLUSTERED",
                        listed(index.key)));
      }
    }
    return fmt::format("CREATE TABLE {} (\n  {}\n)\nWITH (\n  {}\n);{}", name_, join(elements, ",\n  "),
                       join(options(), ",\n  "), indexes);
  }

 private:
  const column_definition& column_with(std::int32_t id) const {
    return table_.columns[table_.position_of(id)];
  }

  std::string listed(const std::vector<index_key>& keys) const {
    std::vector<std::string> names;
    names.reserve(keys.size());
    for (const auto& [id, descending] : keys)
      names.push_back(bracketed(column_with(id).name) + (descending ? " DESC" : ""));
    return join(names, ", ");
  }

  std::string declared(const column_definition& column) const {
    std::string text = bracketed(column.name) + " " + column.type.name();
    if (!column.collation_name.empty() && column.collation_name != collation_)
      text += " COLLATE " + column.collation_name;
    if (const std::string* mask = table_.mask_of(column.id))
      text += fmt::format(" MASKED WITH (FUNCTION = {})", text_literal(*mask));
    if (const auto& rule = table_.identity; rule && rule->column_id == column.id)
      text += fmt::format(" IDENTITY({}, {})", rule->seed, rule->step);
    text += column.nullable ? " NULL" : " NOT NULL";
    if (!column.default_name.empty()) text += " CONSTRAINT " + bracketed(column.default_name);
    return column.default_text.empty() ? text : text + " DEFAULT " + column.default_text;
  }

  std::vector<std::string> options() const {
    std::vector<index_key> hashed;
    hashed.reserve(table_.hash_columns.size());
    for (const std::int32_t id : table_.hash_columns) hashed.push_back({id});
    std::vector<std::string> all{"DISTRIBUTION = " + (hashed.empty()
                                                          ? table_.distribution_text()
                                                          : fmt::format("HASH({})", listed(hashed)))};
    const std::string order = table_.order.empty() ? "" : fmt::format("({})", listed(table_.order));
    if (table_.storage == storage_kind::columnstore) {
      all.push_back("CLUSTERED COLUMNSTORE INDEX" + (order.empty() ? "" : " ORDER " + order));
    } else {
      all.push_back(table_.storage == storage_kind::heap ? "HEAP" : "CLUSTERED INDEX " + order);
    }
    if (const auto& parts = table_.partitions) {
      const column_definition& column = column_with(parts->column_id);
      std::vector<std::string> boundaries;
      boundaries.reserve(parts->boundaries.size());
      for (const auto& each : parts->boundaries) boundaries.push_back(literal_of(each, column.type));
      all.push_back(fmt::format("PARTITION ({} RANGE {} FOR VALUES ({}))", bracketed(column.name),
                                parts->is_right ? "RIGHT" : "LEFT", join(boundaries, ", ")));
    }
    if (table_.is_archive) all.emplace_back("DATA_COMPRESSION = COLUMNSTORE_ARCHIVE");
    return all;
  }

  static std::string literal_of(std::string spelt, const sql_type& type) {
    if (type.is_number() || type.is_binary()) return spelt;
    // With a T, a moment reads the same under every DATEFORMAT.
    if (type.is_temporal() && spelt.find(' ') != std::string::npos) spelt[spelt.find(' ')] = 'T';
    return text_literal(type.is_temporal() ? replace_all(spelt, " ", "") : spelt);
  }

  const table_definition& table_;
  std::string name_;
  std::string collation_;
};

void add_definitions(source s) {
  for (const auto& each : s.tables()) {
    const bool is_shown = sql::binder::shows_definition(each, s.database, s.context.objects);
    s.add({each.id, is_shown ? cell(definition_writer(each, s.database).write()) : std::nullopt});
  }
}

}  // namespace

view_list table_views() {
  return {{"sys.sixty_columns",
           "object_id|column_id int, name sysname, type_name nvarchar(128), is_nullable bit, "
           "bytes|nulls|distinct_values bigint, least|greatest nvarchar(128)",
           add_columns},
          {"sys.sixty_table_definitions", "object_id int, definition nvarchar(max)", add_definitions}};
}

}  // namespace sixty::system_views
