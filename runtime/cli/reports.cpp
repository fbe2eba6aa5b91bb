#include "messages/base/words.hpp"
#include "runtime/cli/mailbox_view.hpp"
#include "runtime/cli/result_printer.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/json.hpp"

// Commands that ask one question and print the answer.
namespace sixty::cli {
namespace {

void print_json(const protocol::reply& report) { print(report_to_json(report) + "\n"); }

void print_jobs(const std::vector<job_status>& listed, output_format format) {
  std::vector<protocol::row> rows;
  rows.reserve(listed.size());
  for (const auto& [id, state, login, command, elapsed_ms, fault, label, segments_read, segments_skipped] :
       listed) {
    rows.push_back(
        {static_cast<std::int64_t>(id), state, login, static_cast<std::int64_t>(elapsed_ms), label, command});
  }
  print_rows(format, print,
             {{"id", "bigint"}, {"state"}, {"login"}, {"elapsed_ms", "bigint"}, {"label"}, {"command"}},
             std::move(rows));
}

}  // namespace

int status(const target_options& target, output_format format) {
  const auto report =
      warehouse(target, if_not_running::fail).session().ask<status_report>(protocol::status());
  std::vector<protocol::row> rows;
  rows.reserve(report.nodes.size());
  for (const auto& [name, role, pid, distributions, problem] : report.nodes) {
    rows.push_back(
        {name, pid,
         distributions.empty() ? "" : fmt::format("{}-{}", distributions.front(), distributions.back()),
         problem.empty() ? "ready" : problem});
  }
  if (format == output_format::table) {
    print(fmt::format("State       {}\nClients     {}\nTDS         {}\nConsole     {}\nServer key  {}\n\n",
                      report.state, report.endpoints.client, report.endpoints.tds, report.endpoints.console,
                      report.server_key));
  }
  if (format == output_format::json) {
    print_json(report);
  } else {
    print_rows(format, print, {{"node"}, {"pid", "bigint"}, {"distributions"}, {"state"}}, std::move(rows));
  }
  return report.state == "running" ? success : failed;
}

int jobs(const target_options& target, output_format format) {
  const auto report = warehouse(target, if_not_running::embed).session().ask<jobs_report>(protocol::jobs());
  format == output_format::json ? print_json(report) : print_jobs(report.jobs, format);
  return success;
}

int wait(const target_options& target, job_id job, bool cancel, output_format format) {
  const auto ended = warehouse(target, if_not_running::fail)
                         .session()
                         .ask<job_status>(protocol::wait{job, cancel}, std::nullopt);
  format == output_format::json ? print_json(ended) : print_jobs({ended}, format);
  if (cancel && ended.state != "cancelled") print_error(fmt::format("Job {} had already ended.\n", job));
  if (!cancel && ended.error) print_error(*ended.error);
  return ended.state == (cancel ? "cancelled" : "succeeded") ? success : failed;
}

int metrics(const target_options& target, output_format format) {
  const auto report =
      warehouse(target, if_not_running::embed).session().ask<metrics_report>(protocol::metrics());
  format == output_format::json ? print_json(report) : print_mailboxes(report.actors, format, print);
  if (!report.silent_nodes.empty()) {
    print_error(fmt::format("No answer from {}.\n", join(report.silent_nodes, ", ")));
  }
  return success;
}

}  // namespace sixty::cli
