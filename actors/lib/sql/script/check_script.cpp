#include "actors/lib/sql/script/check_script.hpp"

#include <charconv>
#include <set>

#include "actors/lib/sql/binder/aggregates.hpp"
#include "actors/lib/sql/binder/functions.hpp"
#include "actors/lib/sql/binder/modules.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/sql/binder/windowing.hpp"
#include "actors/lib/sql/parser/lexer.hpp"
#include "actors/lib/sql/parser/mentions.hpp"
#include "actors/lib/sql/parser/parser.hpp"
#include "actors/lib/sql/script/rehearsal.hpp"
#include "actors/lib/sql/script/transaction_rules.hpp"
#include "messages/base/one_of.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::script {
namespace {

using kind = script_finding::kind;
using module_ptr = std::shared_ptr<const tsql::module_definition>;

/// Whether the statement named something that may be there when the script runs.
bool is_absence(errc number) {
  using enum errc;
  return is_one_of(number, unknown_object, unknown_procedure, unknown_schema, unknown_database,
                   unknown_principal, unknown_statistics, unknown_index, unknown_view, nothing_to_index,
                   nothing_to_truncate, nothing_to_alter, no_index_to_replace, nothing_to_rename,
                   nothing_of_kind_to_rename);
}

/// Whether it comes of the check's taking every branch, or of a warehouse that has run the script before.
bool is_leftover(errc number) {
  using enum errc;
  return is_one_of(number, object_exists, database_exists, principal_exists, index_exists, login_exists,
                   login_has_user, statistics_exist, second_clustered_index, unknown_constraint,
                   identity_insert_is_on, new_name_taken, master_key_exists);
}

/// Whether no variable's value could prevent it.
bool is_certain(errc number) {
  using enum errc;
  return is_one_of(number, unsupported, unknown_function, unknown_type, unknown_collation, bad_table_option,
                   bad_type_size, argument_count, unknown_column, no_column_to_alter, ambiguous_column,
                   not_grouped, having_not_grouped, unknown_qualifier, duplicate_alias, duplicate_column,
                   unnamed_table_column, set_widths_differ, insert_counts_differ, too_few_values,
                   too_many_values, too_few_selected, too_many_selected, subquery_too_wide, type_clash,
                   misplaced_aggregate, misplaced_window, not_a_condition, unknown_date_part,
                   unknown_parameter, missing_parameter, too_many_arguments, argument_repeated, not_an_output,
                   wrong_object_kind);
}

/// Its message, and the line that the message started with, if it did.
std::pair<std::string, std::optional<std::uint32_t>> without_position(const error& fault) {
  constexpr std::string_view lead = "Line ";
  const std::string& whole = fault.message;
  if (!whole.starts_with(lead)) return {whole, std::nullopt};
  std::uint32_t line = 1;
  std::from_chars(whole.data() + lead.size(), whole.data() + whole.size(), line);
  return {whole.substr(whole.find(": ") + 2), line};
}

bool reads_variables(const tsql::instruction& next) {
  // A definition is bound with no values when it runs, too.
  if (std::holds_alternative<tsql::define_statement>(next.what)) return false;
  tsql::lexer reader(next.text);
  for (tsql::token read = reader.next(); read.kind != tsql::token_kind::end; read = reader.next()) {
    if (read.kind == tsql::token_kind::variable) return true;
  }
  return false;
}

bool is_known_function(const tsql::identifier& name) {
  static const auto names = binder::function_names();
  const tsql::expression call{tsql::expression_kind::call, name.where, name.text};
  return std::ranges::binary_search(names, ascii_upper(name.text)) || binder::is_aggregate(call) ||
         binder::needs_window(call) || ascii_upper(name.text).starts_with("GROUPING");
}

module_ptr procedure_defined_by(const tsql::instruction& next) {
  const auto* define = std::get_if<tsql::define_statement>(&next.what);
  return define != nullptr && define->defined->type == "P" ? define->defined : nullptr;
}

class checker {
 public:
  checker(bool is_strict, rehearsal stage) : is_strict_(is_strict), stage_(std::move(stage)) {}

