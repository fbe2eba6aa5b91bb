// The views of workload groups and classifiers, and of the warehouse's scale.
#include <cmath>

#include "actors/lib/schema/classify.hpp"
#include "actors/lib/system_views/request_rows.hpp"
#include "messages/base/words.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

const std::int64_t process_start = values::ticks_now();

std::vector<workload_group> groups_of(source s) {
  std::vector<workload_group> all;
  all.reserve(resource_classes.size() + s.database.rules->groups.size());
  for (const auto& name : resource_classes) all.push_back(schema::built_in_group(name, s.scale.level));
  for (const auto& [key, each] : s.database.rules->groups) all.push_back(each);
  return all;
}

/// Scripts take the ids up to 12 for the built-in ones.
object_id shown_id(object_id id) { return id < 0 ? -id : id + 256; }

const std::string& name_of(importance rank) { return importance_names.at(static_cast<std::size_t>(rank)); }

/// Each resource class is one too, for the members of its role.
std::vector<workload_classifier> classifiers_of(source s) {
  std::vector<workload_classifier> all;
  all.reserve(resource_classes.size());
  for (const auto& name : resource_classes) {
    all.push_back({schema::built_in_group(name, s.scale.level).id, name, name,
                   find_named(s.database.rules->principals, name)->id});
  }
  for (const auto& [key, each] : s.database.rules->classifiers) {
    if (s.held().sees(*s.database.rules->with_id(each.member), &s.database)) all.push_back(each);
  }
  return all;
}

void add_groups(source s) {
  for (const auto& each : groups_of(s)) {
    s.add({shown_id(each.id), each.name, name_of(each.rank), std::lround(each.reserved),
           std::lround(each.cap), each.least_grant, each.most_grant, each.timeout_seconds, each.created});
  }
}

std::vector<request_ptr> requests_of(const workload_group& group, std::vector<request_ptr> all, source s) {
  std::erase_if(all, [&](const request_ptr& r) {
    return r->resource_class != group.name || r->database_id != s.database.id;
  });
  return all;
}

/// How many started while their group had more than the percentage that it holds back.
std::size_t beyond_reservation(const std::vector<request_ptr>& requests, double reserved) {
  std::vector<std::pair<std::int64_t, double>> changes;
  for (const auto& r : requests) {
    if (r->started != 0) changes.emplace_back(r->started, r->percent);
    if (r->started != 0 && r->ended != 0) changes.emplace_back(r->ended + 1, -r->percent);
  }
  std::ranges::sort(changes);
  constexpr double rounding = 1e-6;
  std::size_t count = 0;
  for (double held = 0; const auto& [time, change] : changes)
    count += (held += change) > reserved + rounding && change > 0 ? 1 : 0;
  return count;
}

void add_node_groups(source s) {
  const auto all = s.requests();
  for (const auto& each : groups_of(s)) {
    const auto requests = requests_of(each, all, s);
    const resource_grant grant = schema::grant_of(each, s.context.objects.view(), s.scale.level);
    const auto count = [&](std::string_view status) {
      return std::ranges::count(requests, status, &request_record::status);
    };
    for (const node_id node : s.nodes()) {
      s.add({shown_id(each.id), each.name, requests.size(), count("Running"), count("Suspended"),
             static_cast<std::uint64_t>(grant.share * static_cast<double>(s.limits.memory)) / kibibyte,
             name_of(each.rank), std::lround(100 * grant.share), s.limits.threads, s.limits.threads, node});
    }
  }
}

/// A node has only its own budget to go by, of which the running requests have been granted a part.
auto node_memory(cells (*row_of)(source, std::uint64_t total_kb, std::uint64_t granted_kb)) {
  return [=](source s) {
    if (!s.held().has("VIEW DATABASE STATE", {&s.database})) return;
    std::uint64_t granted = 0;
    for (const auto& r : s.requests(true)) granted += r->status == "Running" ? r->memory : 0;
    for (const node_id node : s.nodes())
      s.add(row_of(s, s.limits.memory / kibibyte, std::min(granted, s.limits.memory) / kibibyte) +
            cells{node});
  };
}

