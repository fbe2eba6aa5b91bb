#include "actors/lib/sql/binder/property_functions.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <string>

#include "actors/lib/functions/collation_facts.hpp"
#include "actors/lib/sql/binder/catalog_terms.hpp"
#include "actors/lib/sql/binder/lookup.hpp"
#include "actors/lib/sql/binder/shown_ids.hpp"
#include "actors/lib/sql/binder/typing.hpp"

namespace sixty::sql::binder {
namespace {

using namespace std::string_view_literals;
using std::to_string;

/// What one thing has, by names in lower case.
class properties {
 public:
  explicit properties(const call_site& call) : call_(call) {}

  void number(const std::string& name, std::optional<int128> given, type_id type = type_id::int_) {
    values_[name] = make_integer(given, type);
  }
  void flag(const std::string& name, bool holds) { number(name, holds ? 1 : 0); }
  void text(const std::string& name, const std::string& given) { values_[name] = call_.name_constant(given); }

  /// `names` are separated by blanks.
  void flags(std::string_view names, bool hold) {
    for (const auto name : split(names, ' ')) flag(std::string(name), hold);
  }

  scalar operator[](const std::string& name) const {
    const auto found = values_.find(name);
    return found != values_.end() ? found->second : make_integer(std::nullopt);
  }

