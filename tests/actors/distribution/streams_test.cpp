#include <catch2/catch.hpp>

#include <future>

#include "actors/distribution/distribution.hpp"
#include "actors/host/actor_host.hpp"
#include "messages/plan/step.hpp"
#include "messages/protocol/dms.hpp"
#include "tests/support/paths.hpp"

using namespace sixty;

namespace {

/// A real distribution, with the test standing in for its DMS and session.
class lone_distribution : public address_book {
 public:
  lone_distribution() {
    host_.spawn<distribution_actor>(1, "compute1", node_);
    send<distribution_interface>(
        1, offer_batch{flow_, 1, 2 * rows_.size(),
                       flow_target{.columns = numbered_columns(types_), .job_memory = mebibyte}});
  }
  ~lone_distribution() override { host_.stop(); }

  void send_batch(std::uint64_t sequence) {
    send<distribution_interface>(1, row_batch{flow_, 1, sequence, rows_});
  }

  /// Whether the stream is confirmed, rather than its job aborted.
  bool end(stream_totals totals) {
    send<distribution_interface>(1, end_stream{flow_, 1, totals});
    return confirmed_.get_future().get();
  }

  void deliver(envelope mail) override {
    if (mail.to.kind == role::engine) return;
    const auto* for_dms = std::any_cast<dms_interface::message>(&mail.body);
    if (mail.to.kind == role::distribution) {
      host_.deliver(std::move(mail));
    } else if (for_dms == nullptr || std::holds_alternative<stream_confirmed>(*for_dms)) {
      std::call_once(answered_, [&] { confirmed_.set_value(for_dms != nullptr); });
    }
  }

 private:
  flow_id flow_{1, 0, 1};
  std::vector<sql_type> types_{sql_type::of(type_id::int_)};
  batch rows_ = batch_of(types_, {{value::of_exact(1)}, {value::of_exact(2)}});
  std::promise<bool> confirmed_;
  std::once_flag answered_;
  test::scratch_folder folder_;
  worker_pools pools_{1};
  node node_{1, 60, {gibibyte, 1, mebibyte, mebibyte}, pools_, folder_.path(), folder_.path()};
  actor_host host_{*this, [](const error&) { std::abort(); }};
};

}  // namespace

TEST_CASE("A stream is confirmed only if no batch was lost, repeated or late") {
  const auto [sequences, is_whole] = GENERATE(table<std::vector<int>, bool>({
      {{0, 1}, true},
      {{0}, false},
      {{1}, false},
      {{0, 0}, false},
      {{1, 0}, false},
  }));
  lone_distribution distribution;
  for (const int sequence : sequences) distribution.send_batch(sequence);
  CHECK(distribution.end({.batches = 2, .rows = 4}) == is_whole);
}
