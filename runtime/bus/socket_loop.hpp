#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "actors/host/mailbox.hpp"
#include "runtime/bus/socket.hpp"

namespace sixty {

/// A thread that owns some sockets. Other threads reach them by posting tasks. It sleeps while nothing
/// happens.
class socket_loop {
 public:
  /// `node` names it in the log, where exceptions from handlers and tasks go.
  explicit socket_loop(std::string node) : node_(std::move(node)) {}
  ~socket_loop() { stop(); }

  // These two are for before `start`. A handler takes one message, and says whether there was one.
  void watch(socket& source, std::function<bool()> handler);
  void every(clock::duration interval, std::function<void()> tick);

  void start();
  /// Runs what has been posted, and ends the thread.
  void stop();
  void post(std::function<void()> task);
  /// For a handler that must not act before the tasks that were posted ahead of its message.
  void run_posted();

 private:
  void run();
  void guarded(const std::function<void()>& work) const;

  std::string node_;
  std::vector<socket*> sockets_;
  std::vector<std::function<bool()>> handlers_;
  clock::duration interval_{};
  std::function<void()> tick_;
  waker waker_;
  std::mutex mutex_;
  std::deque<std::function<void()>> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace sixty
