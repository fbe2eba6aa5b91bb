// Cursors, which read forward through the rows that their query gave when they were opened.
#include "actors/session/commands.hpp"
#include "actors/session/script_runner.hpp"
#include "actors/session/session_state.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

using kind = tsql::cursor_statement::kind;
using sql::script::cursor;
using tsql::fail_at;

constexpr std::uint64_t most_bytes = 256 * mebibyte;

/// A call's own hides the session's. Throws if there is no such cursor.
template <class Session>
auto& holder_of(const tsql::cursor_statement& written, script_runner& job, Session& session) {
  const std::string key = name_key(written.name.text);
  auto& holder = written.is_local.value_or(job.calls.top().cursors.contains(key)) ? job.calls.top().cursors
                                                                                  : session.cursors;
  if (!holder.contains(key))
    fail_at(written.name.where, errc::unknown_cursor, "A cursor with the name '{}' does not exist.",
            written.name.text);
  return holder;
}

cursor& opened(const tsql::cursor_statement& written, statement_scope& scope) {
  cursor& found = holder_of(written, scope.job, scope.session).at(name_key(written.name.text));
  if (!found.rows)
    fail_at(written.name.where, errc::cursor_is_closed, "The cursor '{}' is not open.", written.name.text);
  return found;
}

action declare(const tsql::cursor_statement& written, statement_scope& scope) {
  sql::script::frame& top = scope.job.calls.top();
  sql::script::cursor_map& holder = written.is_local == true ? top.cursors : scope.session.cursors;
  if (holder.contains(name_key(written.name.text)) && !written.name.text.starts_with('@')) {
    fail_at(written.name.where, errc::cursor_exists,
            "A cursor with the name '{}' already exists. DEALLOCATE it first.", written.name.text);
  }
  holder[name_key(written.name.text)] = {written.rows, top.variables, scope.job.calls.depth() - 1};
  return next::done();
}

preparation prepare_open(const tsql::cursor_statement& written, const preparing& given) {
  const cursor& declared = holder_of(written, *given.job, given.session).at(name_key(written.name.text));
  if (declared.rows)
    fail_at(written.name.where, errc::cursor_is_open, "The cursor '{}' is already open.", written.name.text);
  sql::binder::session_facts session = given.context.statement.session;
  session.variables = &declared.variables;
  session.options.text_limit = -1;
  const sql::binder::object_names& objects = given.context.objects;
  const query_handle query =
      pending(sql::binder::bind_statement(*declared.query, objects.in_call(declared.call_depth), session),
              objects.view());
  const auto rows = std::make_shared<sql::script::cursor_rows>();
  for (const auto& output : query->bound.select.outputs) {
    rows->names.push_back(output.name);
    rows->types.push_back(query->bound.types[output.id]);
  }
  const auto take = [rows, bytes = std::make_shared<std::uint64_t>()](const batch& more) {
    *bytes += more.size();
    if (*bytes > most_bytes)
      fail(errc::past_limit,
           "A cursor holds {} of rows at most. Select fewer, or change the rows with one statement.",
           readable_size(most_bytes));
    rows->count += rows->unread.emplace_back(concatenate({&more, 1})).rows;
  };
  const auto then = [rows, &written](statement_scope& scope, const statement_outcome& /*outcome*/) {
    holder_of(written, scope.job, scope.session).at(name_key(written.name.text)).rows = rows;
    scope.session.cursor_rows = static_cast<std::int64_t>(rows->count);
    return next::done();
  };
  return {[=](statement_scope& /*scope*/) { return next::run_query{query, take, then}; },
          locks_to_run(query->bound), query};
}

action fetch(const tsql::cursor_statement& written, statement_scope& scope) {
  // A loop that tests it ends at an error too.
  scope.session.fetch_status = -1;
  sql::script::cursor_rows& rows = *opened(written, scope).rows;
  if (!written.variables.empty() && written.variables.size() != rows.types.size()) {
    fail_at(written.name.where, errc::fetch_counts_differ, "The FETCH has {}, and the cursor has {}.",
            counted(written.variables.size(), "variable"), counted(rows.types.size(), "column"));
  }
  system_views::small_result result{rows.names, rows.types};
  if (!rows.unread.empty()) {
    std::vector<value>& row = result.rows.emplace_back(rows.types.size());
    for (std::size_t i = 0; i < row.size(); ++i) rows.unread[0].columns[i].read(rows.next_row, row[i]);
    if (++rows.next_row == rows.unread[0].rows) {
      rows.unread.pop_front();
      rows.next_row = 0;
    }
    for (std::size_t i = 0; i < written.variables.size(); ++i)
      scope.job.calls.top().set(written.variables[i], sql::make_constant(row[i], rows.types[i]),
                                scope.session.options.spelling());
    scope.session.fetch_status = 0;
  }
  return written.variables.empty() ? scope.answer({result}) : action(next::done{result.rows.size()});
}

action run(const tsql::cursor_statement& written, statement_scope& scope) {
  if (written.what == kind::declare) return declare(written, scope);
  if (written.what == kind::fetch) return fetch(written, scope);
  if (written.what == kind::close) opened(written, scope).rows.reset();
  if (written.what == kind::deallocate)
    holder_of(written, scope.job, scope.session).erase(name_key(written.name.text));
  return next::done();
}

}  // namespace

preparation prepare(const tsql::cursor_statement& written, const preparing& given) {
  if (given.is_check() && written.rows)
    sql::binder::bind_statement(*written.rows, given.context.objects, given.context.statement.session);
  if (given.is_check()) return {};
  if (written.what == kind::open) return prepare_open(written, given);
  return {[&written](statement_scope& scope) { return run(written, scope); }};
}

}  // namespace sixty
