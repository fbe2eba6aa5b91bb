#include "actors/catalog/catalog.hpp"

#include <algorithm>

#include "actors/lib/os/log.hpp"
#include "actors/lib/store/segment_place.hpp"
#include "actors/lib/store/segment_store.hpp"
#include "messages/base/words.hpp"
#include "messages/protocol/client.hpp"
#include "messages/protocol/control.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/dms.hpp"
#include "messages/protocol/engine.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

job_status status_of(const job_commit& found) {
  if (found.is_finished) return {found.job, "succeeded"};
  const std::string kept =
      found.commits == 0
          ? "It committed nothing."
          : fmt::format("It made {}, the last at line {} of a batch, and nothing after that was kept.",
                        counted(found.commits, "commit"), found.line);
  return {.id = found.job,
          .state = "lost",
          .error = error{errc::unknown_job,
                         fmt::format("Job {} is no longer running, and only its commits are known. {}",
                                     found.job, kept)}};
}

}  // namespace

struct catalog_actor::commit_group {
  std::vector<commit_changes> requests;
  std::vector<receipt> mail;
  std::vector<catalog_store::commit_outcome> outcomes;
};

void catalog_actor::start() {
  if (store_.keeper() == nullptr) return;
  offload(
      writer_, [&store = store_] { store.keeper()->keep_up(); },
      [this](const std::optional<error>& fault) {
        if (fault) os::log(os::log_level::warning, "control", 0, fault->message);
        after(std::chrono::seconds(1), [this] { start(); });
      });
}

void catalog_actor::on(commit_changes&& request, receipt mail) {
  if (!waiting_) waiting_ = std::make_shared<commit_group>();
  waiting_->requests.push_back(std::move(request));
  waiting_->mail.push_back(std::move(mail));
  if (!is_committing_) commit_waiting();
}

void catalog_actor::commit_waiting() {
  const auto group = std::exchange(waiting_, nullptr);
  is_committing_ = group != nullptr;
  if (!group) return;
  offload(
      writer_, [&store = store_, group] { group->outcomes = store.commit(group->requests); },
      [this, group](const std::optional<error>& fault) {
        if (fault) group->outcomes.assign(group->requests.size(), *fault);
        commit_waiting();
        for (std::size_t i = 0; i < group->requests.size(); ++i)
          announce(group->requests[i], group->outcomes[i]);
      });
}

void catalog_actor::announce(const commit_changes& request, const catalog_store::commit_outcome& outcome) {
  if (const auto* fault = std::get_if<error>(&outcome))
    return send<session_interface>(request.session, commit_ended{*fault});
  std::set<object_id> changed;
  for (const auto& each : request.changes) changed.insert(change::table_of(each));
  // Control first, so that whatever the session does next sees this commit.
  send<control_interface>(0, new_snapshot{std::get<snapshot_ptr>(outcome), std::move(changed)});
  send<session_interface>(request.session, commit_ended());
}

void catalog_actor::on(const collect_garbage& request, receipt mail) {
  // For each distribution, after one for the copies that any node may have.
  auto sweeps =
      std::make_shared<std::vector<sweep>>(store_.keeper() != nullptr ? 1 : request.shape.distributions + 1,
                                           sweep{.first_live_job = request.first_live_job});
  offload(
      writer_,
      [&store = store_, sweeps, request] {
        auto dead = store.purge(request.commit);
        dead.insert(dead.end(), request.dead.begin(), request.dead.end());
        // With a store, the distributions have no files.
        const bool has_store = store.keeper() != nullptr;
        sweep in_store{.first_live_job = request.first_live_job};
        for (const auto& each : dead) {
          sweeps->at(0).dead.push_back(each.name);
          if (!has_store) sweeps->at(each.distribution).dead.push_back(each.name);
        }
        const auto keep = [&](const segment_file& file) {
          const std::uint64_t hash = sweeps->at(0).keep.emplace_back(storage::hash_of_name(file.name));
          has_store ? in_store.keep.push_back(storage::hash_of_name(storage::object_of(file.name)))
                    : sweeps->at(file.distribution).keep.push_back(hash);
        };
        if (request.first_live_job > 0) {
          store.for_each_listed(keep);
          std::ranges::for_each(request.held, keep);
          for (auto& each : *sweeps) std::ranges::sort(each.keep);
        }
        if (!has_store) return;
        for (const auto& each : request.dead) in_store.dead.push_back(each.name);
        store.keeper()->collect_garbage(std::move(in_store));
      },
      [this, sweeps, shape = request.shape,
       held = std::make_shared<receipt>(std::move(mail))](const std::optional<error>& fault) {
        if (fault) return os::log(os::log_level::warning, "control", 0, fault->message);
        const auto has_work = [&](distribution_id id) {
          return sweeps->at(id).first_live_job > 0 || !sweeps->at(id).dead.empty();
        };
        for (distribution_id id = 1; id < sweeps->size(); ++id) {
          if (has_work(id)) send<distribution_interface>(shape.address_of(id), std::move(sweeps->at(id)));
        }
        if (!has_work(0)) return;
        send<engine_interface>(control_node, sweeps->at(0));
        for (const node_id id : shape.members()) send<engine_interface>(id, sweeps->at(0));
      });
}

void catalog_actor::on(const reserve_identities& request) {
  auto first = std::make_shared<std::uint64_t>();
  offload(
      writer_,
      [&store = store_, first, request] {
        *first = store.reserve_identities(request.table, request.count, request.least);
      },
      [this, first, request](const std::optional<error>& fault) {
        if (fault) {
          return send<session_interface>(request.flow.session,
                                         abort_job{request.flow.job, *fault, request.flow.step});
        }
        send<dms_interface>(request.dms, identities_granted{request.flow, request.input, *first});
      });
}

void catalog_actor::on(const recall_job& request) {
  auto status = std::make_shared<job_status>();
  offload(
      writer_,
      [&store = store_, status, request] {
        const auto found = store.commits_of(request.job);
        if (!found || (found->commits > 0 && request.login.value_or(found->login) != found->login)) {
          fail(errc::unknown_job, "There is no job {}. `sixty jobs` lists them.", request.job);
        }
        *status = status_of(*found);
      },
      [this, status, client = request.client](const std::optional<error>& fault) {
        fault ? send<client_interface>(client, refusal{*fault}) : send<client_interface>(client, *status);
      });
}

void catalog_actor::on(reserve_jobs /*request*/) {
  auto end = std::make_shared<job_id>();
  offload(
      writer_, [&store = store_, end] { *end = store.reserve_jobs().end; },
      [this, end](const std::optional<error>& fault) {
        if (fault) os::log(os::log_level::error, "control", 0, fault->message);
        send<control_interface>(0, jobs_reserved{*end});
      });
}

}  // namespace sixty
