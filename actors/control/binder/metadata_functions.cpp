// Functions that describe the catalog, as of the statement's snapshot.
#include "actors/control/binder/catalog_terms.hpp"
#include "actors/control/binder/lookup.hpp"
#include "actors/control/tsql/parser.hpp"
#include "messages/values/calendar.hpp"

namespace sixty {
namespace {

using std::to_string;

scalar no_number() { return make_integer(std::nullopt); }
scalar flag(bool holds) { return make_integer(holds ? 1 : 0); }
std::vector<schema_object> all_objects(const database_entry& database) {
  auto all = objects_of(database);
  std::ranges::copy(constraints_of(database), std::back_inserter(all));
  return all;
}

std::vector<schema_object> own_objects(const call_site& call) {
  return all_objects(call.context.objects.visible_part_of(call.context.objects.current_database()));
}

/// The id for a name or, with `gives_name`, the other way round. With no argument it is for `current`.
template <class Entry>
scalar translate(const call_site& call, const std::map<std::string, Entry>& entries, std::string_view current,
                 bool gives_name) {
  const auto result = [&](const Entry& entry) {
    return gives_name ? call.name_constant(entry.name) : make_integer(entry.id);
  };
  if (call.arguments.empty()) return result(*find_named(entries, current));
  lookup found(call, {0}, gives_name ? "I" : "N");
  for (const auto& [key, entry] : entries) {
    found.add({gives_name ? to_string(entry.id) : entry.name}, result(entry));
  }
  return found.finish(gives_name ? call.name_constant(std::nullopt) : no_number());
}

special_function of_databases(bool gives_name) {
  return {0, 1, [=](call_site& call) {
            const object_names& objects = call.context.objects;
            std::map<std::string, database_entry> names{
                {name_key(temporary_database), {temporary_database_id, std::string(temporary_database)}}};
            for (const auto& [key, database] : objects.visible().databases) {
              names[key] = {database.id, database.name};
            }
            return translate(call, names, objects.current_database().name, gives_name);
          }};
}

special_function of_schemas(bool gives_name) {
  return {0, 1, [=](call_site& call) {
            const database_entry& database = call.context.objects.current_database();
            const std::string own = call.context.objects.default_schema_in(database);
            return translate(call, database.schemas,
                             find_named(database.schemas, own) != nullptr ? own : std::string(default_schema),
                             gives_name);
          }};
}

special_function of_types(bool gives_name) {
  return {1, 1, [=](call_site& call) {
            struct type_entry {
              int id = 0;
              std::string name;
            };
            std::map<std::string, type_entry> entries;
            for (const auto& [name, id] : type_numbers) entries[name] = {id, name};
            return translate(call, entries, "", gives_name);
          }};
}

scalar constant_object_id(call_site& call, const std::function<bool(std::string_view)>& is_wanted) {
  const object_names& objects = call.context.objects;
  found_table found;
  tsql::dotted_name name;
  if (attempt(
          [&] { found = objects.find(name = tsql::parse_object_name(call.constant(0, any_text).bytes)); })) {
    return no_number();
  }
  if (found.exists()) {
    return is_wanted(found.type()) && objects.held().sees(found.securable(), found.type())
               ? make_integer(found.id())
               : no_number();
  }
  const system_view_reader* views = call.context.statement.session.system_views;
  if (const auto system = system_view_name(name); system && views != nullptr) {
    return make_integer(is_wanted("V") ? views->id_of(*system) : std::nullopt);
  }
  for (const auto& each : constraints_of(objects.visible_part_of(*found.database))) {
    if (found.schema != nullptr && each.schema->id == found.schema->id &&
        same_name(each.name, name.parts.back()) && is_wanted(each.type)) {
      return make_integer(each.id);
    }
  }
  return no_number();
}

scalar bind_object_id(call_site& call) {
  const object_names& objects = call.context.objects;
  const auto is_wanted = [&](std::string_view type) {
    return call.arguments.size() < 2 || same_name(call.constant(1, any_text).bytes, type);
  };
  if (call.as(0, any_text).is_constant()) {
    return constant_object_id(call, is_wanted);
  }
  lookup found(call, {0}, "N");
  for (const auto& [key, database] : objects.visible().databases) {
    for (const auto& each : all_objects(database)) {
      const auto add = [&](const std::string& prefix) {
        found.add({prefix + std::string(each.name)},
                  is_wanted(each.type) ? make_integer(each.id) : no_number());
      };
      const bool is_own = database.id == objects.current_database().id;
      add(database.name + "." + each.schema->name + ".");
      if (is_own) add(each.schema->name + ".");
      if (each.schema->name == default_schema) add(database.name + "..");
      if (each.schema->name == default_schema && (is_own || each.id < 0)) add("");
    }
  }
  return found.finish(no_number());
}

/// Ids are unique across databases, so the second argument, which names one, only has to agree.
special_function object_name(bool of_schema) {
  return {1, 2, [=](call_site& call) {
            const bool names_database = call.arguments.size() > 1;
            lookup found = names_database ? lookup(call, {0, 1}, "II") : lookup(call, {0}, "I");
            for (const auto& [key, database] : call.context.objects.visible().databases) {
              if (!names_database && database.id != call.context.objects.current_database().id) continue;
              for (const auto& each : all_objects(database)) {
                std::vector parts{to_string(each.id), to_string(database.id)};
                parts.resize(call.arguments.size());
                found.add(parts, call.name_constant(of_schema ? each.schema->name : std::string(each.name)));
              }
            }
            return found.finish(call.name_constant(std::nullopt));
          }};
}

/// A column's name for its table's id and its own, or its size for their names.
special_function of_columns(bool gives_name) {
  return {2, 2, [=](call_site& call) {
            lookup found(call, {0, 1}, gives_name ? "II" : "NN");
            for (const auto& each : own_objects(call)) {
              if (each.table == nullptr) continue;
              for (const auto& column : each.table->definition.columns) {
                if (gives_name) {
                  found.add({to_string(each.id), to_string(column.id)}, call.name_constant(column.name));
                  continue;
                }
                const scalar size = make_integer(column.type.declared_size(), type_id::smallint);
                found.add({fmt::format("{}.{}", each.schema->name, each.name), column.name}, size);
                if (each.schema->name == default_schema) {
                  found.add({std::string(each.name), column.name}, size);
                }
              }
            }
            return found.finish(gives_name ? call.name_constant(std::nullopt)
                                           : make_integer(std::nullopt, type_id::smallint));
          }};
}

scalar bind_object_property(call_site& call) {
  using object = const schema_object&;
  const auto is_type = [](std::string_view type) {
    return [=](object each) { return flag(each.type == type); };
  };
  const auto of_table = [](bool (*test)(const table_definition&)) {
    return
        [=](object each) { return each.table != nullptr ? flag(test(each.table->definition)) : no_number(); };
  };
  const auto has_index = of_table([](const table_definition& table) {
    return table.storage != storage_kind::heap || !table.indexes.empty();
  });
  const std::map<std::string, std::function<scalar(object)>> properties{
      {"basetype", [&](object each) { return call.name_constant(fmt::format("{:2}", each.type)); }},
      {"cardinality",
       [](object each) {
         return make_integer(each.table != nullptr ? std::optional(each.table->rows) : std::nullopt,
                             type_id::bigint);
       }},
      {"isindexed", has_index},
      {"isinlinefunction", is_type("IF")},
      {"ismsshipped", is_type("S")},
      {"isprocedure", is_type("P")},
      {"isscalarfunction", is_type("FN")},
      {"issystemtable", is_type("S")},
      {"istable", is_type("U")},
      {"isusertable", is_type("U")},
      {"isview", is_type("V")},
      {"ownerid",
       [&](object each) {
         return make_integer(owner_of({&call.context.objects.current_database(), each.schema, each.id}));
       }},
      {"schemaid", [](object each) { return make_integer(each.schema->id); }},
      {"tablehasclustindex",
       of_table([](const table_definition& table) { return table.storage != storage_kind::heap; })},
      {"tablehasidentity",
       of_table([](const table_definition& table) { return table.identity.has_value(); })},
      {"tablehasindex", has_index},
      {"tablehasnonclustindex",
       of_table([](const table_definition& table) { return !table.indexes.empty(); })}};
  const auto& value_of = call.property(1, properties);
  lookup found(call, {0}, "I");
  for (const auto& each : own_objects(call)) found.add({to_string(each.id)}, value_of(each));
  return found.finish(no_number());
}

scalar bind_column_property(call_site& call) {
  using reader = int (*)(const column_definition&, bool is_identity);
  const std::map<std::string, reader> properties{
      {"allowsnull", [](auto& column, bool) -> int { return column.nullable; }},
      {"charmaxlen", [](auto& column, bool) { return column.type.length; }},
      {"columnid", [](auto& column, bool) { return column.id; }},
      {"iscomputed", [](auto&, bool) { return 0; }},
      {"isidentity", [](auto&, bool is_identity) -> int { return is_identity; }},
      {"precision",
       [](auto& column, bool) {
         return column.type.length != 0 ? column.type.length : precision_of(column.type);
       }},
      {"scale", [](auto& column, bool) -> int { return column.type.scale; }}};
  const reader read = call.property(2, properties);
  lookup found(call, {0, 1}, "IN");
  for (const auto& each : own_objects(call)) {
    const std::int32_t identity =
        each.table != nullptr ? each.table->definition.identity.value_or(identity_rule()).column_id : 0;
    for (const auto& column : columns_of(each, call.context.objects.current_database(), call.context)) {
      found.add({to_string(each.id), column.name}, make_integer(read(column, column.id == identity)));
    }
  }
  return found.finish(no_number());
}

scalar bind_object_definition(call_site& call) {
  sql_type type = any_text;
  type.rules = call.context.objects.default_collation();
  lookup found(call, {0}, "I");
  for (const auto& each : own_objects(call)) {
    if ((each.view != nullptr || each.column != nullptr) &&
        shows_definition(each, call.context.objects.current_database(), call.context.objects)) {
      found.add({to_string(each.id)},
                make_constant(value::of_bytes(each.view != nullptr ? each.view->text
                                                                   : "(" + each.column->default_text + ")"),
                              type));
    }
  }
  return found.finish(make_constant({}, type));
}

// A table's indexes are numbered from 2 in the order of their names, and its statistics after them.

scalar bind_index_property(call_site& call) {
  const std::map<std::string, bool> gives_id{{"indexid", true},         {"isclustered", false},
                                             {"iscolumnstore", false},  {"isdisabled", false},
                                             {"ishypothetical", false}, {"isunique", false}};
  lookup found(call, {0, 1}, "IN");
  const bool is_id = call.property(2, gives_id);
  for (const auto& each : own_objects(call)) {
    if (each.table == nullptr) continue;
    for (int id = 2; const auto& [key, index] : each.table->definition.indexes) {
      found.add({to_string(each.id), index.name}, make_integer(is_id ? id++ : 0));
    }
  }
  return found.finish(no_number());
}

scalar bind_stats_date(call_site& call) {
  lookup found(call, {0, 1}, "II");
  for (const auto& each : own_objects(call)) {
    if (each.table == nullptr) continue;
    for (std::size_t id = 2 + each.table->definition.indexes.size();
         const auto& [key, measured] : each.table->histograms) {
      found.add(
          {to_string(each.id), to_string(id++)},
          make_integer(from_moment({measured->updated}, sql_type::of(type_id::datetime)), type_id::datetime));
    }
  }
  return found.finish(make_integer(std::nullopt, type_id::datetime));
}

scalar bind_database_property(call_site& call) {
  lookup found(call, {0}, "N");
  for (const auto& [key, database] : call.context.objects.visible().databases) {
    const std::map<std::string, scalar> properties{
        {"collation", call.name_constant(database.collation_name)},
        {"edition", call.name_constant("DataWarehouse")},
        {"isautocreatestatistics", flag(true)},
        {"isautoupdatestatistics", flag(true)},
        {"lcid", make_integer(1033)},
        {"serviceobjective", call.name_constant(call.context.statement.session.service_level)},
        {"status", call.name_constant("ONLINE")},
        {"updateability", call.name_constant("READ_WRITE")},
        {"useraccess", call.name_constant("MULTI_USER")}};
    found.add({database.name}, call.property(1, properties));
  }
  return found.finish(call.name_constant(std::nullopt));
}

scalar bind_collation_property(call_site& call) {
  const auto rules = find_collation(call.constant(0, any_text).bytes);
  if (!rules) return no_number();
  const auto ignored = [&](std::uint8_t difference, int bit) {
    return rules->tells(difference) || rules->tells(collation::code_points) ? 0 : bit;
  };
  const int style = ignored(collation::letter_case, 1) + ignored(collation::accents, 2) +
                    ignored(collation::kana, 1 << 16) + ignored(collation::width, 1 << 17);
  return make_integer(call.property(
      1, std::map<std::string, int>{{"codepage", 1252}, {"comparisonstyle", style}, {"lcid", 1033}}));
}

scalar bind_type_property(call_site& call) {
  lookup found(call, {0}, "N");
  for (const auto& [name, number] : type_numbers) {
    const sql_type type = widest_type(name);
    const bool is_sized = type.is_text() || type.is_binary();
    const std::map<std::string, scalar> properties{
        {"allowsnull", flag(name != "sysname")},
        {"precision", make_integer(is_sized ? type.length : precision_of(type))},
        {"scale", type.is_exact() || type.is_temporal() ? make_integer(type.scale) : no_number()}};
    found.add({name}, call.property(1, properties));
  }
  return found.finish(no_number());
}

/// There is no sql_variant, so it describes the expression's own type.
scalar bind_variant_property(call_site& call) {
  const scalar& described = call.arguments[0];
  const sql_type& type = described.type;
  const bool is_default = type.rules == call.context.objects.default_collation();
  const std::map<std::string, scalar> properties{
      {"basetype", call.name_constant(described.notes.is_literal && type.id == type_id::decimal
                                          ? "numeric"
                                          : std::string(name_of(type.id)))},
      {"collation",
       call.name_constant(!type.is_text()
                              ? std::nullopt
                              : std::optional(is_default ? call.context.objects.default_collation_name()
                                                         : name_of(type.rules)))},
      {"maxlength", make_integer(type.declared_size())},
      {"precision", make_integer(precision_of(type))},
      {"scale", make_integer(type.scale)}};
  const scalar& found = call.property(1, properties);
  return make_node(
      scalar_kind::choice, found.type,
      list_of(make_condition(scalar_kind::is_null, {described}), make_constant({}, found.type), found));
}

}  // namespace

function_table metadata_functions() {
  return {
      {"COL_LENGTH", of_columns(false)},
      {"COL_NAME", of_columns(true)},
      {"COLLATIONPROPERTY", {2, 2, bind_collation_property}},
      {"COLUMNPROPERTY", {3, 3, bind_column_property}},
      {"OBJECT_DEFINITION", {1, 1, bind_object_definition}},
      {"DATABASEPROPERTYEX", {2, 2, bind_database_property}},
      {"DB_ID", of_databases(false)},
      {"DB_NAME", of_databases(true)},
      {"INDEXPROPERTY", {3, 3, bind_index_property}},
      {"OBJECT_ID", {1, 2, bind_object_id}},
      {"OBJECT_NAME", object_name(false)},
      {"OBJECT_SCHEMA_NAME", object_name(true)},
      {"OBJECTPROPERTY", {2, 2, bind_object_property}},
      {"OBJECTPROPERTYEX", {2, 2, bind_object_property}},
      {"SCHEMA_ID", of_schemas(false)},
      {"SCHEMA_NAME", of_schemas(true)},
      {"SQL_VARIANT_PROPERTY", {2, 2, bind_variant_property}},
      {"STATS_DATE", {2, 2, bind_stats_date}},
      {"TYPE_ID", of_types(false)},
      {"TYPE_NAME", of_types(true)},
      {"TYPEPROPERTY", {2, 2, bind_type_property}},
  };
}

}  // namespace sixty
