#include "actors/session/request_details.hpp"

#include <algorithm>

#include "actors/lib/values/to_text.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

constexpr std::size_t longest_variable = 400;

void add_use(std::vector<table_use>& uses, const table_version& table, bool is_written) {
  const table_definition& defined = table.definition;
  const auto is_same = [&](const table_use& each) {
    return each.id == defined.id && each.is_written == is_written;
  };
  if (std::ranges::none_of(uses, is_same)) {
    uses.push_back({defined.id, is_written, defined.distribution_text()});
  }
}

/// False if one that the command names is too long to keep.
bool add_variables(request_record& record, const sql::script::frame& scope) {
  const std::string command = scope.variables.empty() ? "" : ascii_lower(record.command);
  for (const auto& declared : scope.code->variables) {
    const std::string& name = declared.name.text;
    if (command.find(ascii_lower(name)) == std::string::npos) continue;
    const scalar& held = scope.variables.at(name_key(name));
    if (held.constant.bytes.size() > longest_variable) return false;
    record.variables.push_back(
        {name, held.type.name(),
         held.constant.null ? std::nullopt : std::optional(values::to_text(held.constant, held.type))});
  }
  return true;
}

}  // namespace

void record_plan(request_record& record, sql::placer::query_plan& plan, const sql::script::frame& scope,
                 bool has_whole_command) {
  record.steps = std::move(plan.shown);
  for (const auto& table : plan.tables) add_use(record.tables, *table, false);
  const bool reads_tables = !record.tables.empty();
  if (plan.target) add_use(record.tables, *plan.target->table, true);
  record.can_replan = reads_tables && has_whole_command &&
                      std::holds_alternative<tsql::query_statement>(scope.instruction().what) &&
                      add_variables(record, scope);
}

void record_sequel(request_record& record, sql::placer::query_plan& plan) {
  const auto first = static_cast<std::uint32_t>(record.steps.size());
  for (step_record& step : plan.shown) {
    for (std::uint32_t& input : step.inputs) input += first;
    record.steps.push_back(std::move(step));
  }
}

void record_load(request_record& record, const load_plan& plan, load_mode mode, const std::string& source) {
  static constexpr std::array modes{"APPEND", "RELOAD", "UPSERT"};
  // A client's command may have a URL, whose query can be its key.
  const std::string shown = source.substr(0, source.find('?', source.find("://")));
  record.load = {plan.name, modes.at(static_cast<std::size_t>(mode)),
                 std::string(text_prefix(shown, longest_command))};
  add_use(record.tables, *plan.table, true);
  const table_definition& defined = plan.table->definition;
  std::vector<std::string> keys;
  keys.reserve(defined.hash_columns.size());
  for (const std::int32_t id : defined.hash_columns) {
    keys.push_back(defined.columns[defined.position_of(id)].name);
  }
  record.steps = {{.operation = "OnOperation",
                   .distribution_type = "AllComputeNodes",
                   .command = "Load " + plan.name,
                   .keys = join(keys, ", ")}};
}

}  // namespace sixty
