#include "actors/host/actor_host.hpp"

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/scheduler/coordinator.hpp>
#include <caf/send.hpp>
#include <caf/stateful_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include <atomic>
#include <map>
#include <shared_mutex>

#include "actors/host/turn_queue.hpp"

namespace sixty {

struct delivery {
  std::any body;
  receipt mail;
};

// CAF copies what it is sent, so both go by pointer.
using delivery_ptr = std::shared_ptr<delivery>;
using turn_ptr = std::shared_ptr<std::function<void()>>;

}  // namespace sixty

// These never leave the process through CAF.
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(sixty::delivery_ptr)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(sixty::turn_ptr)

namespace sixty {
namespace {

using fault_handler = std::function<void(const error&)>;

using hosted_actor = caf::typed_actor<
    // A message of the role's interface.
    caf::reacts_to<delivery_ptr>,
    // A timer, or the end of work on a pool.
    caf::reacts_to<turn_ptr>>;

/// Repeats, where ThreadSanitizer can see it, the order that CAF's compiled library gives to an actor's mail
/// and turns.
class turn_order {
 public:
  void hand_over() { handovers_.fetch_add(1, std::memory_order_release); }
  void take_over() const { static_cast<void>(handovers_.load(std::memory_order_acquire)); }

 private:
  std::atomic<std::uint64_t> handovers_ = 0;
};

struct hosted_state {
  static inline const char* name = "sixty";
  std::shared_ptr<actor> logic;
};

hosted_actor::behavior_type hosted_behavior(hosted_actor::stateful_pointer<hosted_state> self,
                                            const std::shared_ptr<std::unique_ptr<actor>>& logic,
                                            const std::shared_ptr<turn_order>& order,
                                            const fault_handler* on_fault) {
  self->set_exit_handler([=](caf::scheduled_actor* ending, caf::exit_msg& exit) {
    order->take_over();
    ending->quit(exit.reason);
  });
  // An exception would end the actor without a word, so each turn catches its own.
  const auto take_turn = [=](const auto& turn) {
    order->take_over();
    if (!self->state.logic) self->state.logic = std::move(*logic);
    if (const auto fault = attempt(turn)) (*on_fault)(*fault);
    order->hand_over();
  };
  return {
      [=](const delivery_ptr& next) {
        take_turn([&] {
          auto body = std::move(next->body);
          self->state.logic->receive(body, std::move(next->mail));
        });
      },
      [=](const turn_ptr& next) { take_turn([&] { std::exchange(*next, nullptr)(); }); },
  };
}

caf::actor_system_config& configure(caf::actor_system_config& config) {
  config.load<caf::scheduler::coordinator<turn_queue>>();
  config.set("scheduler.max-threads", std::max<std::size_t>(os::core_count(), 2));
  config.set("scheduler.max-throughput", 256);
  return config;
}

}  // namespace

struct actor_host::system {
  struct entry {
    hosted_actor handle;
    std::shared_ptr<mailbox> counters;
    std::shared_ptr<turn_order> order;
  };

  /// Finds its actor by address, so that it never keeps an ended one alive.
  class runner : public actor_runner {
   public:
    runner(system& host, address self) : host_(host), self_(self) {}

    void resume(std::function<void()> next, clock::duration delay) override {
      auto turn = std::make_shared<std::function<void()>>(std::move(next));
      const auto found = host_.find(self_);
      if (!found) return;
      found->order->hand_over();
      if (delay > clock::duration::zero()) {
        caf::delayed_anon_send(found->handle, delay, std::move(turn));
      } else {
        caf::anon_send(found->handle, std::move(turn));
      }
    }

    void quit() override {
      const std::unique_lock lock(host_.mutex);
      if (auto gone = host_.actors.extract(self_)) {
        caf::anon_send_exit(gone.mapped().handle, caf::exit_reason::user_shutdown);
      }
    }

   private:
    system& host_;
    address self_;
  };

  std::optional<entry> find(address wanted) const {
    const std::shared_lock lock(mutex);
    const auto found = actors.find(wanted);
    return found == actors.end() ? std::nullopt : std::optional(found->second);
  }

  address_book& book;
  fault_handler on_fault;
  caf::actor_system_config config{};
  caf::actor_system scheduler{configure(config)};
  mutable std::shared_mutex mutex{};
  std::map<address, entry> actors{};
  bool stopped = false;
};

actor_host::actor_host(address_book& book, std::function<void(const error&)> on_fault)
    : system_(new system{book, std::move(on_fault)}) {}

actor_host::~actor_host() { stop(); }

void actor_host::launch(address self, const std::string& node,
                        const std::function<std::unique_ptr<actor>(actor_context)>& make) {
  auto counters = std::make_shared<mailbox>(self, node);
  auto logic = make({self, &system_->book, counters, std::make_shared<system::runner>(*system_, self)});
  auto first_turn = std::make_shared<std::function<void()>>([started = logic.get()] { started->start(); });
  const std::unique_lock lock(system_->mutex);
  if (system_->stopped) return;
  auto order = std::make_shared<turn_order>();
  auto handle = system_->scheduler.spawn(
      hosted_behavior, std::make_shared<std::unique_ptr<actor>>(std::move(logic)), order, &system_->on_fault);
  order->hand_over();
  caf::anon_send(handle, std::move(first_turn));
  system_->actors.emplace(self, system::entry{std::move(handle), std::move(counters), std::move(order)});
}

void actor_host::deliver(envelope mail) {
  if (auto found = system_->find(mail.to)) {
    receipt arrived(std::move(found->counters), mail.bytes);
    auto next = std::make_shared<delivery>(delivery{std::move(mail.body), std::move(arrived)});
    found->order->hand_over();
    caf::anon_send(found->handle, std::move(next));
  }
}

std::vector<actor_metrics> actor_host::metrics() const {
  std::vector<actor_metrics> all;
  const std::shared_lock lock(system_->mutex);
  all.reserve(system_->actors.size());
  for (const auto& [self, entry] : system_->actors) all.push_back(entry.counters->read());
  return all;
}

void actor_host::stop() {
  std::map<address, system::entry> ending;
  {
    const std::unique_lock lock(system_->mutex);
    system_->stopped = true;
    ending.swap(system_->actors);
  }
  for (const auto& [self, entry] : ending) caf::anon_send_exit(entry.handle, caf::exit_reason::user_shutdown);
  system_->scheduler.await_all_actors_done();
}

}  // namespace sixty
