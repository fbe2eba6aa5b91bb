#include "tests/support/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <thread>

#include "messages/base/error.hpp"

namespace sixty::test {

process::process(words command, const words& environment) {
  std::signal(SIGPIPE, SIG_IGN);
  command.insert(command.begin(), environment.begin(), environment.end());
  command.insert(command.begin(), {"/usr/bin/env", "--default-signal", "-u", "SIXTY_SERVER_KEY"});
  std::vector<char*> arguments;
  for (auto& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail(errc::io_failed, "No pipe.");
  const os::file reading(ends[0], "a pipe");
  input_.emplace(ends[1], "a pipe");
  const os::file output(folder_.path() / "output", O_WRONLY | O_CREAT);
  const os::file errors(folder_.path() / "errors", O_WRONLY | O_CREAT | O_APPEND);
  id_ = ::fork();
  if (id_ != 0) return;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::dup2(reading.descriptor(), STDIN_FILENO);
  ::dup2(output.descriptor(), STDOUT_FILENO);
  ::dup2(errors.descriptor(), STDERR_FILENO);
  ::execv(arguments[0], arguments.data());
  ::_exit(127);
}

process::~process() {
  if (has_ended()) return;
  signal(SIGKILL);
  ::waitpid(id_, nullptr, 0);
}

void process::signal(int number) const { ::kill(id_, number); }

bool process::has_ended() {
  if (int status = 0; !status_ && ::waitpid(id_, &status, WNOHANG) == id_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return status_.has_value();
}

outcome process::finish() {
  input_.reset();
  wait_until("a process ends", [&] { return has_ended(); });
  return {status_.value_or(-1), output(), errors()};
}

void wait_until(const std::string& what, const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) fail(errc::internal, "Gave up waiting until {}.", what);
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

bool is_running(pid_t id) {
  std::string facts;
  attempt([&] { facts = os::read_file(fmt::format("/proc/{}/stat", id)); });
  return !facts.empty() && facts.find(") Z") == std::string::npos;
}

}  // namespace sixty::test