 private:
  const call_site& call_;
  std::map<std::string, scalar> values_;
};

/// The last argument, in lower case.
std::string wanted_property(const call_site& call) {
  return ascii_lower(call.constant(call.arguments.size() - 1, any_text).bytes);
}

/// With nothing found, the result could be of any type.
scalar finish(lookup& found) { return found.finish({.notes = {.is_untyped = true}}); }

void describe_table(const table_definition& table, properties& all) {
  const auto has_key = [&](index_definition::kind what) {
    return std::ranges::any_of(table.indexes, [&](const auto& each) { return each.second.what == what; });
  };
  all.flags("isindexed tablehasindex", table.storage != storage_kind::heap || !table.indexes.empty());
  all.flag("isindexable", true);
  all.flag("tablehasclustindex", table.storage != storage_kind::heap);
  all.flag("tablehasdefaultcnst",
           !std::ranges::all_of(table.columns, &std::string::empty, &column_definition::default_text));
  all.flag("tablehasidentity", table.identity.has_value());
  all.flag("tablehasnonclustindex", !table.indexes.empty());
  all.flag("tablehasprimarykey", has_key(index_definition::kind::primary_key));
  all.flag("tablehasuniquecnst", has_key(index_definition::kind::unique));
  all.flags(
      "tabledeletetriggercount tablefulltextbackgroundupdateindexon tablefulltextcatalogid "
      "tablefulltextchangetrackingon tablefulltextkeycolumn tablefulltextmergestatus "
      "tablefulltextpopulatestatus "
      "tablehasactivefulltextindex tablehascheckcnst tablehascolumnset tablehasdeletetrigger "
      "tablehasforeignkey "
      "tablehasforeignref tablehasinserttrigger tablehasrowguidcol tablehastextimage tablehastimestamp "
      "tablehasupdatetrigger tablehasvardecimalstorageformat tableinserttriggercount tableisfake "
      "tableislockedonbulkload tableismemoryoptimized tableispinned tabletemporaltype tabletextinrowlimit "
      "tableupdatetriggercount",
      false);
}

properties describe_object(const schema_object& object, const call_site& call) {
  const database_entry& database = call.context.objects.current_database();
  const std::string_view type = object.type;
  const bool is_constraint = object.parent != nullptr;
  const bool is_module = !is_constraint && object.table == nullptr;
  properties all(call);
  all.flags("istable isusertable", type == "U");
  all.flag("isview", type == "V");
  all.flag("isprocedure", type == "P");
  all.flag("isscalarfunction", type == "FN");
  all.flags("isinlinefunction istablefunction", type == "IF");
  all.flag("isconstraint", is_constraint);
  all.flag("isdefaultcnst", type == "D");
  all.flag("isprimarykey", type == "PK");
  all.flag("isuniquecnst", type == "UQ");
  all.flag("isexecuted", is_module);
  all.flag("ismsshipped", is_system_object(object));
  all.flags(
      "ischeckcnst isdefault isextendedproc isforeignkey isqueue isreplproc isrule issystemtable istrigger",
      false);
  all.number("schemaid", shown_id(*object.schema, database));
  all.number("ownerid", is_system_object(object) ? shown_id(*object.schema, database)
                                                 : schema::owner_of(securable_of(object, database)));
  if (is_constraint) {
    all.flag("cnstiscolumn", type == "D");
    all.flag("cnstisnonclustkey", type != "D");
    all.flags(
        "cnstisclustkey cnstisdeletecascade cnstisdisabled cnstisnotrepl cnstisnottrusted "
        "cnstisupdatecascade",
        false);
    return all;
  }
  all.flags("isansinullson isquotedidenton", true);
  all.flag("isencrypted", false);
  if (is_module) all.flags("execisansinullson execisquotedidenton", true);
  if (type == "P") all.flags("execisstartup execiswithnativecompilation", false);
  if (type == "V")
    all.flags("isindexed isindexable",
              locate(call.context.objects.view(), object.id).materialized() != nullptr);
  if (type == "U" || type == "V") {
    all.flags("hasaftertrigger hasdeletetrigger hasinserttrigger hasinsteadoftrigger hasupdatetrigger",
              false);
  }
  if (object.table != nullptr) describe_table(object.table->definition, all);
  return all;
}

scalar object_property(const schema_object& object, const std::string& wanted, const call_site& call) {
  if (same_word(call.written.text, "OBJECTPROPERTYEX")) {
    if (wanted == "basetype") return call.name_constant(fmt::format("{:2}", object.type));
    if (wanted == "cardinality" && object.table != nullptr)
      return make_integer(object.table->rows, type_id::bigint);
  }
  if (is_one_of(std::string_view(wanted), "isschemabound"sv, "isdeterministic"sv) &&
      is_one_of(object.type, "V"sv, "FN"sv, "IF"sv) && !is_system_object(object)) {
    const auto function = routine_of(object);
    // Only what is bound can be deterministic, and sixty does not work out whether it is.
    if ((!function || !function->is_schema_bound) &&
        call.context.objects.current_database().rules->rule_of(object.id) == nullptr)
      return make_integer(0);
    return make_integer(wanted == "isschemabound" ? std::optional(1) : std::nullopt);
  }
  return describe_object(object, call)[wanted];
}

/// Calls `add` for each object that the first argument could be the id of.
void for_objects(const call_site& call, const lookup& found,
                 const std::function<void(const schema_object&)>& add) {
  for (const auto& each :
       objects_for(call.arguments[0], call.context.objects.current_database(), call.context)) {
    if (found.may_want(to_string(each.id))) add(each);
  }
}

scalar bind_object_property(call_site& call) {
  const std::string wanted = wanted_property(call);
  lookup found(call, {0}, "I");
  for_objects(call, found, [&](const schema_object& each) {
    found.add({to_string(each.id)}, object_property(each, wanted, call));
  });
  return finish(found);
}

/// What columns, parameters and types share.
std::optional<int> type_property(const sql_type& type, std::string_view wanted) {
  const bool is_sized = type.has_length();
  if (wanted == "precision") return is_sized ? type.length : precision_of(type);
  if (wanted == "scale" && has_scale(type)) return type.scale;
  if (wanted == "charmaxlen" && is_sized) return type.length;
  if (wanted == "octetmaxlen" && is_sized) return type.declared_size();
  if (wanted == "usesansitrim" && is_sized && !type.is_national()) return 1;
  return std::nullopt;
}

std::optional<int> column_property(const column_definition& column, const schema_object& object,
                                   std::string_view wanted) {
  constexpr std::string_view never =
      "fulltexttypecolumn generatedalwaystype iscolumnset iscomputed iscursortype isfulltextindexed ishidden "
      "isidnotforrepl isoutparam isrowguidcol issparse isxmlindexable statisticalsemantics";
  static const auto nevers = split(never, ' ');
  if (std::ranges::count(nevers, wanted) > 0) return 0;
  if (wanted == "allowsnull") return column.nullable;
  if (wanted == "columnid") return column.id;
  if (wanted == "isindexable") return object.table != nullptr && !column.type.is_max();
  if (wanted == "isidentity") {
    return object.table != nullptr &&
           object.table->definition.identity.value_or(identity_rule()).column_id == column.id;
  }
  return type_property(column.type, wanted);
}

scalar bind_column_property(call_site& call) {
  const std::string wanted = wanted_property(call);
  lookup found(call, {0, 1}, "IN");
  for_objects(call, found, [&](const schema_object& each) {
    for (int ordinal = 0;
         const auto& column : object_columns(each, call.context.objects.current_database(), call.context)) {
      found.add({to_string(each.id), column.name},
                make_integer(wanted == "ordinal" ? ++ordinal : column_property(column, each, wanted)));
    }
    for (const auto& [name, id, type, is_output] : parameters_of(each, call.context)) {
      const column_definition as_column{id, name, type, true};
      found.add({to_string(each.id), name}, wanted == "isoutparam"
                                                ? make_integer(is_output ? 1 : 0)
                                                : make_integer(column_property(as_column, each, wanted)));
    }
  });
  return found.finish(make_integer(std::nullopt));
}

scalar bind_index_property(call_site& call) {
  const std::string wanted = wanted_property(call);
  lookup found(call, {0, 1}, "IN");
  for_objects(call, found, [&](const schema_object& each) {
    if (each.table == nullptr) return;
    const table_definition& table = each.table->definition;
    const auto add = [&](const numbered_index& index, bool is_statistics) {
      properties all(call);
      all.number("indexid", index.id);
      all.flag("isclustered", index.id == 1);
      all.flag("iscolumnstore", index.id == 1 && table.storage == storage_kind::columnstore);
      all.flag("isdisabled", index.is_disabled);
      all.flag("isstatistics", is_statistics);
      all.flag("isunique", index.what != index_definition::kind::index);
      all.flags("ispagelockdisallowed isrowlockdisallowed", true);
      all.flags(
          "indexfillfactor isautostatistics isfulltextkey ishypothetical "
          "isoptimizedforsequentialkey ispadindex",
          false);
      found.add({to_string(each.id), index.name}, all[wanted]);
    };
    for (const auto& index : indexes_of(table)) {
      if (index.id > 0) add(index, false);
    }
    for (const auto& [key, measured] : each.table->histograms) add({0, measured->name}, true);
  });
  return found.finish(make_integer(std::nullopt));
}

scalar bind_type_property(call_site& call) {
  const std::string wanted = wanted_property(call);
  lookup found(call, {0}, "N");
  for (const auto& [name, number] : type_numbers) {
    std::optional<int> given = type_property(widest_type(name), wanted);
    if (wanted == "allowsnull") given = name != "sysname";
    if (wanted == "ownerid") given = shown_id(system_schema(), call.context.objects.current_database());
    found.add({name}, make_integer(given));
    found.add({"sys." + name}, make_integer(given));
  }
  return found.finish(make_integer(std::nullopt));
}

/// What the server and a database share.
properties describe_collation(const std::string& name, const call_site& call) {
  const auto facts = functions::facts_of_collation(name).value_or(functions::collation_facts());
  properties all(call);
  all.number("comparisonstyle", facts.comparison_style);
  all.number("lcid", facts.locale);
  return all;
}

/// Windows collations have none, which is 0.
int sort_order_of(const std::string& collation_name) {
  static const std::map<std::string, int> orders{{"sql_latin1_general_cp1_cs_as", 51},
                                                 {"sql_latin1_general_cp1_ci_as", 52},
                                                 {"sql_latin1_general_cp1_ci_ai", 54}};
  const auto found = orders.find(ascii_lower(collation_name));
  return found != orders.end() ? found->second : 0;
}

scalar bind_collation_property(call_site& call) {
  const std::string wanted = wanted_property(call);
  const sql_type type = wanted == "sqlcharsetname"
                            ? call.name_constant("").type
                            : sql_type::of(wanted == "version" ? type_id::tinyint : type_id::int_);
  return make_call(operation::builtin, type,
                   list_of(call.as(0, any_text), make_constant(value::of_bytes(wanted), any_text)),
                   "collation_property");
}

scalar bind_database_property(call_site& call) {
  const std::string wanted = wanted_property(call);
  lookup found(call, {0}, "N");
  const auto add = [&](const database_entry& database) {
    properties all = describe_collation(database.collation_name, call);
    all.text("collation", database.collation_name);
    all.number("sqlsortorder", sort_order_of(database.collation_name), type_id::tinyint);
    all.text("edition", "DataWarehouse");
    all.number("maxsizeinbytes", -1, type_id::bigint);  // No limit.
    all.text("recovery", "SIMPLE");
    all.text("serviceobjective", call.context.statement.session.service_level);
    all.text("status", "ONLINE");
    all.text("updateability", "READ_WRITE");
    all.text("useraccess", "MULTI_USER");
    all.flags(
        "isansinulldefault isansinullsenabled isansipaddingenabled isansiwarningsenabled "
        "isarithmeticabortenabled "
        "isautocreatestatistics isautoupdatestatistics isnullconcat isquotedidentifiersenabled",
        true);
    all.flags(
        "isautoclose isautocreatestatisticsincremental isautoshrink isclone isclosecursorsoncommitenabled "
        "isdatabasesuspendedforsnapshotbackup isfulltextenabled isinstandby islocalcursorsdefault "
        "ismemoryoptimizedelevatetosnapshotenabled ismergepublished isnumericroundabortenabled "
        "isparameterizationforced ispublished isrecursivetriggersenabled issubscribed issyncwithbackup "
        "istornpagedetectionenabled isverifiedclone isxtpsupported",
        false);
    found.add({database.name}, all[wanted]);
  };
  for (const database_entry* database : call.context.objects.known_databases()) {
    if (database->id != temporary_database_id) add(*database);
  }
  add(empty_temporary_database(call.context.objects.view()));
  return finish(found);
}

scalar bind_server_property(call_site& call) {
  const std::string& collation_name = call.context.objects.view().defaults.collation_name;
  properties all = describe_collation(collation_name, call);
  all.text("collation", collation_name);
  all.number("sqlsortorder", sort_order_of(collation_name), type_id::tinyint);
  if (same_word(collation_name, default_collation_name)) {
    all.number("collationid", 872468488);
    all.text("sqlsortordername", "nocase_iso");
  }
  all.number("sqlcharset", 1, type_id::tinyint);
  all.text("sqlcharsetname", "iso_1");
  // Tools choose what to send by the edition, and these are a dedicated SQL pool's.
  all.number("engineedition", 6);
  all.number("editionid", 1674378470, type_id::bigint);
  all.text("edition", "SQL Azure");
  all.text("servername", "sixty");
  all.text("licensetype", "DISABLED");
  all.text("productlevel", "RTM");
  all.text("productversion", "12.0.2000.8");
  all.text("resourceversion", "12.00.2000");
  all.text("productmajorversion", "12");
  all.text("productminorversion", "0");
  all.text("productbuild", "2000");
  all.flags(
      "filestreamconfiguredlevel filestreameffectivelevel isadvancedanalyticsinstalled isclustered "
      "isfulltextinstalled ishadrenabled isintegratedsecurityonly islocaldb ispolybaseinstalled issingleuser "
      "isxtpsupported",
      false);
  scalar found = all[wanted_property(call)];
  found.notes.is_untyped = found.constant.null;
  return found;
}

scalar bind_connection_property(call_site& call) {
  properties all(call);
  all.text("auth_scheme", "SQL");
  all.text("protocol_type", "TSQL");
  // Only a driver's address is known.
  if (const std::string& peer = call.context.statement.session.peer; !peer.empty()) {
    all.text("net_transport", "TCP");
    all.text("physical_net_transport", "TCP");
    all.text("client_net_address", peer);
  }
  scalar found = all[wanted_property(call)];
  found.notes.is_untyped = found.constant.null;
  return found;
}

/// There are no assemblies.
scalar bind_assembly_property(call_site& /*call*/) { return {.notes = {.is_untyped = true}}; }

auto giving_variant(scalar (*bind)(call_site&)) {
  return [bind](call_site& call) { return as_variant_result(bind(call)); };
}

}  // namespace

function_table property_functions() {
  return {{"ASSEMBLYPROPERTY", {2, 2, giving_variant(bind_assembly_property)}},
          {"COLLATIONPROPERTY", {2, 2, giving_variant(bind_collation_property)}},
          {"COLUMNPROPERTY", {3, 3, bind_column_property}},
          {"CONNECTIONPROPERTY", {1, 1, giving_variant(bind_connection_property)}},
          {"DATABASEPROPERTYEX", {2, 2, giving_variant(bind_database_property)}},
          {"INDEXPROPERTY", {3, 3, bind_index_property}},
          {"OBJECTPROPERTY", {2, 2, bind_object_property}},
          {"OBJECTPROPERTYEX", {2, 2, giving_variant(bind_object_property)}},
          {"SERVERPROPERTY", {1, 1, giving_variant(bind_server_property)}},
          {"TYPEPROPERTY", {2, 2, bind_type_property}}};
}

}  // namespace sixty::sql::binder