  /// A procedure can call one that is defined after it.
  void expect_procedures(const tsql::script& code) {
    for (const auto& each : code.instructions) {
      if (const module_ptr defined = procedure_defined_by(each)) promise(defined->name);
    }
  }

  void check(const tsql::checked_batch& batch) {
    ++at_.batch;
    const auto& [code, faults, functions, sources] = batch;
    for (const auto& each : sources) check_system_view(each);
    for (const auto& each : faults) add(kind::fault, each, 1);
    for (const auto& each : functions) {
      if (is_known_function(each)) continue;
      add(kind::fault,
          {errc::unknown_function,
           fmt::format("sixty does not support a function named {}.", ascii_upper(each.text))},
          each.where.line);
    }
    check(code);
  }

  /// A procedure may use tables that are made after it, so one that lacked some gets a second try.
  std::vector<script_finding> finish() {
    for (auto& [procedure, at, options, first_try] : std::exchange(waiting_, {})) {
      at_ = at;
      stage_.session.options = options;
      const auto second_try = findings_in(*procedure);
      std::ranges::copy(count_unresolved(second_try) < count_unresolved(first_try) ? second_try : first_try,
                        std::back_inserter(findings_));
    }
    std::ranges::stable_sort(findings_, {},
                             [](const script_finding& each) { return std::pair(each.batch, each.line); });
    return std::move(findings_);
  }

 private:
  struct place {
    std::size_t batch = 0;
    /// Within dynamic SQL, the line of the statement that runs it.
    std::optional<std::uint32_t> caller_line;
    bool is_in_procedure = false;
    bool is_in_transaction = false;
  };

  struct waiting_procedure {
    module_ptr procedure;
    place at;
    binder::session_options options;
    std::vector<script_finding> first_try;
  };

  static std::ptrdiff_t count_unresolved(const std::vector<script_finding>& findings) {
    return std::ranges::count(findings, kind::unresolved, &script_finding::what);
  }

  /// The script makes this, though the check may not see how.
  void promise(const tsql::dotted_name& name) { promised_.insert(name_key(name.parts.back())); }
  bool is_promised(const tsql::dotted_name& name) const {
    return promised_.contains(name_key(name.parts.back()));
  }

  void add(kind what, const error& fault, std::uint32_t line) {
    const auto [message, own_line] = without_position(fault);
    findings_.push_back(
        {what, at_.batch, at_.caller_line.value_or(own_line.value_or(line)), fault.number, message});
  }

  /// No script can make a system view, so one that is missing is a fault wherever it is named. Says whether
  /// it is missing.
  bool check_system_view(const tsql::dotted_name& name) {
    const auto fault = absence_of_system_view(name);
    if (!fault) return false;
    listed_.insert(fault->message);
    add(kind::fault, *fault, name.where.line);
    return true;
  }

  std::optional<error> absence_of_system_view(const tsql::dotted_name& name) const {
    const auto system = binder::system_view_name(name);
    if (!system) return std::nullopt;
    const binder::object_names objects(stage_.view, std::string(temporary_database));
    binder::statement_binding statement(stage_.session);
    statement.wants_only_columns = true;
    return attempt([&] {
      stage_.session.system_views->read(*system, objects.current_database(), {statement, objects}, nullptr);
    });
  }

  binder::variable_map declare_variables(const tsql::script& code) {
    binder::variable_map variables;
    for (const auto& each : code.variables) {
      scalar& held = variables[name_key(each.name.text)] = {.notes = {.is_untyped = true}};
      const auto fault =
          attempt([&] { held = binder::declare_variables({{each}}, stage_.objects()).begin()->second; });
      if (fault) add(kind::fault, *fault, each.name.where.line);
    }
    return variables;
  }

