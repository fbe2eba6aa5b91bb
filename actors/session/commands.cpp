#include "actors/session/commands.hpp"

#include <algorithm>
#include <array>

#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/script/transaction_rules.hpp"
#include "actors/lib/store/store_url.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

constexpr std::size_t synapse_call_depth = 8;

// What is so of every statement of a kind.
constexpr unsigned is_flow = 1;
constexpr unsigned runs_under_fmtonly = 2;
/// It names nothing in the catalog, or only one thing.
constexpr unsigned is_always_light = 4;

struct command_row {
  std::size_t kind;
  preparation (*prepare)(const tsql::statement&, const preparing&);
  unsigned traits;
};

/// A statement with no `prepare` of its own is one that only changes the catalog, and has a `bind_changes`.
template <class Statement>
command_row row(unsigned traits = 0) {
  const auto prepare_any = [](const tsql::statement& any, const preparing& given) {
    const auto& written = std::get<Statement>(any);
    if constexpr (requires { prepare(written, given); }) {
      return prepare(written, given);
    } else {
      return prepare_definition({sql::binder::bind_changes(written, given.context)});
    }
  };
  return {tsql::statement(std::in_place_type<Statement>).index(), prepare_any, traits};
}

const command_row& row_for(const tsql::statement& written) {
  static const std::array rows{
      row<tsql::alter_database_statement>(),
      row<tsql::alter_materialized_statement>(),
      row<tsql::alter_table_statement>(),
      row<tsql::authorization_statement>(),
      row<tsql::call_end_statement>(is_flow | runs_under_fmtonly | is_always_light),
      row<tsql::copy_statement>(),
      row<tsql::create_database_statement>(),
      row<tsql::create_schema_statement>(),
      row<tsql::create_table_statement>(),
      row<tsql::cursor_statement>(is_flow),
      row<tsql::dbcc_statement>(),
      row<tsql::declare_table_statement>(is_flow | runs_under_fmtonly | is_always_light),
      row<tsql::define_statement>(),
      row<tsql::drop_database_statement>(),
      row<tsql::drop_index_statement>(),
      row<tsql::drop_objects_statement>(),
      row<tsql::drop_schema_statement>(),
      row<tsql::drop_statistics_statement>(),
      row<tsql::execute_statement>(runs_under_fmtonly),
      row<tsql::external_statement>(),
      row<tsql::impersonate_statement>(runs_under_fmtonly),
      row<tsql::jump_statement>(is_flow | runs_under_fmtonly),
      row<tsql::kill_statement>(),
      row<tsql::load_statement>(runs_under_fmtonly),
      row<tsql::master_key_statement>(),
      row<tsql::measure_statement>(),
      row<tsql::membership_statement>(),
      row<tsql::option_statement>(runs_under_fmtonly | is_always_light),
      row<tsql::permission_statement>(),
      row<tsql::policy_statement>(),
      row<tsql::principal_statement>(),
      row<tsql::print_statement>(is_flow | runs_under_fmtonly),
      row<tsql::query_statement>(runs_under_fmtonly),
      row<tsql::raiserror_statement>(is_flow | is_always_light),
      row<tsql::rename_statement>(),
      row<tsql::return_statement>(is_flow | runs_under_fmtonly),
      row<tsql::show_statistics_statement>(runs_under_fmtonly),
      row<tsql::space_used_statement>(runs_under_fmtonly),
      row<tsql::throw_statement>(is_always_light),
      row<tsql::transaction_statement>(runs_under_fmtonly | is_always_light),
      row<tsql::transfer_statement>(),
      row<tsql::upkeep_statement>(),
      row<tsql::use_statement>(runs_under_fmtonly | is_always_light),
      row<tsql::verify_statement>(),
      row<tsql::wait_statement>(is_always_light),
      row<tsql::workload_statement>(),
  };
  static_assert(std::tuple_size_v<decltype(rows)> == std::variant_size_v<tsql::statement>,
                "Each statement needs a row.");
  return *std::ranges::find(rows, written.index(), &command_row::kind);
}

