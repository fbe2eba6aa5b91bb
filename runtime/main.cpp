#include <sys/resource.h>

#include "runtime/cli/options.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/topology/heap_trimmer.hpp"

using namespace sixty;

namespace {

void tune_process() {
  keep_freed_memory();
  // Each load has a segment open on every distribution.
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
}

}  // namespace

int main(int count, char** arguments) {
  tune_process();
  int exit_status = cli::failed;
  const auto fault = attempt([&] {
    exit_status = cli::run_command_line(count, arguments);
    cli::flush_output();
  });
  if (fault) cli::print_error(*fault);
  return fault ? cli::failed : exit_status;
}