  void check(const tsql::script& code) {
    for (const auto& [what, where] : is_strict_ ? code.extensions : std::vector<tsql::identifier>()) {
      add(kind::fault, {errc::not_in_synapse, fmt::format("Synapse does not support {}.", what)}, where.line);
    }
    const binder::variable_map variables = declare_variables(code);
    std::size_t branch_end = 0;
    for (std::size_t i = 0; i < code.instructions.size(); ++i) {
      const tsql::instruction& next = code.instructions[i];
      stage_.session.variables = &variables;
      check(next, i < branch_end || next.handler);
      if (const auto* jump = std::get_if<tsql::jump_statement>(&next.what)) {
        branch_end = std::max(branch_end, jump->target);
      }
    }
    stage_.session.variables = nullptr;
  }

  /// `is_guarded` says that an IF or a TRY holds it.
  void check(const tsql::instruction& next, bool is_guarded) {
    if (const auto absence = stage_.supply_holder(next)) add(kind::unresolved, *absence, next.where.line);
    std::vector<error> extensions;
    const auto fault = attempt([&] { stage_.rehearse(next, extensions); });
    for (const auto& each : is_strict_ ? extensions : std::vector<error>()) {
      add(kind::fault, each, next.where.line);
    }
    if (const auto* name = tsql::name_defined_by(next.what);
        name != nullptr && (fault || at_.is_in_procedure)) {
      promise(*name);
    }
    if (fault) judge(*fault, next, is_guarded);
    follow_transaction(next);
    if (const module_ptr defined = procedure_defined_by(next)) check_procedure(defined);
    if (const auto* call = std::get_if<tsql::execute_statement>(&next.what); call != nullptr && !fault) {
      check_dynamic_sql(*call, next.where.line);
    }
  }

  void check_procedure(const module_ptr& procedure) {
    std::vector<script_finding> found = findings_in(*procedure);
    if (count_unresolved(found) > 0 && !at_.is_in_procedure) {
      waiting_.push_back({procedure, at_, stage_.session.options, std::move(found)});
    } else {
      std::ranges::move(found, std::back_inserter(findings_));
    }
  }

  /// What a procedure makes and sets is there only while it is checked.
  std::vector<script_finding> findings_in(const tsql::module_definition& procedure) {
    auto earlier = std::exchange(findings_, {});
    const place at = std::exchange(at_, {at_.batch, at_.caller_line, true});
    const snapshot view = stage_.view;
    const binder::session_options options = stage_.session.options;
    check(procedure.code);
    stage_.session.options = options;
    stage_.view = view;
    at_ = at;
    return std::exchange(findings_, std::move(earlier));
  }

  void check_dynamic_sql(const tsql::execute_statement& call, std::uint32_t line) {
    const bool has_parameters =
        call.procedure && same_word(call.procedure->parts.back(), "sp_executesql") && !call.arguments.empty();
    if (call.procedure && !has_parameters) return;
    const place at = at_;
    const binder::session_options options = stage_.session.options;
    at_.caller_line = at.caller_line.value_or(line);
    const auto fault = attempt([&] {
      const auto text = stage_.text_of(has_parameters ? call.arguments[0].value : call.computed);
      const auto parameters = has_parameters && call.arguments.size() > 1
                                  ? stage_.text_of(call.arguments[1].value)
                                  : std::optional<std::string>("");
      if (!text || !parameters)
        return add(kind::partial, {errc::bad_argument, "What it runs is not known."}, line);
      check(tsql::parse_batch(*text, *parameters, options.quotes_names));
    });
    if (fault) add(kind::fault, *fault, line);
    stage_.session.options = options;
    at_.caller_line = at.caller_line;
  }

  void follow_transaction(const tsql::instruction& next) {
    if (const auto barred =
            is_strict_ && at_.is_in_transaction ? barred_from_transactions(next.what) : std::nullopt) {
      add(kind::fault,
          {errc::not_in_synapse, fmt::format("Synapse does not support {} within a transaction.", *barred)},
          next.where.line);
    }
    using enum tsql::transaction_statement::kind;
    const auto* border = std::get_if<tsql::transaction_statement>(&next.what);
    if (border != nullptr && border->what != save) at_.is_in_transaction = border->what == begin;
  }

