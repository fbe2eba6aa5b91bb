#include "actors/lib/sql/script/set_options.hpp"

#include "actors/lib/functions/language.hpp"
#include "actors/lib/sql/binder/expression_binder.hpp"
#include "actors/lib/sql/binder/special_functions.hpp"

namespace sixty::sql::script {
namespace {

using choices = std::vector<std::string_view>;

/// The values that say what holds anyway. ANSI_WARNINGS decides what ARITHABORT and ARITHIGNORE would.
const std::map<std::string, choices> fixed_options{{"ANSI_NULL_DFLT_OFF", {"OFF"}},
                                                   {"ANSI_NULL_DFLT_ON", {"ON"}},
                                                   {"ANSI_NULLS", {"ON"}},
                                                   {"ANSI_PADDING", {"ON"}},
                                                   {"ANSI_WARNINGS", {"ON"}},
                                                   {"ARITHABORT", {"ON", "OFF"}},
                                                   {"ARITHIGNORE", {"ON", "OFF"}},
                                                   {"CONCAT_NULL_YIELDS_NULL", {"ON"}},

                                                   {"DEADLOCK_PRIORITY", {"NORMAL", "0"}},
                                                   {"NOEXEC", {"OFF"}},
                                                   {"NUMERIC_ROUNDABORT", {"OFF"}},
                                                   {"PARSEONLY", {"OFF"}},
                                                   {"QUERY_GOVERNOR_COST_LIMIT", {"0"}},
                                                   {"RECOMMENDATIONS", {"OFF"}},

                                                   {"SHOWPLAN_ALL", {"OFF"}},
                                                   {"SHOWPLAN_TEXT", {"OFF"}},
                                                   {"STATISTICS IO", {"OFF"}},
                                                   {"STATISTICS PROFILE", {"OFF"}},
                                                   {"STATISTICS TIME", {"OFF"}},
                                                   {"STATISTICS XML", {"OFF"}}};

binder::isolation_level isolation_named(const std::string& name, tsql::position where) {
  using enum binder::isolation_level;
  static const std::map<std::string, binder::isolation_level> levels{{"READ UNCOMMITTED", uncommitted},
                                                                     {"READ COMMITTED", committed},
                                                                     {"REPEATABLE READ", repeatable},
                                                                     {"SERIALIZABLE", serializable},
                                                                     {"SNAPSHOT", snapshot}};
  if (!levels.contains(name)) {
    tsql::fail_at(where, errc::syntax,
                  "The isolation level is READ UNCOMMITTED, READ COMMITTED, REPEATABLE READ, SERIALIZABLE or "
                  "SNAPSHOT.");
  }
  return levels.at(name);
}

void set_language(binder::session_options& options, std::string_view name) {
  options.language = functions::find_language(name);
  options.first_weekday = functions::language_at(options.language).first_weekday;
  if (!options.has_chosen_dates) options.dates = functions::language_at(options.language).dates;
}

void set_identity_insert(binder::session_options& options, const tsql::dotted_name& name, bool is_on,
                         const binder::object_names& objects) {
  const table_definition& table = objects.table(name, "ALTER").table->definition;
  if (!table.identity) {
    tsql::fail_at(name.where, errc::no_identity, "The table '{}' has no identity column.", table.name);
  }
  if (!is_on) {
    if (options.identity_insert == table.id) options.identity_insert = 0;
    return;
  }
  if (const table_ptr other = table_with_id(objects.view(), options.identity_insert);
      other && other->definition.id != table.id) {
    tsql::fail_at(name.where, errc::identity_insert_is_on,
                  "IDENTITY_INSERT is already ON for the table '{}'. Set it OFF there first.",
                  other->definition.name);
  }
  options.identity_insert = table.id;
}

}  // namespace

void set_options(binder::session_options& options, const tsql::option_statement& written,
                 const binder::binding& context) {
  const tsql::position where = written.value.where;
  const std::string word = ascii_upper(binder::value_of(written.value, binder::any_text, context).bytes);
  const auto is_on = [&] {
    if (word != "ON" && word != "OFF") tsql::fail_at(where, errc::syntax, "This option is ON or OFF.");
    return word == "ON";
  };
  const auto number = [&](std::int64_t least, std::int64_t most = std::numeric_limits<std::int32_t>::max()) {
    const value given = binder::value_of(written.value, sql_type::of(type_id::bigint), context);
    if (given.null || given.exact < least || given.exact > most) {
      tsql::fail_at(where, errc::bad_argument, "This option takes a number from {} to {}.", least, most);
    }
    return static_cast<std::int64_t>(given.exact);
  };
  const auto set_date_order = [&] {
    const auto order = values::find_date_order(ascii_lower(word));
    if (!order || word.empty()) {
      tsql::fail_at(where, errc::bad_argument, "DATEFORMAT is mdy, dmy, ymd, ydm, myd or dym.");
    }
    options.dates = *order;
    options.has_chosen_dates = true;
  };
  const auto set_text_size = [&] {
    constexpr std::int64_t standard_size = 4096;
    const std::int64_t size = number(-1);
    options.text_limit = size == 0 ? standard_size : size;
    // Drivers ask for more than a value can have, which need cost nothing.
    if (std::cmp_greater_equal(size, 2 * max_value_size)) options.text_limit = -1;
  };
  const std::map<std::string, std::function<void()>> setters{
      {"AUTOCOMMIT", [&] { options.has_implicit_transactions = !is_on(); }},
      {"DATEFIRST", [&] { options.first_weekday = number(1, 7); }},
      {"DATEFORMAT", set_date_order},
      {"FMTONLY", [&] { options.gives_only_columns = is_on(); }},
      {"IDENTITY_INSERT", [&] { set_identity_insert(options, written.table, is_on(), context.objects); }},
      {"IMPLICIT_TRANSACTIONS", [&] { options.has_implicit_transactions = is_on(); }},
      {"LANGUAGE", [&] { set_language(options, word); }},
      {"LOCK_TIMEOUT", [&] { options.lock_timeout = number(-1); }},
      {"NOCOUNT", [&] { options.reports_row_counts = !is_on(); }},
      {"NO_BROWSETABLE", [&] { options.shows_origins = is_on(); }},
      {"QUOTED_IDENTIFIER", [&] { options.quotes_names = is_on(); }},
      {"RESULT_SET_CACHING", [&] { options.caches_results = is_on(); }},
      {"CURSOR_CLOSE_ON_COMMIT", [&] { options.closes_cursors = is_on(); }},
      {"ROWCOUNT", [&] { options.row_limit = number(0); }},
      {"SHOWPLAN_XML", [&] { options.gives_only_plans = is_on(); }},
      {"TEXTSIZE", set_text_size},
      {"TRANSACTION ISOLATION LEVEL", [&] { options.isolation = isolation_named(word, where); }},
      {"XACT_ABORT",
       [&] { options.on_error = is_on() ? binder::abort_rule::roll_back : binder::abort_rule::go_on; }}};
  for (const auto& name : written.names) {
    if (setters.contains(name)) {
      setters.at(name)();
    } else if (name == "ANSI_DEFAULTS" && is_on()) {
      options.has_implicit_transactions = options.quotes_names = true;
    } else if (!fixed_options.contains(name) || std::ranges::count(fixed_options.at(name), word) == 0) {
      tsql::fail_unsupported(where, printable(fmt::format("SET {} {}", name, word)));
    }
  }
}

}  // namespace sixty::sql::script
