#include "runtime/topology/supervisor.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "actors/lib/os/log.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;

pid_t launch(std::vector<std::string> arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (auto& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  // Only the control process speaks to the service manager.
  std::vector<char*> environment;
  for (char** each = environ; *each != nullptr; ++each) {
    if (!std::string_view(*each).starts_with("NOTIFY_SOCKET=")) environment.push_back(*each);
  }
  environment.push_back(nullptr);
  const pid_t parent = ::getpid();
  const pid_t child = ::fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "Cannot start a compute process");
  if (child > 0) return child;
  // The parent may have died before the request took effect.
  if (::prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && ::getppid() == parent) {
    ::execve("/proc/self/exe", pointers.data(), environment.data());
  }
  ::_exit(1);
}

}  // namespace

void supervisor::keep(const std::vector<node_id>& nodes) {
  const std::scoped_lock lock(mutex_);
  // Compute nodes hold nothing that is not safe to lose.
  std::vector<pid_t> ending;
  std::erase_if(children_, [&](const auto& each) {
    if (std::ranges::count(nodes, each.first) > 0) return false;
    if (each.second.pid != 0) ::kill(ending.emplace_back(each.second.pid), SIGKILL);
    return true;
  });
  for (const pid_t each : ending) ::waitpid(each, nullptr, 0);
  for (const node_id id : nodes) children_.try_emplace(id, child{.is_essential = !has_kept_any_});
  has_kept_any_ = true;
  ::kill(::getpid(), SIGCHLD);
}

void supervisor::kill(node_id node) {
  const std::scoped_lock lock(mutex_);
  if (children_.contains(node) && children_.at(node).pid != 0) ::kill(children_.at(node).pid, SIGKILL);
}

std::vector<node_id> supervisor::reap() {
  const std::scoped_lock lock(mutex_);
  std::vector<node_id> ended;
  for (auto& [id, each] : children_) {
    int status = 0;
    if (each.pid == 0 || ::waitpid(each.pid, &status, WNOHANG) <= 0) continue;
    each.pid = 0;
    if (std::exchange(each.is_essential, false) && WIFEXITED(status) && WEXITSTATUS(status) != 0) {
      fail(errc::node_lost, "{} could not run. Its own message says why.", node_name(id));
    }
    os::log(os::log_level::warning, "control", 0,
            fmt::format("{} ended, and will be started again.", node_name(id)));
    each.due = std::max(clock::now(), each.started + 500ms);
    ended.push_back(id);
  }
  return ended;
}

std::optional<clock::duration> supervisor::launch_due(const std::vector<std::string>& arguments,
                                                      std::uint32_t configured_nodes) {
  const std::scoped_lock lock(mutex_);
  std::optional<clock::duration> next;
  const auto now = clock::now();
  for (auto& [id, each] : children_) {
    if (each.pid != 0) continue;
    if (each.due > now) {
      next = std::min(next.value_or(clock::duration::max()), each.due - now);
      continue;
    }
    std::vector<std::string> own = arguments;
    own.insert(
        own.end(),
        {"--set", fmt::format("compute.nodes={}", std::max(children_.rbegin()->first, configured_nodes)),
         "--node", node_name(id)});
    each = {launch(std::move(own)), each.is_essential, now};
  }
  return next;
}

}  // namespace sixty