  void judge(const error& fault, const tsql::instruction& of, bool is_guarded) {
    const std::uint32_t line = of.where.line;
    // The parser's lists have these, unless they are in dynamic SQL.
    const bool is_listed = !at_.caller_line && (fault.number == errc::unknown_function ||
                                                listed_.contains(without_position(fault).first));
    if (is_listed || is_leftover(fault.number)) return;
    if (fault.number == errc::nothing_to_drop) {
      if (!is_guarded && !drops_what_is_promised(of)) add(kind::unresolved, fault, line);
    } else if (fault.number == errc::unknown_procedure) {
      judge_missing_procedure(fault, std::get<tsql::execute_statement>(of.what).procedure.value());
    } else if (is_absence(fault.number)) {
      judge_absence(fault, of);
    } else {
      add(is_certain(fault.number) || !reads_variables(of) ? kind::fault : kind::partial, fault, line);
    }
  }

  bool drops_what_is_promised(const tsql::instruction& next) const {
    const auto* drop = std::get_if<tsql::drop_objects_statement>(&next.what);
    return drop != nullptr &&
           std::ranges::any_of(drop->names, [&](const auto& each) { return is_promised(each); });
  }

  void judge_missing_procedure(const error& fault, const tsql::dotted_name& procedure) {
    const std::string name = ascii_lower(procedure.parts.back());
    const bool is_of_system =
        binder::system_view_name(procedure) ||
        (!binder::names_schema(procedure) && (name.starts_with("sp_") || name.starts_with("xp_")));
    const std::uint32_t line = procedure.where.line;
    if (is_of_system && !is_promised(procedure)) {
      return add(kind::fault,
                 {errc::unsupported, fmt::format("sixty does not support a procedure named {}.", name)},
                 line);
    }
    if (!is_promised(procedure)) add(kind::unresolved, fault, line);
    add(kind::partial, fault, line);
  }

  /// Binding stops at the first name that is missing, so the others are looked up here, as are its types.
  void judge_absence(const error& fault, const tsql::instruction& of) {
    const auto [names, types] = tsql::mentions_in(of.what);
    bool is_explained = false;
    for (const auto& name : names) {
      if (binder::system_view_name(name)) {
        is_explained |= at_.caller_line ? check_system_view(name) : absence_of_system_view(name).has_value();
      } else if (const auto absence = stage_.absence_of(name)) {
        is_explained = true;
        if (!is_promised(name))
          add(is_absence(absence->number) ? kind::unresolved : kind::fault, *absence, name.where.line);
      }
    }
    for (const auto& type : types) {
      if (const auto bad = attempt([&] { binder::resolve_type(type, 1, {}); }))
        add(kind::fault, *bad, of.where.line);
    }
    if (!is_explained) add(kind::unresolved, fault, of.where.line);
    add(kind::partial, fault, of.where.line);
  }

  bool is_strict_;
  rehearsal stage_;
  place at_;
  std::vector<script_finding> findings_;
  /// What has been said of missing system views.
  std::set<std::string> listed_;
  std::vector<waiting_procedure> waiting_;
  /// By the name_key of their last parts.
  std::set<std::string> promised_;
};

}  // namespace

std::vector<script_finding> check_script(const std::vector<std::string>& batches, bool is_strict,
                                         const snapshot& view, schema::identity who,
                                         binder::session_facts session, const rehearser& prepare) {
  checker checking(is_strict, rehearsal(view, who, std::move(session), prepare));
  std::vector<tsql::checked_batch> parsed;
  parsed.reserve(batches.size());
  for (const auto& each : batches)
    checking.expect_procedures(parsed.emplace_back(tsql::parse_for_check(each)).code);
  for (const auto& each : parsed) checking.check(each);
  return checking.finish();
}

}  // namespace sixty::sql::script