/// It neither reads a table nor counts its rows, and calls no function that a user wrote.
bool is_plain(const tsql::expression& written) {
  const bool may_read = written.kind == tsql::expression_kind::call &&
                        (!written.name.empty() || ascii_upper(written.text).starts_with("OBJECTPROPERTY"));
  return !written.subquery && !may_read && std::ranges::all_of(written.operands, is_plain);
}

bool is_plain_query(const tsql::query& written) {
  const auto is_plain_row = [](const auto& row) { return std::ranges::all_of(row, is_plain); };
  const tsql::select_block& block = written.block;
  return written.with.empty() && written.operands.empty() && block.from.empty() && !block.filter &&
         std::ranges::all_of(written.rows, is_plain_row) &&
         std::ranges::all_of(block.items, is_plain, &tsql::select_item::value);
}

bool only_watches(const tsql::statement& written) {
  if (const auto* query = std::get_if<tsql::query_statement>(&written)) {
    return query->to == tsql::query_statement::destination::client;
  }
  const auto* call = std::get_if<tsql::execute_statement>(&written);
  return call != nullptr && call->procedure && call->procedure->parts.back() == "sp_sixty_advise";
}

void check_against_synapse(const tsql::statement& next, const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  const sql::script::frame& top = given.job->calls.top();
  // As there, none of such a batch runs.
  if (!top.code->extensions.empty())
    objects.beyond_synapse(top.code->extensions[0].where, top.code->extensions[0].text);
  if (top.procedure_id != 0 && given.job->calls.depth() > synapse_call_depth + 2) {
    objects.beyond_synapse(given.where, "procedures nested more than 8 deep");
  }
  if (const auto barred =
          given.session.has_begun_explicitly ? sql::script::barred_from_transactions(next) : std::nullopt) {
    objects.beyond_synapse(given.where, fmt::format("{} within a transaction", *barred));
  }
  const auto* query = std::get_if<tsql::query_statement>(&next);
  if (query != nullptr && query->to == tsql::query_statement::destination::client &&
      given.session.work.state() == static_cast<int>(schema::transaction::health::doomed)) {
    objects.beyond_synapse(given.where, "SELECT between an error in a transaction and the ROLLBACK");
  }
}

/// Under SET SHOWPLAN_XML ON, these run because they change nothing and decide what later plans are. Jumps do
/// not, so every branch is planned once.
bool runs_for_plans(const tsql::statement& written, const preparing& given) {
  if (const auto* query = std::get_if<tsql::query_statement>(&written)) {
    return query->to == tsql::query_statement::destination::variables && is_plain_query(query->body);
  }
  if (const auto* option = std::get_if<tsql::option_statement>(&written)) {
    return given.context.statement.session.call_depth == 0 && !given.job->is_estimate() &&
           option->names == std::vector<std::string>{"SHOWPLAN_XML"};
  }
  return std::holds_alternative<tsql::execute_statement>(written) ||
         std::holds_alternative<tsql::call_end_statement>(written) ||
         std::holds_alternative<tsql::declare_table_statement>(written) ||
         std::holds_alternative<tsql::use_statement>(written);
}

}  // namespace

preparation prepare_statement(const tsql::statement& written, const preparing& given) {
  if (!given.is_check()) {
    if (!only_watches(written)) refuse_watcher(given.session);
    check_against_synapse(written, given);
    if (given.session.options.gives_only_plans && !runs_for_plans(written, given)) {
      const auto* query = std::get_if<tsql::query_statement>(&written);
      // A plan would show the text of a procedure that the identity may only run.
      return query != nullptr && !given.job->calls.top().is_private ? prepare_showplan(*query, given)
                                                                    : nothing_to_do();
    }
  }
  return row_for(written).prepare(written, given);
}

bool is_request(const tsql::statement& written) {
  if (const auto* query = std::get_if<tsql::query_statement>(&written)) {
    return query->to != tsql::query_statement::destination::variables;
  }
  return (row_for(written).traits & is_flow) == 0;
}

std::string label_of(const tsql::statement& written) {
  if (const auto* query = std::get_if<tsql::query_statement>(&written)) return query->options.label;
  const auto* copy = std::get_if<tsql::copy_statement>(&written);
  return copy != nullptr ? copy->label : "";
}

