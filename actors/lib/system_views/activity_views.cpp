// PDW's views of sessions, requests, waits and loads.
#include "actors/lib/system_views/request_rows.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::system_views {
namespace {

using source = const view_source&;

using request = const request_record&;

const std::string time_columns = "start_time datetime, end_time datetime, total_elapsed_time int";
const std::string wait_columns =
    "wait_id bigint, session_id nvarchar(32), type nvarchar(255), object_type nvarchar(255), object_name "
    "nvarchar(386), request_id nvarchar(32), request_time datetime, acquire_time datetime, state "
    "nvarchar(50), priority int?";

cell error_id(request r) {
  return only_if(r.error_number != 0, fmt::format("00000000-0000-0000-0000-{:012x}", r.id));
}
cells times(source s, std::int64_t started, std::int64_t ended) {
  return {started, ended, elapsed(started, ended, s)};
}

auto for_requests(const std::function<void(source, request)>& fill, bool only_running = false) {
  return [=](source s) {
    for (const auto& each : s.requests(only_running)) fill(s, *each);
  };
}

void add_request(source s, request r) {
  s.add({request_name(r.id), session_name(r.session), r.status, r.submitted, r.started, r.compiled, r.ended,
         elapsed(r.submitted, r.ended, s), unless_empty(r.label), error_id(r), s.database_id(r.database_id),
         r.command, unless_empty(r.resource_class), unless_empty(r.importance),
         unless_empty(r.resource_class), unless_empty(r.classifier), only_if(r.percent > 0, r.percent),
         r.result_cache_hit, only_if(text_length(r.command) > longest_command, r.command)});
}

void add_step(source s, request r, std::size_t index, const step_record& step) {
  const std::string status = status_of(step, r);
  s.add(cells{request_name(r.id), index, step.operation, step.distribution_type,
              step.is_move                              ? "DMS"
              : step.distribution_type == "Unspecified" ? "Control"
                                                        : "Compute",
              status, only_if(status == "Failed", error_id(r))} +
        times(s, step.started, end_of(step, r)) +
        cells{step.is_fused ? cell(-1) : cell(step.total(&step_share::rows)),
              only_if(!r.load, step.estimated_rows), step.command});
}

/// A step runs once on each node, for all of its distributions.
void add_node_requests(source s, request r, std::size_t index, const step_record& step) {
  for (const auto& share : step.shares) {
    if (!share.has_run) continue;
    s.add(cells{request_name(r.id), index, share.node, share.ended != 0 ? "Complete" : status_of(step, r),
                error_id(r)} +
          times(s, step.started, share.ended != 0 ? share.ended : end_of(step, r)) +
          cells{share.rows, r.spid, step.command});
  }
}

void add_workers(source s, request r, std::size_t index, const step_record& step) {
  if (!step.is_move && !r.load) return;
  int worker = 0;
  const auto add = [&](node_id node, const char* type, std::uint64_t bytes, std::uint64_t rows,
                       std::int64_t ended) {
    const std::int64_t ticks = (ended != 0 ? ended : s.now()) - step.started;
    s.add(cells{request_name(r.id), index, worker++, node, type, ended != 0 ? "StepComplete" : "Running",
                only_if(ticks > 0, static_cast<std::uint64_t>(int128{bytes} * values::ticks_per_second /
                                                              std::max<std::int64_t>(ticks, 1))),
                bytes, rows} +
          times(s, step.started, ended) +
          cells{r.spid, error_id(r), unless_empty(join(step.tables, ", ")), step.command});
  };
  const char* sender = r.load              ? step.keys.empty() ? "ROUNDROBIN_CONVERTER" : "HASH_CONVERTER"
                       : step.keys.empty() ? "DIRECT_READER"
                                           : "HASH_READER";
  for (const auto& share : step.shares) {
    if (share.has_run) {
      add(share.node, sender, share.bytes, share.rows, share.ended != 0 ? share.ended : end_of(step, r));
    }
    if (share.rows_received > 0) {
      add(share.node, "WRITER", share.bytes_received, share.rows_received, end_of(step, r));
    }
  }
}

void add_sessions(source s) {
  for (const auto& each : s.sessions()) {
    s.add({session_name(each.id), each.status,
           only_if(each.last_request != 0, request_name(each.last_request)), each.login, each.opened,
           each.request_count, each.transaction_depth > 0, unless_empty(each.client),
           unless_empty(each.application), each.number});
  }
}

void add_connections(source s) {
  for (const auto& each : s.sessions()) {
    if (each.is_open()) s.add({session_name(each.id), each.opened, unless_empty(each.client), each.number});
  }
}

auto waits(bool with_locks, bool with_resources) {
  return [=](source s) {
    for (const auto& session : s.sessions()) {
      for (std::uint64_t id = session.id * 1000;
           const auto& [type, object, requested, acquired, resource_class, slots] : session.waits) {
        const cells row{id++,
                        session_name(session.id),
                        type,
                        object.empty() ? "SYSTEM" : "OBJECT",
                        unless_empty(object),
                        request_name(session.last_request),
                        requested,
                        acquired,
                        acquired != 0 ? "Granted" : "Queued"};
        if (object.empty() ? with_resources : with_locks) {
          s.add(with_locks ? row : row + cells{slots, resource_class});
        }
      }
    }
  };
}

/// Of the requests that history still has, in milliseconds.
void add_wait_totals(source s) {
  std::array<std::int64_t, 3> most_count_total{};
  auto& [most, count, total] = most_count_total;
  for (const auto& each : s.requests()) {
    if (each->resource_class.empty() || each->started == 0) continue;
    const std::int64_t waited = (each->started - each->compiled) * 1000 / values::ticks_per_second;
    most_count_total = {std::max(most, waited), count + 1, total + waited};
  }
  s.add({most, count, count, total});
}

/// Each open session, on each node.
auto node_sessions(cells (*row_of)(source, const session_record&, node_id), bool only_control = false) {
  return [=](source s) {
    for (const auto& each : s.sessions()) {
      if (!each.is_open()) continue;
      for (const node_id node : only_control ? std::vector{control_node} : s.nodes()) {
        s.add(cells{each.number} + row_of(s, each, node) + (only_control ? cells() : cells{node}));
      }
    }
  };
}

auto running_shares(cells (*row_of)(source, request, const step_record&)) {
  return for_requests(
      [=](source s, request r) {
        for (const auto& step : r.steps) {
          for (const auto& share : step.shares) {
            if (share.has_run && share.ended == 0) {
              s.add(cells{r.spid} + row_of(s, r, step) + cells{share.node});
            }
          }
        }
      },
      true);
}

cells session_row(source s, const session_record& each, node_id /*node*/) {
  return {each.opened,
          unless_empty(each.workstation),
          unless_empty(each.application),
          each.login,
          each.status == "ACTIVE" ? "running" : "sleeping",
          each.isolation_level,
          s.database_id(each.database_id),
          each.transaction_depth};
}

void add_load(source s, request r) {
  if (!r.load) return;
  const bool is_done = r.status == "Completed";
  s.add({r.id, std::nullopt, r.submitted, r.started, r.ended, elapsed(r.submitted, r.ended, s), "LOAD",
         r.load->mode, r.database, r.load->table, session_name(r.session), request_name(r.id),
         r.status == "Suspended" ? "QUEUED" : ascii_upper(r.status), only_if(is_done, 100), r.command,
         only_if(is_done, r.rows.value_or(0) + r.load->rejects), only_if(is_done, r.load->rejects),
         only_if(r.ended != 0, is_done ? r.rows.value_or(0) : 0)});
}

/// As Synapse lists its snapshots. Their ids are below 0, since those of loads are their jobs'.
void add_restore_points(source s) {
  if (!s.held().has("VIEW SERVER STATE")) return;
  constexpr std::int64_t most_records = 1'000'000'000'000;
  constexpr auto none = std::nullopt;
  for (const auto& each : s.restore_points()) {
    s.add({static_cast<std::int64_t>(each.record) - most_records, fmt::format("Checkpoint {}", each.record),
           each.time, each.time, each.time, 0, "BACKUP", "FULL", none, none, none, none, "COMPLETED", 100,
           none, none, none, none});
  }
}

void add_totals(source s) {
  const std::vector<session_record> sessions = s.sessions();
  const std::vector<request_ptr> requests = s.requests(true);
  const auto count = [&](bool of_loads, std::string_view status) {
    return std::ranges::count_if(requests, [&](const request_ptr& r) {
      return r->load.has_value() == of_loads && r->status == status;
    });
  };
  s.add({std::ranges::count_if(sessions, &session_record::is_open),
         std::ranges::count(sessions, "IDLE", &session_record::status), count(false, "Running"),
         count(false, "Suspended"), count(true, "Running"), count(true, "Suspended")});
}

}  // namespace

