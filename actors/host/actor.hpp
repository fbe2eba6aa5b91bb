#pragma once

#include <functional>
#include <memory>

#include "actors/host/address_book.hpp"
#include "actors/host/mailbox.hpp"
#include "actors/lib/os/thread_pool.hpp"
#include "messages/base/error.hpp"

namespace sixty {

/// What an actor needs of whatever runs it. Any thread may call it, even after the actor has ended.
class actor_runner {
 public:
  virtual ~actor_runner() = default;
  /// Runs `next` as one of the actor's own turns, unless it has ended.
  virtual void resume(std::function<void()> next, clock::duration delay = {}) = 0;
  virtual void quit() = 0;
};

struct actor_context {
  address self;
  address_book* book = nullptr;
  std::shared_ptr<mailbox> counters;
  std::shared_ptr<actor_runner> runner;
};

/// An actor's state and logic. It runs one turn at a time, and a turn never blocks.
class actor {
 public:
  explicit actor(actor_context context) : context_(std::move(context)) {}
  virtual ~actor() = default;

  /// The first turn.
  virtual void start() {}
  virtual void receive(std::any& body, receipt mail) = 0;

  template <class Interface>
  void send(std::uint64_t number, Interface::message message) {
    context_.book->send<Interface>(number, std::move(message));
  }

  void after(clock::duration delay, std::function<void()> next) {
    context_.runner->resume(std::move(next), delay);
  }

  /// Runs `work` in a lane of the pool and then `done`, with what it threw, as a later turn.
  /// The actor may end meanwhile, so `work` must not touch it.
  void offload(os::lane& lane, std::function<void()> work, std::function<void(std::optional<error>)> done,
               os::urgency level = os::urgency::normal);

 protected:
  std::uint64_t number() const { return context_.self.number; }
  mailbox& counters() { return *context_.counters; }
  /// Counts work that did not come as a message towards the mailbox's depth.
  receipt hold(std::uint64_t bytes) const { return {context_.counters, bytes}; }
  void quit() { context_.runner->quit(); }

 private:
  actor_context context_;
};

/// Hands each message of `Interface` to the overload of `Self::on` for its type.
/// An overload that also takes the receipt decides when the message counts as finished.
template <class Interface, class Self>
class actor_of : public actor {
 public:
  using interface = Interface;

  void receive(std::any& body, receipt mail) final {
    auto& self = static_cast<Self&>(*this);
    std::visit(
        [&](auto& message) {
          if constexpr (requires { self.on(std::move(message), std::move(mail)); }) {
            self.on(std::move(message), std::move(mail));
          } else {
            self.on(std::move(message));
          }
        },
        std::any_cast<typename Interface::message&>(body));
  }

 private:
  friend Self;
  explicit actor_of(actor_context context) : actor(std::move(context)) {}
};

}  // namespace sixty
