// The part of session_actor that runs loads: those of a client's loader, and COPY INTO.
#include "actors/control/session.hpp"
#include "actors/control/system_views/skew.hpp"
#include "actors/monitor/interface.hpp"
#include "messages/base/words.hpp"

namespace sixty {

void session_actor::execute(job& current, const tsql::copy_statement& written, const object_names& objects) {
  if (!written.label.empty()) send<control_interface>(0, label_job{link_.job(), written.label});
  if (written.has_credential) {
    link_.tell_client(notice{"The credential is not used, since COPY INTO reads the server's own files."});
  }
  std::vector<std::string> parts;
  parts.reserve(written.table.parts.size());
  for (const auto& part : written.table.parts) parts.push_back(part.empty() ? "" : bracketed(part));
  const bool creates = written.creates_table && !objects.find(written.table).table;
  if (!creates) objects.table(written.table);
  end_statement(current);
  current.wanted_load = {.table = join(parts, ".")};
  current.copying = {written.locations, written.options, written.error_folder, settings_.owns_folder};
  if (!creates) return;
  current.now = phase::inferring;
  current.server_loader =
      settings_.loaders->infer(link_.reserve_steps(1), *current.copying, settings_.shape.distributions);
}

void session_actor::on(table_inferred&& inferred) {
  within_job([&](job& current) {
    if (inferred.job != link_.job() || current.now != phase::inferring) return;
    current.wanted_load->new_table = std::move(inferred.new_table);
    current.now = phase::between_statements;
  });
}

void session_actor::start_load(job& current, const object_names& objects, std::vector<load_door> doors) {
  const auto start_loader = [this, &current](const flow_id& flow, const load_grant& grant) {
    if (!current.copying) return link_.tell_client(grant);
    current.server_loader = settings_.loaders->load(flow, *current.copying, grant);
  };
  auto load = std::make_unique<load_run>(link_, *std::exchange(current.wanted_load, std::nullopt), objects,
                                         settings_.limits, std::move(doors), start_loader);
  current.is_writing = true;
  current.leaves_garbage |= load->removes_rows();
  current.load = load.get();
  current.run = std::move(load);
}

void session_actor::on(load_progress&& progress) {
  if (!job_ || job_->load == nullptr) return;
  actor_metrics& loader = job_->loader.emplace(std::move(progress.loader));
  std::tie(loader.role, loader.id, loader.node) =
      std::tuple(name_of(role::loader), link_.job(), job_->copying ? "control" : "client");
  send<monitor_interface>(control_node, loader_reading{loader});
}

void session_actor::on(const finish_load& finishing) {
  within_job([&](job& current) {
    if (current.load == nullptr || finishing.job != (current.copying ? link_.job() : 0) ||
        current.now != phase::running) {
      return;
    }
    if (finishing.fault) throw failure(*finishing.fault);
    current.load->finish(finishing.totals);
  });
}

void session_actor::report_load(const job& current) {
  const load_totals& totals = current.load->totals();
  if (current.copying) {
    link_.tell_client(notice{fmt::format("Loaded {} into {}, and rejected {}.{}", counted(totals.rows, "row"),
                                         current.load->table_name(), with_commas(totals.rejects),
                                         totals.rejects > 0 ? " The first: " + totals.first_reject : "")});
  }
  link_.tell_client(notice{describe_skew(current.load->table_after(), settings_.shape.distributions)});
}

error session_actor::explain_failed_load(const job& ended, error fault) {
  const std::string& table = ended.load->table_name();
  const bool is_certain = ended.now != phase::committing || fault.number != errc::io_failed;
  if (fault.number == errc::load_repeated) return fault;
  return {
      fault.number,
      fmt::format("Cannot load {}: {}\n  {}", table, fault.message,
                  is_certain ? fmt::format("Nothing was loaded and {} is unchanged.", table)
                             : "The table has all of the rows or none. Count them before you load again.")};
}

}  // namespace sixty