bool has_secret(const tsql::statement& written) {
  if (const auto* principal = std::get_if<tsql::principal_statement>(&written))
    return principal->password.has_value();
  if (const auto* key = std::get_if<tsql::master_key_statement>(&written)) return key->password.has_value();
  if (const auto* external = std::get_if<tsql::external_statement>(&written))
    return external->options.contains("SECRET");
  const auto* copy = std::get_if<tsql::copy_statement>(&written);
  const auto has_query = [](const std::string& location) {
    return storage::without_query(location) != location;
  };
  return copy != nullptr && (copy->credential || copy->error_credential || has_query(copy->error_folder) ||
                             std::ranges::any_of(copy->locations, has_query));
}

bool runs_for_columns(const tsql::statement& written) {
  return (row_for(written).traits & runs_under_fmtonly) != 0;
}

bool is_light(const tsql::instruction& next) {
  using destination = tsql::query_statement::destination;
  constexpr std::size_t longest = 1024;
  if (next.text.size() > longest) return false;
  if (const auto* query = std::get_if<tsql::query_statement>(&next.what)) {
    const bool is_change = query->to == destination::change || query->to == destination::merge;
    return !is_change && query->outputs.empty() && is_plain_query(query->body);
  }
  if (const auto* jump = std::get_if<tsql::jump_statement>(&next.what))
    return !jump->unless || is_plain(*jump->unless);
  if (const auto* end = std::get_if<tsql::return_statement>(&next.what))
    return !end->value || is_plain(*end->value);
  if (const auto* cursor = std::get_if<tsql::cursor_statement>(&next.what))
    return cursor->what != tsql::cursor_statement::kind::open;
  if (const auto* print = std::get_if<tsql::print_statement>(&next.what)) return is_plain(print->text);
  return (row_for(next.what).traits & is_always_light) != 0;
}

bool is_plain_insert(const tsql::query_statement& written) {
  return written.to == tsql::query_statement::destination::table &&
         written.body.what == tsql::query::kind::values && written.outputs.empty() &&
         is_plain_query(written.body);
}

// A driver that joins statements into a batch takes each DONE for the next one's answer. So an IF is answered
// by the branch that it takes, and by itself only if it takes none.
bool is_answered(const sql::script::frame& batch) {
  if (batch.instruction().is_preamble) return false;
  const tsql::statement& ended = batch.instruction().what;
  if (const auto* query = std::get_if<tsql::query_statement>(&ended)) return !query->is_declaration;
  const auto* test = std::get_if<tsql::jump_statement>(&ended);
  if (test == nullptr) return true;
  if (!test->unless || batch.next == batch.current + 1 || batch.next == 0) return false;
  const auto* over_else = std::get_if<tsql::jump_statement>(&batch.code->instructions[batch.next - 1].what);
  return over_else == nullptr || over_else->unless || over_else->target <= batch.next;
}

statement_kind kind_of(const tsql::statement& written) {
  using destination = tsql::query_statement::destination;
  if (const auto* query = std::get_if<tsql::query_statement>(&written);
      query != nullptr && !query->is_declaration) {
    switch (query->to) {
      case destination::client: return statement_kind::select;
      case destination::variables: return statement_kind::other;
      case destination::table: return statement_kind::insert;
      case destination::new_table: return statement_kind::select_into;
      case destination::change: return statement_kind::change;
      case destination::merge: return statement_kind::merge;
    }
  }
  if (std::holds_alternative<tsql::copy_statement>(written)) return statement_kind::load;
  if (row_for(written).traits == 0) return statement_kind::definition;
  const auto* border = std::get_if<tsql::transaction_statement>(&written);
  const bool commits = border != nullptr && border->what == tsql::transaction_statement::kind::commit;
  return commits ? statement_kind::commit : statement_kind::other;
}

void refuse_watcher(const session_state& session) {
  if (!session.settings.is_recorded() && session.settings.login_id != owner_id) {
    fail(errc::database_permission_denied, "A watcher reads only system views.");
  }
}

}  // namespace sixty
