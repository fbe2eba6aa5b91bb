// Workload groups and classifiers.
#include <algorithm>
#include <cmath>

#include "actors/lib/schema/edit_rules.hpp"
#include "actors/lib/sql/binder/bind_definitions.hpp"
#include "actors/lib/sql/binder/bind_principals.hpp"
#include "actors/lib/sql/binder/option_reader.hpp"
#include "messages/base/words.hpp"

namespace sixty::sql::binder {
namespace {

using tsql::fail_at;

option_reader options_of(const tsql::workload_statement& written) {
  return {written.options, written.name.where, errc::bad_workload, written.what == tsql::verb::create};
}

std::optional<importance> take_rank(option_reader& options) {
  const auto chosen = options.choice("IMPORTANCE", false, importance_names);
  return chosen ? std::optional(static_cast<importance>(*chosen)) : std::nullopt;
}

std::string take_time(option_reader& options, const std::string& name) {
  const auto given = options.take(name);
  if (!given || given->text.empty()) return "";
  std::string text = given->text.size() == 4 ? "0" + given->text : given->text;
  if (text.size() != 5 || text[2] != ':' || std::ranges::count_if(text, is_digit) != 4 || text > "23:59" ||
      text[3] > '5') {
    fail_at(given->where, errc::bad_workload, "{} is a time in UTC, as 'HH:MM'.", name);
  }
  return text;
}

workload_group group_from(const tsql::workload_statement& written, workload_group group,
                          const snapshot& view) {
  option_reader options = options_of(written);
  group.reserved = options.number("MIN_PERCENTAGE_RESOURCE", true, 0, 100, 1).value_or(group.reserved);
  group.cap = options.number("CAP_PERCENTAGE_RESOURCE", true, 1, 100, 1).value_or(group.cap);
  const bool grants_are_one = group.most_grant == group.least_grant;
  group.least_grant =
      options.number("REQUEST_MIN_RESOURCE_GRANT_PERCENT", true, 0.75, 100, 0.25).value_or(group.least_grant);
  if (grants_are_one) group.most_grant = group.least_grant;
  group.most_grant =
      options.number("REQUEST_MAX_RESOURCE_GRANT_PERCENT", false, 0.75, 100, 0.25).value_or(group.most_grant);
  if (const auto seconds = options.number("QUERY_EXECUTION_TIMEOUT_SEC", false, 0, 2147483647, 1))
    group.timeout_seconds = std::llround(*seconds);
  group.rank = take_rank(options).value_or(group.rank);
  options.finish();

  double reserved = group.reserved;
  for (const auto& [database_key, database] : view.databases) {
    for (const auto& [key, other] : database.rules->groups) {
      reserved += other.id == group.id ? 0 : other.reserved;
    }
  }
  const auto refuse_if = [&](bool holds, std::string_view why) {
    if (holds) fail_at(written.name.where, errc::bad_workload, "{}.", why);
  };
  refuse_if(reserved > 100, "All groups' MIN_PERCENTAGE_RESOURCE together cannot be over 100");
  refuse_if(std::max(group.reserved, group.least_grant) > group.cap,
            "Neither the reservation nor the least grant can be over CAP_PERCENTAGE_RESOURCE");
  refuse_if(group.most_grant < group.least_grant,
            "REQUEST_MAX_RESOURCE_GRANT_PERCENT cannot be under the least grant");
  refuse_if(std::fmod(group.reserved, group.least_grant) != 0,
            "REQUEST_MIN_RESOURCE_GRANT_PERCENT has to divide MIN_PERCENTAGE_RESOURCE");
  return group;
}

workload_classifier classifier_from(const tsql::workload_statement& written, const binding& context) {
  const database_entry& database = context.objects.current_database();
  option_reader options = options_of(written);
  const tsql::identifier group = *options.take("WORKLOAD_GROUP", true);
  const workload_classifier made{
      context.objects.view().ids->next(),
      written.name.text,
      schema::is_resource_class(group.text) ? ascii_lower(group.text) : group.text,
      principal_named(*options.take("MEMBERNAME", true), &database, context.objects).id,
      options.take("WLM_LABEL").value_or(tsql::identifier()).text,
      options.take("WLM_CONTEXT").value_or(tsql::identifier()).text,
      take_time(options, "START_TIME"),
      take_time(options, "END_TIME"),
      take_rank(options),
      context.statement.session.now};
  options.finish();
  if (made.start_time.empty() != made.end_time.empty()) {
    fail_at(written.name.where, errc::bad_workload, "START_TIME and END_TIME come as a pair.");
  }
  return made;
}

rule_edit::any group_edit(const tsql::workload_statement& written, const binding& context) {
  const auto& [name, where] = written.name;
  if (schema::is_resource_class(name)) {
    fail_at(where, errc::bad_workload, "'{}' is a resource class, whose group is built in.", name);
  }
  const snapshot& view = context.objects.view();
  if (written.what == tsql::verb::create) {
    const workload_group blank{
        .id = view.ids->next(), .name = name, .created = context.statement.session.now};
    return rule_edit::add_group{group_from(written, blank, view)};
  }
  const workload_group* old = find_named(context.objects.current_database().rules->groups, name);
  if (old == nullptr) fail_at(where, errc::nothing_to_drop, "There is no workload group '{}'.", name);
  if (written.what == tsql::verb::alter) return rule_edit::alter_group{group_from(written, *old, view)};
  return rule_edit::drop_group{name};
}

rule_edit::any classifier_edit(const tsql::workload_statement& written, const binding& context) {
  if (written.what == tsql::verb::alter) {
    fail_at(written.name.where, errc::syntax, "A classifier cannot be altered. Drop it, and make it again.");
  }
  if (written.what == tsql::verb::drop) return rule_edit::drop_classifier{written.name.text};
  return rule_edit::add_classifier{classifier_from(written, context)};
}

}  // namespace

change_list bind_changes(const tsql::workload_statement& written, const binding& context) {
  const database_entry& database = context.objects.current_database();
  context.objects.require("CONTROL", schema::guarded{&database}, written.name.where);
  return {change::alter_rules{
      database.id, written.is_group ? group_edit(written, context) : classifier_edit(written, context)}};
}

}  // namespace sixty::sql::binder