void add_group_figures(source s) {
  const auto requests = s.requests();
  const auto held_back = schema::reservations(s.context.objects.view(), s.scale.level);
  for (const auto& each : groups_of(s)) {
    const resource_grant grant = schema::grant_of(each, s.context.objects.view(), s.scale.level);
    const auto count = [&](bool (*counts)(const request_record&)) {
      return std::ranges::count_if(requests, [&](const request_ptr& r) {
        return r->resource_class == each.name && r->database_id == s.database.id && counts(*r);
      });
    };
    s.add({shown_id(each.id), each.name, count([](auto& /*r*/) { return true; }),
           count([](auto& r) { return r.error_number == static_cast<int>(errc::timed_out); }),
           held_back.contains(each.id) ? std::lround(each.reserved) : 0, std::lround(100 * grant.group_cap),
           100 * grant.share, std::max(each.most_grant, 100 * grant.share), count([](auto& r) {
             return r.started == 0 || r.started - r.compiled > values::ticks_per_second / 10;
           }),
           beyond_reservation(requests_of(each, requests, s),
                              held_back.contains(each.id) ? each.reserved : 0)});
  }
}

void add_classifiers(source s) {
  for (const auto& each : classifiers_of(s)) {
    const workload_group* own = find_named(s.database.rules->groups, each.group);
    s.add({shown_id(each.id), each.group, each.name,
           name_of(each.rank.value_or(own != nullptr ? own->rank : importance::normal)), each.created});
  }
}

void add_classifier_details(source s) {
  for (const auto& each : classifiers_of(s)) {
    const std::map<std::string_view, std::string> details{
        {"membername", s.database.rules->with_id(each.member)->name},
        {"wlm_label", each.label},
        {"wlm_context", each.context},
        {"start_time", each.start_time},
        {"end_time", each.end_time}};
    for (const auto& [type, text] : details) {
      if (!text.empty()) s.add({shown_id(each.id), type, text});
    }
  }
}

void add_objectives(source s) {
  for (const database_entry* database : s.context.objects.known_databases()) {
    if (database->id > 0 && database->name != master_database)
      s.add({s.database_id(database->id), s.scale.level.name()});
  }
}

void add_operations(source s) {
  for (const auto& r : s.requests()) {
    if (r->operation.empty()) continue;
    const bool is_done = r->status == "Completed";
    const cells state = r->ended == 0           ? cells{1, "IN_PROGRESS"}
                        : is_done               ? cells{2, "COMPLETED"}
                        : r->status == "Failed" ? cells{3, "FAILED"}
                                                : cells{5, "CANCELLED"};
    s.add(cells{fmt::format("00000000-0000-0000-0000-{:012x}", r->id), r->operation} + state +
          cells{is_done ? 100 : 0, r->error_number, unless_empty(r->error_message), r->submitted,
                std::max(r->submitted, r->ended)});
  }
}

}  // namespace