view_list activity_views() {
  const std::string step_key = "request_id nvarchar(32), step_index int, ";
  const std::string session_columns =
      "session_id int, host_process_id int?, client_interface_name nvarchar(32)?, nt_domain nvarchar(128)?, "
      "nt_user_name nvarchar(128)?, logical_reads bigint?, last_request_start_time datetime?, "
      "last_request_end_time datetime?, "
      "login_time datetime, host_name nvarchar(128), program_name nvarchar(128), login_name "
      "nvarchar(128), status nvarchar(30), cpu_time int?, memory_usage int?, reads bigint?, writes bigint?, "
      "is_user_process bit=1, transaction_isolation_level smallint, row_count bigint?, database_id int, "
      "open_transaction_count int";
  return {
      {"sys.dm_pdw_exec_requests",
       "request_id nvarchar(32), session_id nvarchar(32), status nvarchar(32), submit_time datetime, "
       "start_time datetime, end_compile_time datetime, end_time datetime, total_elapsed_time int, "
       "label nvarchar(255), error_id nvarchar(36), database_id int, command nvarchar(4000), resource_class "
       "nvarchar(20), importance nvarchar(128), group_name sysname, classifier_name sysname, "
       "resource_allocation_percentage decimal(5,2), result_cache_hit int, client_correlation_id "
       "nvarchar(255)?, command2 nvarchar(max)",
       for_requests(add_request)},
      {"sys.dm_pdw_exec_sessions",
       "session_id nvarchar(32), status nvarchar(10), request_id nvarchar(32), security_id varbinary(85)?, "
       "login_name nvarchar(128), login_time datetime, query_count int, is_transactional bit, "
       "client_id nvarchar(255), app_name nvarchar(255), sql_spid int",
       add_sessions},
      {"sys.dm_pdw_request_steps",
       step_key +
           "plan_node_id int?, operation_type nvarchar(35), distribution_type nvarchar(32), location_type "
           "nvarchar(32), status nvarchar(32), error_id nvarchar(36), " +
           time_columns + ", row_count bigint, estimated_rows bigint, command nvarchar(4000)",
       for_steps(add_step)},
      {"sys.dm_pdw_sql_requests",
       step_key + "pdw_node_id int, distribution_id int=-1, status nvarchar(32), error_id nvarchar(36), " +
           time_columns + ", row_count bigint, spid int, command nvarchar(4000)",
       for_steps(add_node_requests)},
      {"sys.dm_pdw_dms_workers",
       step_key +
           "dms_step_index int, pdw_node_id int, distribution_id int=-1, type nvarchar(32), status "
           "nvarchar(32), bytes_per_sec bigint, bytes_processed bigint, rows_processed bigint, " +
           time_columns +
           ", cpu_time bigint?, query_time int?, buffers_available int?, sql_spid int, dms_cpid int?, "
           "error_id nvarchar(36), source_info nvarchar(4000), destination_info nvarchar(4000)?, "
           "command nvarchar(4000)",
       for_steps(add_workers)},
      {"sys.dm_pdw_dms_external_work",
       "request_id nvarchar(32), step_index int=0, dms_step_index int=0, pdw_node_id int=0, type "
       "nvarchar(60)=File Split, work_id int=0, input_name nvarchar(4000), read_location nvarchar(4000)?, "
       "bytes_processed bigint, length bigint?, status nvarchar(32), " +
           time_columns,
       for_requests([](source s, request r) {
         if (r.load) {
           s.add(cells{request_name(r.id), r.load->source, r.load->bytes,
                       r.ended == 0              ? "Processing"
                       : r.status == "Completed" ? "Done"
                                                 : r.status} +
                 times(s, r.started, r.ended));
         }
       })},
      {"sys.dm_pdw_errors",
       "error_id nvarchar(36), source nvarchar(64)=sixty, type nvarchar(4000), create_time datetime, "
       "pdw_node_id int?, session_id nvarchar(32), request_id nvarchar(32), spid int, thread_id int?, "
       "details nvarchar(4000)",
       for_requests([](source s, request r) {
         if (r.error_number != 0) {
           s.add({error_id(r), fmt::format("Error {}", r.error_number), r.ended, session_name(r.session),
                  request_name(r.id), r.spid, r.error_message});
         }
       })},
      {"sys.dm_pdw_sys_info",
       "total_sessions|idle_sessions|active_requests|queued_requests int, "
       "active_loads|queued_loads int",
       add_totals},
      {"sys.dm_pdw_waits", wait_columns, waits(true, true)},
      {"sys.dm_pdw_lock_waits", wait_columns, waits(true, false)},
      {"sys.dm_pdw_resource_waits",
       wait_columns + ", concurrency_slots_used int, resource_class nvarchar(20)", waits(false, true)},
      {"sys.dm_pdw_wait_stats",
       "pdw_node_id int=0, wait_name nvarchar(255)=UserConcurrencyResourceType, max_wait_time bigint, "
       "request_count bigint, signal_time bigint?, completed_count bigint, wait_time bigint",
       add_wait_totals},
      {"sys.pdw_loader_backup_runs",
       "run_id bigint, name nvarchar(255), submit_time datetime, " + time_columns +
           ", operation_type nvarchar(16), mode nvarchar(16), database_name nvarchar(255), table_name "
           "nvarchar(255), "
           "principal_id int?, session_id nvarchar(32), request_id nvarchar(32), status nvarchar(16), "
           "progress int, command nvarchar(4000), rows_processed bigint, rows_rejected bigint, rows_inserted "
           "bigint",
       [](source s) {
         for_requests(add_load)(s);
         add_restore_points(s);
       }},
      {"sys.pdw_loader_run_stages",
       "run_id bigint, stage nvarchar(30)=DMS_LOAD, request_id nvarchar(32), status nvarchar(16), " +
           time_columns,
       for_requests([](source s, request r) {
         if (r.load) {
           s.add(cells{r.id, request_name(r.id), r.status == "Suspended" ? "QUEUED" : ascii_upper(r.status)} +
                 times(s, r.started, r.ended));
         }
       })},
      {"sys.dm_pdw_exec_connections",
       "session_id nvarchar(32), connect_time datetime, encrypt_option nvarchar(40)?, auth_scheme "
       "nvarchar(40)=SQL, client_id varchar(48), sql_spid int",
       add_connections},
      {"sys.dm_exec_sessions", session_columns, node_sessions(session_row, true)},
      {"sys.dm_pdw_nodes_exec_sessions", session_columns + ", pdw_node_id int", node_sessions(session_row)},
      {"sys.dm_pdw_nodes_exec_connections",
       "session_id int, connect_time datetime, num_reads int?, num_writes int?, client_net_address "
       "varchar(48), pdw_node_id int",
       node_sessions([](source /*s*/, const session_record& each, node_id /*node*/) -> cells {
         return {each.opened, unless_empty(each.client)};
       })},
      {"sys.dm_pdw_nodes_db_session_space_usage",
       "session_id int, database_id int=-1, user_objects_alloc_page_count bigint, "
       "user_objects_dealloc_page_count bigint=0, internal_objects_alloc_page_count bigint?, "
       "internal_objects_dealloc_page_count bigint?, pdw_node_id int",
       node_sessions([](source /*s*/, const session_record& each, node_id node) -> cells {
         return {each.temporary_bytes.contains(node) ? pages_in(each.temporary_bytes.at(node)) : 0};
       })},
      {"sys.dm_pdw_nodes_exec_requests",
       "session_id int, sql_handle varbinary(64)?, plan_handle varbinary(64)?, statement_start_offset int?, "
       "statement_end_offset int?, last_wait_type nvarchar(60)?, wait_resource nvarchar(256)?, "
       "percent_complete real?, scheduler_id int?, "
       "request_id int=0, start_time datetime, status nvarchar(30)=running, command "
       "nvarchar(32), database_id int, blocking_session_id int?, wait_type nvarchar(60)?, wait_time int?, "
       "cpu_time int?, total_elapsed_time int, reads bigint?, writes bigint?, logical_reads bigint?, "
       "row_count bigint?, granted_query_memory int?, pdw_node_id int",
       running_shares([](source s, request r, const step_record& step) -> cells {
         return {step.started, step.operation, s.database_id(r.database_id), elapsed(step.started, 0, s)};
       })},
      {"sys.dm_pdw_nodes_exec_query_memory_grants",
       "session_id int, scheduler_id int?, sql_handle varbinary(64)?, plan_handle varbinary(64)?, "
       "timeout_sec int?, resource_semaphore_id smallint?, queue_id smallint?, wait_order int?, "
       "is_next_candidate bit?, group_id int?, pool_id int?, is_small bit?, "
       "request_id int=0, dop smallint, request_time datetime, grant_time datetime, "
       "requested_memory_kb bigint, granted_memory_kb bigint, required_memory_kb bigint?, "
       "used_memory_kb bigint?, max_used_memory_kb bigint?, ideal_memory_kb bigint?, query_cost float?, "
       "wait_time_ms bigint?, pdw_node_id int",
       running_shares([](source s, request r, const step_record& /*step*/) -> cells {
         return {s.limits.threads, r.compiled, r.started, r.memory / kibibyte, r.memory / kibibyte};
       })},
  };
}

}  // namespace sixty::system_views
