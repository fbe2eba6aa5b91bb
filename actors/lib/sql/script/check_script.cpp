#include "actors/lib/sql/script/check_script.hpp"

#include <charconv>
#include <set>

#include "actors/lib/schema/apply_changes.hpp"
#include "actors/lib/sql/binder/aggregates.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/functions.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/windowing.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/sql/script/set_options.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::script {
namespace {

bool is_among(errc number, std::initializer_list<errc> numbers) {
  return std::ranges::count(numbers, number) > 0;
}

bool is_known_function(const tsql::identifier& name) {
  static const auto names = binder::function_names();
  const tsql::expression call{tsql::expression_kind::call, name.where, name.text};
  return std::ranges::binary_search(names, ascii_upper(name.text)) || binder::is_aggregate(call) ||
         binder::needs_window(call) || ascii_upper(name.text).starts_with("GROUPING");
}

class checker {
 public:
  checker(bool is_strict, snapshot view, schema::identity who, binder::session_facts session,
          const rehearser& prepare)
      : prepare_(prepare),
        is_strict_(is_strict),
        view_(std::move(view)),
        who_(who),
        session_(std::move(session)) {
    session_.random_after = nullptr;  // A seed in the script must not reach the session that checks it.
    view_.databases.emplace(name_key(temporary_database), empty_temporary_database(view_));
  }

  /// A procedure can call one that is defined after it.
  void expect_procedures(const tsql::script& code) {
    for (const auto& each : code.instructions) {
      const auto* define = std::get_if<tsql::define_statement>(&each.what);
      if (define != nullptr && define->defined->type == "P")
        procedures_.insert(name_key(define->defined->name.parts.back()));
    }
  }

  void check(const tsql::checked_batch& batch) {
    ++batch_;
    const auto& [code, faults, functions, sources] = batch;
    for (const auto& each : sources) check_source(each);
    for (const auto& each : faults) add(each, 1);
    for (const auto& each : functions) {
      if (!is_known_function(each)) {
        add({errc::unknown_function,
             fmt::format("sixty does not support a function named {}.", ascii_upper(each.text))},
            each.where.line);
      }
    }
    for (const auto& [what, where] : is_strict_ ? code.extensions : std::vector<tsql::identifier>()) {
      add({errc::not_in_synapse, fmt::format("Synapse does not support {}.", what)}, where.line);
    }
    check(code);
  }

  std::vector<script_finding> findings;

 private:
  void add(error fault, std::uint32_t line, bool is_fault = true) {
    constexpr std::string_view lead = "Line ";
    if (fault.message.starts_with(lead)) {
      std::from_chars(fault.message.data() + lead.size(), fault.message.data() + fault.message.size(), line);
      fault.message.erase(0, fault.message.find(": ") + 2);
    }
    const auto says_more = [&](const script_finding& earlier) {
      return earlier.batch == batch_ && earlier.line == line && earlier.number == fault.number;
    };
    if (!is_fault && std::ranges::any_of(findings, says_more)) return;
    findings.push_back(
        {batch_, line, is_fault ? std::optional(fault.number) : std::nullopt, std::move(fault.message)});
  }

  /// No script can make a system view, so one that is missing is a fault wherever it is named.
  void check_source(const tsql::dotted_name& name) {
    const auto system = binder::system_view_name(name);
    if (!system) return;
    const binder::object_names objects(view_, std::string(temporary_database));
    binder::statement_binding statement(session_);
    statement.wants_only_columns = true;
    if (const auto fault = attempt([&] {
          session_.system_views->read(*system, objects.current_database(), {statement, objects}, nullptr);
        })) {
      add(*fault, name.where.line);
    }
  }

  void check(const tsql::script& code) {
    binder::variable_map variables;
    for (const auto& each : code.variables) {
      variables[name_key(each.name.text)] = {.notes = {.is_untyped = true}};
      const auto fault = attempt([&] {
        variables[name_key(each.name.text)] =
            binder::declare_variables({{each}}, binder::object_names(view_, session_.options.database))
                .begin()
                ->second;
      });
      if (fault) add(*fault, each.name.where.line);
    }
    for (const auto& each : code.instructions) {
      std::vector<error> extensions;
      session_.variables = &variables;
      const auto fault = attempt([&] { rehearse(each, extensions); });
      for (const auto& extension : is_strict_ ? extensions : std::vector<error>()) {
        add(extension, each.where.line);
      }
      if (fault) judge(*fault, each);
      follow_transaction(each);
      // A procedure's tables are there only while it is checked.
      if (const auto* define = std::get_if<tsql::define_statement>(&each.what);
          define != nullptr && define->defined->type == "P") {
        const snapshot before = view_;
        check(define->defined->code);
        view_ = before;
      }
    }
  }

  void follow_transaction(const tsql::instruction& next) {
    if (const auto barred =
            is_strict_ && is_in_transaction_ ? barred_from_transactions(next.what) : std::nullopt) {
      add({errc::not_in_synapse, fmt::format("Synapse does not support {} within a transaction.", *barred)},
          next.where.line);
    }
    using enum tsql::transaction_statement::kind;
    const auto* border = std::get_if<tsql::transaction_statement>(&next.what);
    if (border != nullptr && border->what != save) is_in_transaction_ = border->what == begin;
  }