view_list workload_views() {
  return {
      {"sys.workload_management_workload_groups",
       "group_id int, name sysname, importance nvarchar(128), min_percentage_resource tinyint, "
       "cap_percentage_resource tinyint, "
       "request_min_resource_grant_percent decimal(5,2), request_max_resource_grant_percent decimal(5,2), "
       "query_execution_timeout_sec int, "
       "query_wait_timeout_sec int=0, create_time datetime, modify_time datetime?",
       add_groups},
      {"sys.dm_workload_management_workload_groups_stats",
       "group_id int, name sysname, statistics_start_time datetime?, total_request_count bigint, "
       "total_suspended_count bigint?, "
       "total_request_execution_timeouts bigint, effective_min_percentage_resource tinyint, "
       "effective_cap_percentage_resource tinyint, "
       "effective_request_min_resource_grant_percent decimal(5,2), "
       "effective_request_max_resource_grant_percent decimal(5,2), total_queued_request_count bigint, "
       "total_shared_resource_requests bigint",
       add_group_figures},
      {"sys.dm_pdw_nodes_resource_governor_workload_groups",
       "group_id int, name sysname, pool_id int=1, statistics_start_time datetime?, total_request_count "
       "bigint, "
       "total_queued_request_count bigint?, active_request_count|queued_request_count int, "
       "total_cpu_limit_violation_count|total_cpu_usage_ms|max_request_cpu_time_ms bigint?, "
       "blocked_task_count int?, "
       "total_lock_wait_count|total_lock_wait_time_ms|total_query_optimization_count bigint?, "
       "total_suboptimal_plan_generation_count|total_reduced_memgrant_count bigint?, "
       "max_request_grant_memory_kb bigint, "
       "active_parallel_thread_count bigint?, importance sysname, request_max_memory_grant_percent int, "
       "request_max_cpu_time_sec|request_memory_grant_timeout_sec|group_max_requests int=0, "
       "max_dop|effective_max_dop|pdw_node_id int",
       add_node_groups},
      {"sys.dm_pdw_nodes_resource_governor_resource_pools",
       "pool_id int=1, name sysname=default, cache_memory_kb|compile_memory_kb bigint?, "
       "used_memgrant_kb|active_memgrant_kb|used_memory_kb|max_memory_kb|target_memory_kb bigint, "
       "min_cpu_percent|min_memory_percent int=0, max_cpu_percent|max_memory_percent|cap_cpu_percent "
       "int=100, pdw_node_id int",
       node_memory([](source /*s*/, std::uint64_t total, std::uint64_t granted) -> cells {
         return {granted, granted, granted, total, total};
       })},
      {"sys.dm_pdw_nodes_os_sys_memory",
       "total_physical_memory_kb|available_physical_memory_kb bigint, "
       "total_page_file_kb|available_page_file_kb|system_cache_kb|kernel_paged_pool_kb|kernel_nonpaged_pool_"
       "kb bigint?, "
       "system_high_memory_signal_state|system_low_memory_signal_state bit?, system_memory_state_desc "
       "nvarchar(256)?, pdw_node_id int",
       node_memory([](source /*s*/, std::uint64_t total, std::uint64_t granted) -> cells {
         return {total, total - granted};
       })},
      {"sys.dm_pdw_nodes_os_sys_info",
       "cpu_ticks|ms_ticks bigint?, cpu_count int, "
       "hyperthread_ratio|socket_count|cores_per_socket|numa_node_count int?, "
       "physical_memory_kb bigint, virtual_memory_kb bigint?, "
       "committed_kb|committed_target_kb|visible_target_kb bigint, "
       "max_workers_count int?, scheduler_count|scheduler_total_count int, sqlserver_start_time datetime, "
       "virtual_machine_type int?, virtual_machine_type_desc nvarchar(60)?, pdw_node_id int",
       node_memory([](source s, std::uint64_t total, std::uint64_t granted) -> cells {
         return {s.limits.threads, total,        granted, total, total, s.limits.threads,
                 s.limits.threads, process_start};
       })},
      {"sys.workload_management_workload_classifiers",
       "classifier_id int, group_name sysname, name sysname, importance sysname, create_time datetime, "
       "modify_time datetime?, is_enabled bit=1",
       add_classifiers},
      {"sys.workload_management_workload_classifier_details",
       "classifier_id int, classifier_type sysname, classifier_value sysname", add_classifier_details},
      {"sys.database_service_objectives",
       "database_id int, edition sysname=DataWarehouse, service_objective sysname, elastic_pool_name "
       "sysname?",
       add_objectives},
      {"sys.dm_operation_status",
       "session_activity_id nvarchar(36), resource_type int=0, resource_type_desc nvarchar(2048)=Database, "
       "major_resource_id sysname, minor_resource_id sysname?, "
       "operation nvarchar(60)=ALTER DATABASE, state tinyint, state_desc nvarchar(120), percent_complete "
       "int, error_code int, error_desc nvarchar(2048), "
       "error_severity int?, error_state int?, start_time datetime, last_modify_time datetime",
       add_operations},
  };
}

}  // namespace sixty::system_views
