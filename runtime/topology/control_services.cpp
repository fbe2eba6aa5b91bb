#include "runtime/topology/control_services.hpp"

#include "actors/catalog/catalog.hpp"
#include "actors/cluster/cluster.hpp"
#include "actors/control/control.hpp"
#include "actors/history/history.hpp"
#include "actors/mover/mover.hpp"
#include "actors/session/session.hpp"
#include "runtime/topology/backup.hpp"
#include "runtime/topology/service_manager.hpp"

namespace sixty {

void control_services::spawn_actors(catalog_store& catalog, const warehouse_endpoints& endpoints) {
  const topology& plan = layout_.plan();
  cluster_description cluster{
      plan.placement,   plan.shape.nodes,        {}, plan.summary(layout_.store != nullptr),
      plan.pause_after, layout_.store != nullptr};
  keeper_ = catalog.keeper();
  for (const auto& each : plan.hosts) cluster.hosts.push_back(each.host);
  const auto [first_job, end_of_jobs] = catalog.reserve_jobs();
  const snapshot_ptr latest = catalog.latest();
  os::thread_pool& pool = nodes_.pool();
  host_.spawn<catalog_actor>(0, layout_.name, catalog, pool);
  // Each is spawned before the one that first writes to it.
  host_.spawn<history_actor>(0, layout_.name, layout_.folder.history(), pool);
  host_.spawn<mover_actor>(0, layout_.name,
                           mover_settings{nodes_.limits().delta_limit, layout_.options.is_embedded}, latest);
  host_.spawn<control_actor>(0, layout_.name,
                             control_settings{.configured_nodes = plan.shape.nodes,
                                              .has_local_store = !layout_.is_on_hosts(),
                                              .limits = nodes_.limits(),
                                              .latest = latest,
                                              .first_job = first_job,
                                              .end_of_jobs = end_of_jobs,
                                              .endpoints = endpoints,
                                              .server_key = sockets_.server_keys().public_key,
                                              .host = this,
                                              .background = &background_,
                                              .is_strict_by_default = plan.is_strict},
                             pool);
  host_.spawn<cluster_actor>(0, layout_.name, std::move(cluster), latest, first_job, *this, pool);
}

void control_services::spawn_session(std::uint64_t number, session_settings settings) {
  host_.spawn<session_actor>(number, layout_.name, std::move(settings));
}

void control_services::keep_nodes(const std::vector<node_id>& wanted) {
  if (layout_.options.children != nullptr) layout_.options.children->keep(wanted);
  if (!layout_.is_one_process() && !layout_.options.is_embedded) return sockets_.link_to(wanted);
  // A node that is only threads costs little while it is idle, so it stays.
  for (const node_id id : wanted) {
    if (!nodes_.has(id)) nodes_.add(id, memory_among(wanted.size()));
  }
}

std::string control_services::service_key() {
  const std::scoped_lock lock(key_mutex_);
  return layout_.folder.service_key();
}

std::shared_ptr<backup_writer> control_services::open_backup(backup_request wanted) {
  return sixty::open_backup(layout_.folder, wanted);
}

std::vector<restore_point> control_services::restore_points() const {
  return keeper_ != nullptr ? keeper_->restore_points() : std::vector<restore_point>();
}

std::vector<std::string> control_services::check_catalog() {
  return catalog_faults(layout_.folder.catalog());
}

void control_services::note_ready() {
  if (!layout_.options.is_embedded) tell_service_manager_ready();
}

void control_services::stop() {
  if (layout_.options.on_stop) layout_.options.on_stop();
}

}  // namespace sixty
