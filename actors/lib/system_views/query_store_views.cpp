// The Query Store's views, which group the history's requests by their text, their plan and their hour.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "actors/lib/sql/explain/recorded_plan.hpp"
#include "actors/lib/sql/parser/lexer.hpp"
#include "actors/lib/system_views/request_rows.hpp"
#include "actors/lib/system_views/system_view.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/hash.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;
using request = const request_record&;
using run_list = std::vector<request_ptr>;

constexpr std::int64_t interval_ticks = 60 * values::ticks_per_minute;
constexpr std::int64_t ticks_per_microsecond = 10;

std::uint64_t with_text(std::uint64_t hash, const std::string& text) {
  return values::combine_hashes(hash,
                                values::hash_value(value::of_bytes(text), sql_type::of(type_id::varbinary)));
}
std::string bytes_of(std::uint64_t hash) { return {reinterpret_cast<const char*>(&hash), sizeof(hash)}; }

/// The same for texts that differ only in their literals, spacing and letter case.
std::uint64_t shape_of(const std::string& command) {
  std::uint64_t hash = 0;
  // One that was cut short counts as far as it can be read.
  attempt([&] {
    using enum tsql::token_kind;
    tsql::lexer reader(command);
    for (tsql::token next = reader.next(); next.kind != end; next = reader.next()) {
      if (next.text != ";")
        hash = with_text(hash, is_one_of(next.kind, number, string, national_string, binary)
                                   ? "?"
                                   : ascii_lower(next.text));
    }
  });
  return hash;
}

std::uint64_t plan_hash(request r) {
  std::uint64_t hash = 0;
  for (const auto& step : r.steps)
    hash = with_text(with_text(with_text(hash, step.operation), step.keys), join(step.tables, ","));
  return hash;
}

std::int64_t plan_id(request r) { return id_from(values::combine_hashes(r.hash_of_command(), plan_hash(r))); }
std::int64_t interval_id(request r) { return r.ended / interval_ticks; }
int execution_type(request r) { return r.status == "Completed" ? 0 : r.status == "Cancelled" ? 3 : 4; }
std::int64_t figures_id(request r) {
  return id_from(
      values::combine_hashes(values::combine_hashes(plan_id(r), interval_id(r)), execution_type(r)));
}

/// `fill` is given each id, with its requests from the first to end to the last.
auto grouped(std::int64_t (*id_of)(request), cells (*row_of)(std::int64_t, const run_list&)) {
  return [=](source s) {
    if (!s.database.rules->settings.has_query_store) return;
    run_list all = s.requests();
    std::erase_if(all, [&](const request_ptr& r) {
      return r->ended == 0 || r->database_id != s.database.id || r->command.empty() ||
             (r->tables.empty() && r->result_cache_hit != 1);
    });
    std::ranges::stable_sort(all, {}, &request_record::ended);
    std::map<std::int64_t, run_list> groups;
    for (const auto& each : all) groups[id_of(*each)].push_back(each);
    for (const auto& [id, runs] : groups) s.add(row_of(id, runs));
  };
}

double duration(request r) { return static_cast<double>(r.ended - r.submitted) / ticks_per_microsecond; }
double compile_time(request r) {
  return static_cast<double>(r.compiled - r.submitted) / ticks_per_microsecond;
}
double rows(request r) { return static_cast<double>(r.rows.value_or(0)); }

double processor_time(request r) {
  std::uint64_t microseconds = 0;
  for (const auto& step : r.steps) {
    for (const auto& each : step.operators) microseconds += each.microseconds;
  }
  return static_cast<double>(microseconds);
}

/// Of its largest step, on all the nodes.
double memory_pages(request r) {
  std::uint64_t most = 0;
  for (const auto& step : r.steps) most = std::max(most, step.total(&step_share::memory));
  return static_cast<double>(pages_in(most));
}

/// The mean, the last, the least, the greatest and the standard deviation.
cells figures(const run_list& runs, double (*measure)(request)) {
  std::vector<double> all;
  all.reserve(runs.size());
  for (const auto& each : runs) all.push_back(measure(*each));
  const auto count = static_cast<double>(all.size());
  const double mean = std::reduce(all.begin(), all.end()) / count;
  const double squares = std::accumulate(all.begin(), all.end(), 0.0, [&](double sum, double each) {
    return sum + (each - mean) * (each - mean);
  });
  const auto [least, greatest] = std::ranges::minmax(all);
  return {mean, std::llround(all.back()), std::llround(least), std::llround(greatest),
          std::sqrt(squares / count)};
}

/// `mark` follows each type.
std::string figure_columns(std::initializer_list<std::string_view> names, std::string_view mark = "") {
  std::string all;
  for (const auto name : names)
    all +=
        fmt::format(", avg_{0} float{1}, last_{0}|min_{0}|max_{0} bigint{1}, stdev_{0} float{1}", name, mark);
  return all;
}

