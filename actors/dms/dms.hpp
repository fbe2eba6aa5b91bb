#pragma once

#include <deque>
#include <map>
#include <memory>

#include "actors/dms/router.hpp"
#include "actors/host/actor.hpp"
#include "actors/host/credit_pool.hpp"
#include "actors/host/node.hpp"
#include "actors/lib/schema/partitions.hpp"
#include "messages/protocol/distribution.hpp"
#include "messages/protocol/dms.hpp"

namespace sixty {

/// Takes chunks from loaders and rows from its node's engine, and streams them to the distributions that own
/// them.
///
/// An input counts as finished, and its credit returns, once its last batch has been granted and sent. So one
/// full distribution holds back only the inputs that have rows for it, and through them the loader.
class dms_actor : public actor_of<dms_interface, dms_actor> {
 public:
  dms_actor(actor_context context, node& home);

  void on(open_flow&& opening);
  void on(const offer_chunk& offer);
  void on(text_chunk&& chunk, receipt mail);
  void on(route_rows&& move, receipt mail);
  void on(const close_flow& closing);
  void on(const batch_credit& credit);
  void on(const identities_granted& granted);
  void on(const stream_confirmed& confirmed);
  void on(load_share&& share);
  void on(const release_job& job);

 private:
  /// Makes an input's batches, a bounded share at a time, on the pool.
  struct producer;

  struct input {
    receipt mail;
    std::shared_ptr<producer> source;
    std::size_t unsent = 0;
    std::uint64_t rejects = 0;
  };

  struct stream {
    /// Offered and not yet granted, each with the input that it came from.
    std::deque<std::pair<batch, std::uint64_t>> waiting;
    stream_totals sent;
    std::uint64_t bytes = 0;
  };

  struct flow {
    std::shared_ptr<const open_flow> spec;
    /// Null unless the rows are for a partitioned table.
    std::shared_ptr<const schema::partition_finder> partitions;
    std::map<std::uint64_t, input> inputs;
    std::map<distribution_id, stream> streams;
    std::uint64_t inputs_received = 0;
    std::uint64_t rows_received = 0;
    std::uint64_t marked = 0;
    std::optional<std::uint64_t> inputs_expected;
    std::vector<operator_figures> figures;
    std::size_t unconfirmed = 0;

    bool is_load() const { return spec->loader != 0; }
    bool has_ticket() const { return !spec->ticket.empty(); }
    std::uint64_t address_of(distribution_id id) const {
      return distribution_address(spec->route.owners.at(id), id);
    }
  };

  flow* find(const flow_id& id);
  /// Null for one that has been closed too, since the door learns of that a little later.
  flow* find_open(const flow_id& id);
  void accept(flow& into, std::shared_ptr<producer> source, receipt mail);
  void produce(flow& of, std::uint64_t sequence);
  void offer(flow& of, std::uint64_t sequence);
  void advance(flow& of, std::uint64_t sequence);
  void close_if_done(flow& closing);
  void report_if_confirmed(flow& closing);
  void grant_chunks();
  void abandon(flow_id id, error cause);

  node& node_;
  credit_pool chunk_credit_;
  bool watching_credit_ = false;
  std::map<flow_id, flow> flows_;
  /// Those that it has started.
  std::map<flow_id, std::weak_ptr<void>> loaders_;
  std::size_t batches_waiting_ = 0;
};

}  // namespace sixty
