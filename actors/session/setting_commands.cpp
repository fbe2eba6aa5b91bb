// Statements that change the session itself: USE, SET, transactions and EXECUTE AS.
#include "actors/lib/sql/binder/bind_principals.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/script/set_options.hpp"
#include "actors/session/commands.hpp"

namespace sixty {
namespace {

constexpr std::size_t most_impersonations = 32;

action change_transaction(tsql::transaction_statement::kind what, std::string name, session_state& session) {
  using enum tsql::transaction_statement::kind;
  if ((what == save || what == roll_back) && session.work.depth() == 0) {
    fail(errc::no_transaction_to_roll_back,
         "The {} TRANSACTION request has no corresponding BEGIN TRANSACTION.",
         what == save ? "SAVE" : "ROLLBACK");
  }
  switch (what) {
    case begin:
      session.begin_implicitly();
      session.work.begin(std::move(name));
      session.has_begun_explicitly = true;
      break;
    case commit: session.work.leave(); return next::commit();
    case save:
      session.work.check_sound();
      session.work.save(std::move(name));
      break;
    case roll_back: session.work.roll_back(name); break;
  }
  return next::done();
}

}  // namespace

preparation prepare(const tsql::use_statement& written, const preparing& given) {
  const sql::binder::object_names& objects = given.context.objects;
  const auto& [name, where] = written.database;
  const database_entry& database = objects.database_named(name, where);
  if (database.id == temporary_database_id) tsql::fail_unsupported(where, "USE tempdb");
  // Drivers send it for the database that they have connected to.
  if (!same_name(database.name, given.context.statement.session.options.database))
    objects.beyond_synapse(where, "USE");
  return {[name = database.name](statement_scope& scope) {
    scope.session.options.database = name;
    return next::done();
  }};
}

preparation prepare(const tsql::option_statement& written, const preparing& /*given*/) {
  return when_run([&written](statement_scope& scope, const sql::binder::binding& context) {
    sql::script::set_options(scope.session.options, written, context);
    return next::done();
  });
}

preparation prepare(const tsql::transaction_statement& written, const preparing& given) {
  const std::string name =
      written.name ? sql::binder::value_of(*written.name, sql::binder::any_text, given.context).bytes : "";
  return {[&written, name](statement_scope& scope) {
    action made = change_transaction(written.what, name, scope.session);
    if (scope.session.options.closes_cursors && scope.session.work.depth() == 0) {
      for (auto* holder : {&scope.session.cursors, &scope.job.calls.top().cursors}) {
        for (auto& [key, each] : *holder) each.rows.reset();
      }
    }
    return made;
  }};
}

preparation prepare(const tsql::impersonate_statement& written, const preparing& /*given*/) {
  return when_run([&written](statement_scope& scope, const sql::binder::binding& context) {
    auto& stack = scope.session.options.impersonations;
    const std::size_t depth = scope.job.calls.depth();
    if (written.name) {
      if (stack.size() == most_impersonations) {
        fail(errc::calls_too_deep, "EXECUTE AS nests {} deep at most. Use REVERT.", most_impersonations);
      }
      const tsql::identifier name{sql::binder::value_of(*written.name, sql::binder::any_text, context).bytes,
                                  written.name->where};
      stack.push_back({sql::binder::impersonated(name, written.is_login, context.objects),
                       written.may_revert ? std::optional(depth) : std::nullopt});
    } else if (!stack.empty() && !stack.back().call_depth) {
      fail(errc::cannot_impersonate, "EXECUTE AS ... WITH NO REVERT lasts as long as the session.");
    } else if (!stack.empty() && stack.back().call_depth == depth) {
      stack.pop_back();
    }
    return next::done();
  });
}

}  // namespace sixty
