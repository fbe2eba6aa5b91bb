#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <csignal>
#include <fstream>
#include <thread>

#include "actors/lib/os/log.hpp"
#include "messages/base/words.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/console/console.hpp"
#include "runtime/topology/supervisor.hpp"

// The commands that begin and end a warehouse's life.
namespace sixty::cli {
namespace {

node_id chosen_node(const topology& plan, const std::optional<std::string>& name) {
  if (!name) return control_node;
  if (plan.placement == node_placement::threads) {
    fail(errc::bad_config, "This topology runs all of its nodes in one process, so it takes no --node.");
  }
  const auto names = plan.node_names();
  const auto found = std::ranges::find(names, *name);
  if (found == names.end()) {
    fail(errc::bad_config, "The topology has no node '{}'. It has {}.", *name, join(names, ", "));
  }
  return found - names.begin();
}

std::vector<std::string> child_arguments(const data_folder& folder, const start_options& options,
                                         const topology& plan) {
  std::vector<std::string> arguments{program_invocation_name, "start", "--data", folder.root()};

  if (options.any_ports) arguments.emplace_back("--any-ports");
  for (const auto& setting : plan.settings) arguments.insert(arguments.end(), {"--set", setting});
  arguments.insert(arguments.end(),
                   {"--set", fmt::format("warehouse.distributions={}", plan.shape.distributions)});
  return arguments;
}

/// Blocked before any thread starts, so that only this thread's wait takes them.
sigset_t block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&signals, number);
  ::pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return signals;
}

bool wait_for_stop(const sigset_t& signals, std::optional<clock::duration> patience) {
  const auto nanoseconds = patience.value_or(clock::duration()) / std::chrono::nanoseconds(1);
  const timespec timeout{nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  const int number = ::sigtimedwait(&signals, nullptr, patience ? &timeout : nullptr);
  return number == SIGINT || number == SIGTERM;
}

/// Output that is not a terminal is likely a log, and whoever has the link is the administrator.
void announce_console(const std::string& link) {
  if (is_terminal(STDOUT_FILENO)) {
    print(fmt::format("The console is at {}\n", link));
  } else {
    print(fmt::format("The console is at {}\n`sixty status` gives a link to it that needs no login.\n",
                      without_token(link)));
  }
  flush_output();
}

/// Nothing of a control node that has lost its store is worth keeping, and a fresh one stands by.
[[noreturn]] void start_afresh() {
  std::string line;
  std::vector<std::string> words;
  for (std::ifstream own("/proc/self/cmdline"); std::getline(own, line, '\0');) words.push_back(line);
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (auto& each : words) arguments.push_back(each.data());
  arguments.push_back(nullptr);
  ::close_range(STDERR_FILENO + 1, UINT_MAX, CLOSE_RANGE_CLOEXEC);
  ::execv("/proc/self/exe", arguments.data());
  std::_Exit(failed);
}

}  // namespace

int start(const target_options& target, const start_options& options) {
  if (!target.server.empty()) {
    fail(errc::bad_config, "A warehouse is started on its own machine, with --data and not --server.");
  }
  const topology plan = read_topology(options.config, options.settings);
  const node_id node = chosen_node(plan, options.node);
  const std::string name = plan.node_names()[node];
  const data_folder folder(data_path(target));
  const auto lock = lock_unless_running(folder, name);
  if (!lock) {
    fail(errc::bad_data_folder, "{} is already running in {}. See `sixty status`.",
         options.node ? name : "A warehouse", folder.root().string());
  }

  if (options.node && plan.placement == node_placement::hosts) folder.mark_as_one_host_of_many();

  ::prctl(PR_SET_NAME, "sixty");  // A launched process would otherwise be called "exe".
  const sigset_t signals = block_signals();
  os::start_logging();
  supervisor children;
  const bool launches = !options.node && plan.placement != node_placement::threads;
  std::atomic<bool> is_replaced = false;
  const auto pause = [&](clock::duration time) {
    if (wait_for_stop(signals, time)) std::_Exit(success);
  };
  const auto on_replaced = [&] {
    is_replaced = true;
    ::kill(::getpid(), SIGCHLD);
  };
  std::optional<warehouse_process> started;
  if (const auto fault = attempt([&] {
        started.emplace(folder, process_options{plan, node, false, options.any_ports,
                                                [&] { return first_password(folder); },
                                                [] { ::kill(::getpid(), SIGTERM); },
                                                launches ? &children : nullptr, pause, on_replaced});
      })) {
    // A folder remembers only a store that it has reached, so that one is worth waiting for.
    const bool is_passing = fault->number == errc::store_failed || fault->number == errc::commit_in_doubt;
    if (!is_passing || folder.store_url().empty()) throw failure(*fault);
    os::log(os::log_level::warning, name, 0, fault->message + " This node starts again.");
    pause(std::chrono::seconds(1));
    start_afresh();
  }
  warehouse_process& process = *started;
  if (!process.console_link().empty()) announce_console(process.console_link());
  const auto arguments = child_arguments(folder, options, process.plan());
  while (!wait_for_stop(signals, children.launch_due(arguments, plan.shape.nodes))) {
    if (is_replaced) {
      os::log(os::log_level::warning, name, 0,
              "This node has been replaced, or cannot reach its store. It starts again.");
      children.keep({});
      start_afresh();
    }
    for (const node_id dead : children.reap()) process.node_died(dead);
  }
  os::log(os::log_level::info, name, 0, "Stopping.");
  // Planning and calls to the disk cannot be interrupted. Ending abruptly is as safe as any crash.
  std::thread([] {
    std::this_thread::sleep_for(std::chrono::seconds(5));
    std::_Exit(success);
  }).detach();
  return success;
}

int stop(const target_options& target) {
  warehouse running(target, if_not_running::fail);
  const auto deadline = clock::now() + std::chrono::seconds(60);
  running.session().send(protocol::stop());
  // It has stopped once it has dropped the connection and let go of its folder.
  const auto has_dropped = [&] {
    const auto fault = attempt([&] { running.session().receive(std::chrono::seconds(1)); });
    if (fault && fault->number != errc::not_connected) throw failure(*fault);
    return fault.has_value();
  };
  while (!has_dropped() || (running.folder() != nullptr && !running.folder()->try_lock("control"))) {
    if (clock::now() > deadline) {
      fail(errc::not_connected, "The warehouse has not stopped after a minute. It is safe to kill it.");
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return success;
}

int keygen(const target_options& target) {
  const data_folder folder(data_path(target));
  read_or_make_keys(folder.cluster_key());
  print(folder.cluster_key().string() + "\n");
  print_error("Copy this file into the data folder on each of the cluster's hosts, and keep it secret.\n");
  return success;
}

}  // namespace sixty::cli
