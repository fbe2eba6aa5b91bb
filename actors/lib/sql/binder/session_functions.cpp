// Functions whose value depends on the session, the server or the clock, and so is a constant in a statement.
#include "actors/lib/functions/language.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"
#include "actors/lib/sql/binder/typing.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

special_function clock_as(type_id id) {
  return {0, 0, [=](call_site& call) {
            call.context.statement.reads_clock = true;
            return make_integer(values::from_moment({call.context.statement.session.now}, sql_type::of(id)),
                                id);
          }};
}

special_function named(const std::function<std::string(const session_facts&)>& name_of) {
  return {0, 0, [=](call_site& call) { return call.name_constant(name_of(call.context.statement.session)); }};
}

special_function always_named(const std::string& name) {
  return named([=](const session_facts& /*session*/) { return name; });
}

/// A client may give a name of any length.
special_function client_name(std::string session_facts::* name) {
  return named([=](const session_facts& session) { return std::string(text_prefix(session.*name, 128)); });
}

special_function numbered(const std::function<int128(const session_facts&)>& number_of,
                          type_id id = type_id::int_) {
  return {0, 0, [=](call_site& call) {
            return make_cast(make_integer(number_of(call.context.statement.session), type_id::bigint),
                             sql_type::of(id));
          }};
}

special_function row_count_as(type_id id) {
  return {0, 0, [=](call_site& call) {
            const binding& context = call.context;
            const scalar* own =
                context.variables != nullptr ? find_named(*context.variables, row_count_variable) : nullptr;
            if (own == nullptr) return numbered(&session_facts::row_count, id).bind(call);
            return make_cast(context.depth > context.variables_depth ? as_outer(*own) : *own,
                             sql_type::of(id));
          }};
}

/// NULL outside a CATCH block.
special_function of_error(const std::function<int128(const error&)>& number_of) {
  return {0, 0, [=](call_site& call) {
            const auto& caught = call.context.statement.session.caught;
            return make_integer(caught ? std::optional(number_of(*caught)) : std::nullopt);
          }};
}

special_function error_text(std::string error::* part, std::int32_t length) {
  return {0, 0, [=](call_site& call) {
            const auto& caught = call.context.statement.session.caught;
            scalar text =
                call.name_constant(caught && !(*caught.*part).empty()
                                       ? std::optional(std::string(text_prefix(*caught.*part, length)))
                                       : std::nullopt);
            text.type.length = length;
            return text;
          }};
}

/// The bits of @@OPTIONS.
int option_bits(const session_facts& session) {
  // ANSI_WARNINGS, ANSI_PADDING, ANSI_NULLS, ARITHABORT, ANSI_NULL_DFLT_ON and CONCAT_NULL_YIELDS_NULL.
  int bits = 8 + 16 + 32 + 64 + 1024 + 4096;
  if (session.options.has_implicit_transactions) bits += 2;
  if (session.options.quotes_names) bits += 256;
  if (!session.options.reports_row_counts) bits += 512;
  if (session.options.on_error == abort_rule::roll_back) bits += 16384;
  return bits;
}

scalar bind_cursor_status(call_site& call) {
  constexpr int no_such_cursor = -3;
  const std::string source = ascii_lower(call.constant(0, any_text).bytes);
  if (source != "local" && source != "global" && source != "variable")
    tsql::fail_at(call.where, errc::bad_argument,
                  "CURSOR_STATUS takes 'local', 'global' or 'variable' first.");
  const auto& status_of = call.context.statement.session.cursor_status;
  return make_integer(
      status_of ? status_of(source != "global", call.constant(1, any_text).bytes) : no_such_cursor,
      type_id::smallint);
}

scalar bind_session_context(call_site& call) {
  const variable_map* context = call.context.statement.session.context;
  const scalar* found = context != nullptr ? find_named(*context, call.constant(0, any_text).bytes) : nullptr;
  return found != nullptr ? as_variant_result(*found) : scalar{.notes = {.is_untyped = true}};
}

}  // namespace

function_table session_functions() {
  return {
      {"@@CURSOR_ROWS", numbered(&session_facts::cursor_rows)},
      {"@@FETCH_STATUS", numbered(&session_facts::fetch_status)},
      {"CURSOR_STATUS", {2, 2, bind_cursor_status}},
      {"@@DATEFIRST",
       numbered([](auto& session) { return session.options.first_weekday; }, type_id::tinyint)},
      {"@@ERROR", numbered(&session_facts::last_error)},
      {"@@LOCK_TIMEOUT", numbered([](auto& session) { return session.options.lock_timeout; })},
      {"@@MAX_PRECISION",
       numbered([](auto& /*session*/) { return sql_type::max_precision; }, type_id::tinyint)},
      // 12.0.2000, with a byte for each of the first two parts.
      {"@@MICROSOFTVERSION", numbered([](auto& /*session*/) { return (12 << 24) + 2000; })},
      {"@@NESTLEVEL", numbered(&session_facts::call_depth)},
      {"@@OPTIONS", numbered(option_bits)},
      {"@@PROCID", numbered(&session_facts::procedure)},
      {"@@ROWCOUNT", row_count_as(type_id::int_)},
      {"@@TRANCOUNT", numbered(&session_facts::transaction_depth)},
      {"ERROR_LINE", of_error(&error::line)},
      {"ERROR_MESSAGE", error_text(&error::message, 4000)},
      {"ERROR_NUMBER", of_error([](const error& caught) { return static_cast<int>(caught.number); })},
      {"ERROR_PROCEDURE", error_text(&error::procedure, 128)},
      {"ERROR_SEVERITY", of_error(&error::severity)},
      {"ERROR_STATE", of_error(&error::state)},
      {"ROWCOUNT_BIG", row_count_as(type_id::bigint)},
      {"SESSION_CONTEXT", {1, 1, bind_session_context}},
      {"XACT_STATE", numbered(&session_facts::transaction_state, type_id::smallint)},
      {"@@LANGUAGE", named([](const session_facts& session) {
         return std::string(functions::language_at(session.options.language).name);
       })},
      {"@@SERVERNAME", always_named("sixty")},
      {"@@SPID", numbered(&session_facts::number)},
      // Drivers read the version that they may assume from between these words, and DBeaver the kind of
      // server.
      {"@@VERSION", always_named("Microsoft SQL Server protocol - 12.0.2000.8, as in Azure SQL Data "
                                 "Warehouse, served by sixty " SIXTY_VERSION)},
      {"APP_NAME", client_name(&session_facts::application)},
      {"HOST_NAME", client_name(&session_facts::workstation)},
      {"CURRENT_TIMESTAMP", clock_as(type_id::datetime)},

      {"GETDATE", clock_as(type_id::datetime)},
      {"GETUTCDATE", clock_as(type_id::datetime)},
      {"SESSION_ID", named([](const session_facts& session) { return fmt::format("SID{}", session.id); })},

      {"SYSDATETIME", clock_as(type_id::datetime2)},
      {"SYSDATETIMEOFFSET", clock_as(type_id::datetimeoffset)},

      {"SYSUTCDATETIME", clock_as(type_id::datetime2)},

  };
}

}  // namespace sixty::sql::binder
