#include "actors/cluster/cluster.hpp"

#include <catch2/catch.hpp>

#include <atomic>
#include <chrono>

#include "actors/host/session_settings.hpp"
#include "tests/support/lone_actor.hpp"
#include "tests/support/process.hpp"

using namespace sixty;
using namespace sixty::test;
using wish = await_cluster::wish;

namespace {

class counting_host : public warehouse_host {
 public:
  void spawn_session(std::uint64_t /*number*/, session_settings /*settings*/) override {}
  void keep_nodes(const std::vector<node_id>& nodes) override { kept = nodes.size(); }
  std::uint64_t memory_among(std::size_t nodes) const override { return gibibyte / (nodes + 1); }
  const storage::import_rules& imports() const override { return rules; }
  std::string service_key() override { return ""; }
  std::shared_ptr<backup_writer> open_backup(backup_request /*wanted*/) override { return nullptr; }
  std::vector<restore_point> restore_points() const override { return {}; }
  std::vector<std::string> check_catalog() override { return {}; }
  void note_ready() override {}
  void stop() override {}

  std::atomic<std::size_t> kept = 0;
  storage::import_rules rules;
};

snapshot_ptr scaled_to(std::uint32_t nodes) {
  auto rules = std::make_shared<access_rules>(*new_server_rules());
  rules->settings = {.service_level = "DW1000c", .nodes = nodes, .configured_nodes = 2};
  return std::make_shared<snapshot>(snapshot{.warehouse_id = "w", .distributions = 60, .server = rules});
}

/// The test plays control, and the monitors of two compute processes.
struct ready_cluster {
  ready_cluster() {
    cluster.start();
    for (const node_id node : {1, 2}) cluster.on(link_changed{node, true, node});
    for (const auto& each : around.take<control_interface>()) {
      const auto* order = std::get_if<pass_on_rejoin>(&each);
      if (order == nullptr) continue;
      cluster.on(node_report{.node = order->process,
                             .round = order->request.round,
                             .warehouse = "w",
                             .incarnation = order->process,
                             .reaches = {1, 2}});
    }
    run_until("it is ready", [&] { return state.is_ready; });
  }

  void run_until(const std::string& what, const std::function<bool()>& condition) {
    wait_until(what, [&] {
      around.run_turns();
      for (const auto& each : around.take<control_interface>()) {
        if (const auto* latest = std::get_if<cluster_state>(&each)) state = *latest;
        if (std::holds_alternative<cluster_answer>(each)) ++answers;
      }
      return condition();
    });
  }

  void check_both_nodes_stay() {
    const auto deadline = clock::now() + std::chrono::milliseconds(50);
    run_until("the host has had time", [&] { return clock::now() > deadline; });
    CHECK(host.kept == 2);
  }

  lone_actor around;
  counting_host host;
  os::thread_pool pool{1};
  cluster_actor cluster{around.context(), {node_placement::processes, 2}, scaled_to(2), 1, host, pool};
  cluster_state state;
  int answers = 0;
};

}  // namespace

TEST_CASE_METHOD(ready_cluster,
                 "A lost node is closed, then its statements are aborted, then it drops its work") {
  cluster.on(link_changed{2, false, 2});
  const auto mail = around.take<control_interface>();
  REQUIRE(mail.size() == 3);
  CHECK_FALSE(std::get<cluster_state>(mail[0]).is_ready);
  CHECK(std::get<abort_statements>(mail[1]).node == 2);
  CHECK(std::get<pass_on_rejoin>(mail[2]).request.drops_work);
}

TEST_CASE_METHOD(ready_cluster,
                 "A node that is scaled away stays until control says that nothing runs on it") {
  const cluster_state before = state;
  cluster.on(new_snapshot{scaled_to(1)});
  cluster.on(await_cluster{5, 1, wish::is_scaled});
  cluster.on(shapes_in_use{before.assignment});
  check_both_nodes_stay();
  CHECK(state.shape.nodes == 1);
  CHECK(answers == 0);
  cluster.on(shapes_in_use{state.assignment, {before.shape}});
  check_both_nodes_stay();
  CHECK(answers == 1);
  cluster.on(shapes_in_use{state.assignment});
  run_until("the node has gone", [&] { return host.kept == 1; });
}

TEST_CASE_METHOD(ready_cluster, "The nodes stay until the jobs of the latest pause have drained") {
  cluster.on(await_cluster{5, 1, wish::is_paused});
  cluster.on(stop_awaiting{5});
  cluster.on(await_cluster{6, 1, wish::is_paused});
  cluster.on(jobs_drained{1});
  check_both_nodes_stay();
  CHECK(state.status.state == "pausing");
  CHECK(answers == 0);
  cluster.on(jobs_drained{state.pause});
  run_until("it has paused", [&] { return answers == 1; });
  CHECK(state.status.state == "paused");
  CHECK(host.kept == 0);
}
