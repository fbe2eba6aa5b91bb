#include "actors/control/binder/catalog_terms.hpp"

#include "actors/control/binder/bind_from.hpp"
#include "actors/control/binder/bind_query.hpp"
#include "actors/control/binder/modules.hpp"

namespace sixty {

const std::map<std::string, int> type_numbers{{"bigint", 127},
                                              {"binary", 173},
                                              {"bit", 104},
                                              {"char", 175},
                                              {"date", 40},
                                              {"datetime", 61},
                                              {"datetime2", 42},
                                              {"datetimeoffset", 43},
                                              {"decimal", 106},
                                              {"float", 62},
                                              {"int", 56},
                                              {"money", 60},
                                              {"nchar", 239},
                                              {"numeric", 108},
                                              {"nvarchar", 231},
                                              {"real", 59},
                                              {"smalldatetime", 58},
                                              {"smallint", 52},
                                              {"smallmoney", 122},
                                              {"sysname", 256},
                                              {"time", 41},
                                              {"tinyint", 48},
                                              {"uniqueidentifier", 36},
                                              {"varbinary", 165},
                                              {"varchar", 167}};

int precision_of(const sql_type& type) {
  constexpr std::array from_time{8, 10, 16, 19, 19, 26};
  if (type.is_float()) return type.id == type_id::real ? 24 : 53;
  if (!type.is_temporal()) return type.precision;
  return from_time.at(static_cast<int>(type.id) - static_cast<int>(type_id::time)) +
         (type.scale > 0 ? type.scale + 1 : 0);
}

sql_type widest_type(const std::string& name) {
  sql_type type = sql_type::of(find_type(name).value_or(type_id::nvarchar));
  if (type.id == type_id::decimal) return sql_type::decimal(sql_type::max_precision, sql_type::max_precision);
  if (type.is_text() || type.is_binary()) type.length = name == "sysname" ? 128 : type.length_limit();
  return type;
}

std::vector<column_definition> columns_of(const schema_object& object, const database_entry& database,
                                          const binding& context) {
  if (object.table != nullptr) return object.table->definition.columns;
  std::vector<column_definition> columns;
  // A view can ask for its own columns.
  if ((object.type != "V" && object.type != "IF") || context.statement.wants_only_columns) return columns;
  statement_binding trial(context.statement.session);
  trial.wants_only_columns = true;
  // Whoever sees a view sees its columns, whatever they may do with its tables.
  const object_names unguarded(context.objects.view(), database.name);
  attempt([&] {
    within_module(
        {&database, object.schema, nullptr, object.view}, {trial, unguarded}, {},
        [&](const tsql::module_definition& module, binding own) {
          const variable_map variables = declare_variables(module.code, own.objects);
          own.variables = &variables;
          auto outputs = bind_subquery(module.body, own).outputs;
          name_columns(outputs, module.columns, {});
          for (const auto& [name, id, notes] : outputs) {
            columns.push_back(column_for_output(static_cast<std::int32_t>(columns.size() + 1), name,
                                                trial.types[id], !notes.is_never_null, own.objects));
          }
        });
  });
  return columns;
}

bool shows_definition(const schema_object& object, const database_entry& database,
                      const object_names& objects) {
  const guarded on{&database, object.schema,
                   object.parent != nullptr ? object.parent->definition.id : object.id};
  return objects.held().has("VIEW DEFINITION", on) || objects.held().has("ALTER", on);
}

}  // namespace sixty