  void judge(const error& fault, const tsql::instruction& of) {
    using enum errc;
    if (fault.number == unknown_function) return;  // The parser's list has it.
    const bool is_certain =
        is_among(fault.number, {unsupported, unknown_type, unknown_collation, bad_table_option, bad_type_size,
                                argument_count, unknown_column, errc::no_column_to_alter, ambiguous_column,
                                not_grouped, errc::having_not_grouped});
    // What is there when the script runs, and what its variables hold, is not known.
    const bool is_unknown =
        is_among(fault.number, {unknown_object, unknown_procedure, unknown_schema, unknown_database,
                                unknown_principal, unknown_statistics, unknown_index, errc::nothing_to_index,
                                errc::nothing_to_truncate, errc::nothing_to_alter, errc::no_index_to_replace,
                                errc::nothing_to_rename, errc::nothing_of_kind_to_rename}) ||
        of.text.find('@') != std::string::npos;
    if (is_certain ||
        !is_among(fault.number,
                  {object_exists, database_exists, principal_exists, index_exists, login_exists,
                   login_has_user, statistics_exist, nothing_to_drop, errc::second_clustered_index,
                   errc::unknown_constraint, errc::identity_insert_is_on, errc::new_name_taken})) {
      add(fault, of.where.line, is_certain || !is_unknown);
    }
  }

  void apply(const change_list& changes) {
    snapshot next = view_;
    schema::apply_changes(changes, next);
    view_ = std::move(next);
  }

  /// So that a table which the warehouse has already is checked all the same.
  void make_room_for(const tsql::dotted_name& name) {
    const binder::object_names objects(view_, session_.options.database, who_);
    if (const binder::found_table old = objects.find(name); old.table) apply({change::drop_table{old.id()}});
  }

  void rehearse(const tsql::instruction& next, std::vector<error>& extensions) {
    const auto* query = std::get_if<tsql::query_statement>(&next.what);
    if (query != nullptr && query->to == tsql::query_statement::destination::new_table)
      make_room_for(query->table);
    if (const auto* create = std::get_if<tsql::create_table_statement>(&next.what))
      make_room_for(create->name);
    const binder::object_names objects(view_, session_.options.database, who_, {.listed = &extensions});
    binder::statement_binding statement(session_);
    const binder::binding context{statement, objects};
    change_list changes;
    const auto fault = attempt([&] { changes = prepare_(next, context); });
    if (fault && fault->number == errc::unknown_procedure) {
      return check_missing(std::get<tsql::execute_statement>(next.what).procedure.value(), objects);
    }
    if (fault) throw failure(*fault);
    follow_settings(next.what, context);
    apply(changes);
  }

  void follow_settings(const tsql::statement& written, const binder::binding& context) {
    if (const auto* set = std::get_if<tsql::option_statement>(&written))
      set_options(session_.options, *set, context);
    if (const auto* use = std::get_if<tsql::use_statement>(&written)) {
      session_.options.database =
          context.objects.database_named(use->database.text, use->database.where).name;
    }
  }

  void check_missing(const tsql::dotted_name& procedure, const binder::object_names& objects) const {
    const std::string name = ascii_lower(procedure.parts.back());
    if (procedures_.contains(name_key(name))) return;
    const bool is_of_system =
        binder::system_view_name(procedure) ||
        (!binder::names_schema(procedure) && (name.starts_with("sp_") || name.starts_with("xp_")));
    if (is_of_system) tsql::fail_unsupported(procedure.where, "a procedure named " + name);
    fail(errc::unknown_procedure, "{}", objects.describe_missing(procedure));
  }

  const rehearser& prepare_;
  bool is_strict_;
  snapshot view_;
  schema::identity who_;
  binder::session_facts session_;
  /// Those that the script defines, by name_key.
  std::set<std::string> procedures_;
  std::size_t batch_ = 0;
  bool is_in_transaction_ = false;
};

}  // namespace

std::vector<script_finding> check_script(const std::vector<std::string>& batches, bool is_strict,
                                         const snapshot& view, schema::identity who,
                                         binder::session_facts session, const rehearser& prepare) {
  checker checking(is_strict, view, who, std::move(session), prepare);
  std::vector<tsql::checked_batch> parsed;
  parsed.reserve(batches.size());
  for (const auto& each : batches)
    checking.expect_procedures(parsed.emplace_back(tsql::parse_for_check(each)).code);
  for (const auto& each : parsed) checking.check(each);
  std::ranges::stable_sort(checking.findings, {},
                           [](const script_finding& each) { return std::pair(each.batch, each.line); });
  return std::move(checking.findings);
}

std::optional<std::string_view> barred_from_transactions(const tsql::statement& next) {
  const auto* query = std::get_if<tsql::query_statement>(&next);
  const auto* create = std::get_if<tsql::create_table_statement>(&next);
  const auto* begin = std::get_if<tsql::transaction_statement>(&next);
  if (query != nullptr && query->explained) return "EXPLAIN";
  if (begin != nullptr && begin->what == tsql::transaction_statement::kind::begin) return "BEGIN TRANSACTION";
  if (std::holds_alternative<tsql::create_database_statement>(next) ||
      std::holds_alternative<tsql::drop_database_statement>(next)) {
    return "CREATE and DROP DATABASE";
  }
  if (create != nullptr || (query != nullptr && query->to == tsql::query_statement::destination::new_table)) {
    return "CREATE TABLE";
  }
  return std::nullopt;
}

}  // namespace sixty::sql::script
