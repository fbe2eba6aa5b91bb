#include "runtime/bus/socket_loop.hpp"

#include "actors/lib/os/log.hpp"

namespace sixty {

void socket_loop::watch(socket& source, std::function<bool()> handler) {
  sockets_.push_back(&source);
  handlers_.push_back(std::move(handler));
}

void socket_loop::every(clock::duration interval, std::function<void()> tick) {
  interval_ = interval;
  tick_ = std::move(tick);
}

void socket_loop::start() {
  thread_ = std::thread([this] { run(); });
}

void socket_loop::stop() {
  if (!thread_.joinable()) return;
  post([this] { stopping_ = true; });
  thread_.join();
}

void socket_loop::post(std::function<void()> task) {
  const std::scoped_lock lock(mutex_);
  if (tasks_.empty()) waker_.wake();
  tasks_.push_back(std::move(task));
}

void socket_loop::guarded(const std::function<void()>& work) const {
  if (const auto fault = attempt(work)) os::log(os::log_level::error, node_, 0, fault->message);
}

void socket_loop::run_posted() {
  std::unique_lock lock(mutex_);
  const auto tasks = std::exchange(tasks_, {});
  lock.unlock();
  for (const auto& task : tasks) guarded(task);
}

void socket_loop::run() {
  constexpr int messages_per_turn = 256;  // So that one busy socket cannot starve the others.
  auto next_tick = clock::now();
  while (!stopping_) {
    wait_for_any(sockets_, &waker_,
                 tick_ ? std::optional(std::chrono::ceil<std::chrono::milliseconds>(next_tick - clock::now()))
                       : std::nullopt);
    for (const auto& handler : handlers_) {
      guarded([&] {
        for (int taken = 0; taken < messages_per_turn && handler(); ++taken) {
        }
      });
    }
    run_posted();
    if (tick_ && clock::now() >= next_tick) {
      next_tick = clock::now() + interval_;
      guarded(tick_);
    }
  }
}

}  // namespace sixty