/// Every run is compiled.
const std::string compile_columns =
    "initial_compile_start_time|last_compile_start_time|last_execution_time datetimeoffset, count_compiles "
    "bigint, avg_compile_duration float, last_compile_duration bigint";
cells compile_row(const run_list& runs) {
  const cells times = figures(runs, compile_time);
  return {
      runs.front()->submitted, runs.back()->submitted, runs.back()->ended, runs.size(), times[0], times[1]};
}

cells figures_row(std::int64_t id, const run_list& runs) {
  const int type = execution_type(*runs[0]);
  return cells{id,
               plan_id(*runs[0]),
               interval_id(*runs[0]),
               type,
               type == 0   ? "Regular"
               : type == 3 ? "Aborted"
                           : "Exception",
               runs.front()->ended,
               runs.back()->ended,
               runs.size()} +
         figures(runs, duration) + figures(runs, processor_time) + figures(runs, memory_pages) +
         figures(runs, rows);
}

}  // namespace

view_list query_store_views() {
  return {
      {"sys.query_store_query_text",
       "query_text_id bigint, query_sql_text nvarchar(max), statement_sql_handle varbinary(44)?, "
       "is_part_of_encrypted_module|has_restricted_text bit=0",
       grouped(query_id,
               [](std::int64_t id, const run_list& runs) { return cells{id, runs.back()->command}; })},
      {"sys.query_store_query",
       "query_id|query_text_id bigint, context_settings_id bigint?, object_id bigint=0, "
       "batch_sql_handle varbinary(44)?, query_hash binary(8), is_internal_query bit=0, "
       "query_parameterization_type tinyint=0, query_parameterization_type_desc nvarchar(60)=None, " +
           compile_columns,
       grouped(query_id,
               [](std::int64_t id, const run_list& runs) {
                 return cells{id, id, bytes_of(shape_of(runs.back()->command))} + compile_row(runs);
               })},
      {"sys.query_store_plan",
       "plan_id|query_id bigint, plan_group_id bigint=0, engine_version nvarchar(32)=12.0.2000.8, "
       "compatibility_level smallint=130, query_plan_hash binary(8), query_plan nvarchar(max), "
       "is_online_index_plan|is_trivial_plan bit=0, is_parallel_plan bit=1, "
       "is_forced_plan|is_natively_compiled bit=0, force_failure_count bigint=0, "
       "last_force_failure_reason int=0, last_force_failure_reason_desc nvarchar(128)=NONE, " +
           compile_columns,
       grouped(plan_id,
               [](std::int64_t id, const run_list& runs) {
                 request last = *runs.back();
                 return cells{id, query_id(last), bytes_of(plan_hash(last)),
                              sql::explain::recorded_plan_xml(last.steps)} +
                        compile_row(runs);
               })},
      {"sys.query_store_runtime_stats",
       "runtime_stats_id|plan_id|runtime_stats_interval_id bigint, execution_type tinyint, "
       "execution_type_desc nvarchar(60), first_execution_time|last_execution_time datetimeoffset, "
       "count_executions bigint" +
           figure_columns({"duration", "cpu_time"}) +
           figure_columns({"logical_io_reads", "logical_io_writes", "physical_io_reads", "clr_time", "dop"},
                          "=0") +
           figure_columns({"query_max_used_memory", "rowcount"}) +
           figure_columns({"num_physical_io_reads", "log_bytes_used", "tempdb_space_used"}, "=0"),
       grouped(figures_id, figures_row)},
      {"sys.query_store_runtime_stats_interval",
       "runtime_stats_interval_id bigint, start_time|end_time datetimeoffset, comment nvarchar(max)?",
       grouped(interval_id,
               [](std::int64_t id, const run_list& /*runs*/) {
                 return cells{id, id * interval_ticks, (id + 1) * interval_ticks};
               })},
      {"sys.database_query_store_options",
       "desired_state smallint, desired_state_desc nvarchar(60), actual_state smallint, "
       "actual_state_desc nvarchar(60), readonly_reason int=0, "
       "current_storage_size_mb|flush_interval_seconds bigint?, interval_length_minutes bigint=60, "
       "max_storage_size_mb|stale_query_threshold_days|max_plans_per_query bigint?, "
       "query_capture_mode smallint=1, query_capture_mode_desc nvarchar(60)=ALL, "
       "size_based_cleanup_mode smallint=1, size_based_cleanup_mode_desc nvarchar(60)=AUTO",
       [](source s) {
         const cells state =
             s.database.rules->settings.has_query_store ? cells{2, "READ_WRITE"} : cells{0, "OFF"};
         s.add(state + state);
       }},
  };
}

}  // namespace sixty::system_views
