#include "actors/catalog/catalog.hpp"

#include "actors/common/log.hpp"
#include "actors/control/interface.hpp"
#include "actors/distribution/interface.hpp"
#include "actors/engine/interface.hpp"

namespace sixty {

void catalog_actor::on(commit_changes&& request, receipt mail) {
  auto committed = std::make_shared<snapshot_ptr>();
  offload(
      writer_,
      [&store = store_, changes = std::move(request.changes), committed] {
        store.commit(changes);
        *committed = store.latest();
      },
      [this, session = request.session, committed,
       held = std::make_shared<receipt>(std::move(mail))](auto fault) {
        // Control first, so that whatever the session does next sees this commit.
        if (!fault) send<control_interface>(0, new_snapshot{*committed});
        send<session_interface>(session, commit_ended{std::move(fault)});
      });
}

void catalog_actor::on(const collect_garbage& request, receipt mail) {
  auto listed = std::make_shared<std::vector<segment_file>>();
  offload(
      writer_, [&store = store_, listed, commit = request.commit] { *listed = store.purge(commit); },
      [this, listed, first_live_job = request.first_live_job,
       held = std::make_shared<receipt>(std::move(mail))](const std::optional<error>& fault) {
        if (fault) {
          log(log_level::warning, "control", 0, fault->message);
          return;
        }
        sweep copies{.first_live_job = first_live_job};
        std::vector<sweep> own(shape_.distributions + 1, copies);
        for (const auto& each : *listed) {
          own.at(each.distribution).keep.push_back(each.name);
          copies.keep.push_back(each.name);
        }
        for (distribution_id id = 1; id <= shape_.distributions; ++id) {
          send<distribution_interface>(id, std::move(own[id]));
        }
        for (node_id id = 0; id <= shape_.nodes; ++id) send<engine_interface>(id, copies);
      });
}

void catalog_actor::on(reserve_jobs /*request*/) {
  auto end = std::make_shared<job_id>();
  offload(
      writer_, [&store = store_, end] { *end = store.reserve_jobs().end; },
      [this, end](const std::optional<error>& fault) {
        if (fault) log(log_level::error, "control", 0, fault->message);
        send<control_interface>(0, jobs_reserved{*end});
      });
}

}  // namespace sixty
