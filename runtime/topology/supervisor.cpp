#include "runtime/topology/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "actors/common/log.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;

pid_t launch(std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (auto& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "Cannot start a compute process");
  if (child > 0) return child;
  // The parent may have died before the request took effect.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent) {
    ::execv("/proc/self/exe", pointers.data());
  }
  ::_exit(1);
}

}  // namespace

supervisor::supervisor(std::vector<std::string> arguments, std::vector<std::string> names)
    : arguments_(std::move(arguments)), names_(std::move(names)) {
  for (node_id id = 1; id < names_.size(); ++id) children_[id];
}

supervisor::~supervisor() {
  std::erase_if(children_, [](const auto& each) { return each.second.pid == 0; });
  for (const auto& [id, each] : children_) ::kill(each.pid, SIGTERM);
  // Compute nodes hold nothing that is not safe to lose, so a slow one is killed.
  const auto deadline = clock::now() + 2s;
  for (const auto& [id, each] : children_) {
    while (::waitpid(each.pid, nullptr, WNOHANG) == 0) {
      if (clock::now() > deadline) ::kill(each.pid, SIGKILL);
      std::this_thread::sleep_for(2ms);
    }
  }
}

std::vector<node_id> supervisor::reap() {
  std::vector<node_id> ended;
  for (auto& [id, each] : children_) {
    int status = 0;
    if (each.pid == 0 || ::waitpid(each.pid, &status, WNOHANG) <= 0) continue;
    each.pid = 0;
    if (each.launches == 1 && WIFEXITED(status) && WEXITSTATUS(status) != 0) {
      fail(errc::node_lost, "{} could not run. Its own message says why.", names_[id]);
    }
    log(log_level::warning, "control", 0, fmt::format("{} ended, and will be started again.", names_[id]));
    each.due = std::max(clock::now() + 100ms, each.started + 1s);
    ended.push_back(id);
  }
  return ended;
}

std::optional<clock::duration> supervisor::launch_due() {
  std::optional<clock::duration> next;
  const auto now = clock::now();
  for (auto& [id, each] : children_) {
    if (each.pid != 0) continue;
    if (each.due > now) {
      next = std::min(next.value_or(clock::duration::max()), each.due - now);
      continue;
    }
    std::vector<std::string> arguments = arguments_;
    arguments.insert(arguments.end(), {"--node", names_[id]});
    each = {launch(std::move(arguments)), each.launches + 1, now};
  }
  return next;
}

}  // namespace sixty
