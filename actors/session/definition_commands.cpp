// The definitions that do more than change the catalog, and the tuple mover's work on a table.
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/schema/locks.hpp"
#include "actors/lib/sql/binder/bind_alteration.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/misplaced_rows.hpp"
#include "actors/lib/sql/materialized/keep_view.hpp"
#include "actors/session/commands.hpp"

namespace sixty {
namespace {

lock_set locks_to_alter(const tsql::alter_table_statement& written,
                        const sql::binder::object_names& objects) {
  lock_set locks;
  const auto lock = [&](const tsql::dotted_name& name) {
    schema::add_lock(locks, objects.table(name, "ALTER").id(), lock_mode::exclusive);
  };
  const bool only_tidies = std::holds_alternative<tsql::alteration::reorganize>(written.action) ||
                           std::holds_alternative<tsql::alteration::rebuild>(written.action);
  if (!only_tidies) lock(written.table);
  if (const auto* moving = std::get_if<tsql::alteration::switch_rows>(&written.action)) lock(moving->target);
  return locks;
}

/// The steps see the variables and rights of the statement that they stand for.
action run_in_its_place(statement_scope& scope, const tsql::script& steps) {
  const sql::script::frame& caller = scope.job.calls.top();
  scope.job.push(steps);
  scope.job.calls.top().variables = caller.variables;
  scope.job.calls.top().link = caller.link;
  return next::done();
}

preparation prepare_view_change(const change_list& changes, const preparing& given) {
  preparation prepared = prepare_definition({changes});
  prepared.locks =
      schema::with_locks(std::move(prepared.locks).value(),
                         sql::materialized::locks_for_views(changes, given.context.objects.view()));
  prepared.run = [run = std::move(prepared.run)](statement_scope& scope) {
    scope.builds_views = true;
    return run(scope);
  };
  return prepared;
}

action set_password(const tsql::principal_statement& written, const sql::binder::binding& context) {
  sql::binder::bind_changes(written, context);
  const principal* old = written.old_password
                             ? find_named(context.objects.view().server->principals, written.name.text)
                             : nullptr;
  const auto hash = std::make_shared<std::string>();
  const auto make_hash = [hash, written, old_hash = old != nullptr ? old->password_hash : ""] {
    if (written.old_password && !os::password_matches(old_hash, *written.old_password)) {
      fail(errc::login_failed, "The old password is not right.");
    }
    *hash = os::hash_password(*written.password);
  };
  const auto commit = [hash, &written](statement_scope& own, const sql::binder::binding& again) {
    change_list changes = sql::binder::bind_changes(written, again, *hash);
    own.session.begin_writing();
    return next::commit{{std::move(changes)}};
  };
  return next::in_background{make_hash, when_run(commit).run};
}

}  // namespace

preparation prepare(const tsql::alter_table_statement& written, const preparing& given) {
  const sql::binder::binding& context = given.context;
  if (const auto steps =
          given.is_check() ? std::nullopt : sql::binder::alteration_in_steps(written, context)) {
    return {[steps](statement_scope& scope) { return run_in_its_place(scope, *steps); }};
  }
  const sql::binder::found_table altered = sql::binder::altered_table(written, context.objects);
  // Before anything is judged by the table's rows, which a transaction that is still open may be about to
  // change.
  if (lock_set locks = locks_to_alter(written, context.objects); !given.holds(locks))
    return {.locks = std::move(locks)};
  preparation prepared = prepare_definition(
      sql::binder::bind_alteration(written, context, given.session.settings.limits.delta_limit));
  prepared.run = [run = std::move(prepared.run),
                  may_read = context.objects.may_see_all(altered)](statement_scope& scope) {
    scope.hides_values |= !may_read;
    return run(scope);
  };
  return prepared;
}

preparation prepare(const tsql::define_statement& written, const preparing& given) {
  if (written.defined->distribution)
    return prepare_view_change(sql::materialized::bind_creation(written, given.context), given);
  return prepare_definition({sql::binder::bind_changes(written, given.context)});
}

preparation prepare(const tsql::alter_materialized_statement& written, const preparing& given) {
  return prepare_view_change(sql::materialized::bind_alteration(written, given.context), given);
}

preparation prepare(const tsql::drop_objects_statement& written, const preparing& given) {
  return prepare_view_change(sql::binder::bind_changes(written, given.context), given);
}

// It opens no transaction, and none can refuse it.
preparation prepare(const tsql::declare_table_statement& written, const preparing& given) {
  const change_list changes = sql::binder::bind_changes(written, given.context);
  const auto run = [changes](statement_scope& scope) {
    scope.session.work.add(changes);
    return next::done{.leaves_counts = true};
  };
  return {.run = run, .changes = changes};
}

preparation prepare(const tsql::create_database_statement& written, const preparing& given) {
  preparation prepared = prepare_definition({sql::binder::bind_changes(written, given.context)});
  if (!written.has_options) return prepared;
  prepared.run = [run = std::move(prepared.run)](statement_scope& scope) {
    scope.link.client.tell(notice{
        "A database has no size or service level of its own in sixty, so those options have no effect."});
    return run(scope);
  };
  return prepared;
}

preparation prepare(const tsql::principal_statement& written, const preparing& given) {
  if (!written.password || given.is_check())
    return prepare_definition({sql::binder::bind_changes(written, given.context)});
  return when_run([&written](statement_scope& /*scope*/, const sql::binder::binding& context) {
    return set_password(written, context);
  });
}

preparation prepare(const tsql::upkeep_statement& written, const preparing& given) {
  const table_ptr table = table_with_id(given.context.objects.view(), written.table_id);
  const std::uint64_t limit = given.session.settings.limits.delta_limit;
  if (!table) return nothing_to_do();
  sql::binder::bound_definition tidied = sql::binder::tidy_segments(
      *table, sql::binder::segments_to_tidy(*table, sql::binder::tidiness::in_background, limit),
      sql::binder::tidiness::in_background, limit);
  if (!tidied.rewrite) {
    return {[id = written.table_id](statement_scope& scope) {
      scope.upkept_tables.insert(id);
      return next::commit_if_free{{}, {{id, lock_mode::append}}};
    }};
  }
  // It works with no lock, and then gives way unless it can have one at once and the segments are as it found
  // them.
  const auto commit = [](statement_scope& /*scope*/, statement_outcome outcome) {
    return next::commit_if_free{std::move(outcome)};
  };
  const query_handle query = pending(std::move(*tidied.rewrite));
  return {.run = [=](statement_scope& /*scope*/) { return next::run_query{.query = query, .then = commit}; },
          .query = query};
}

}  // namespace sixty
