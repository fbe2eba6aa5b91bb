#include <unistd.h>

#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"
#include "runtime/cli/progress_bar.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/load_job.hpp"

namespace sixty::cli {
namespace {

/// Checks every file before any is read, so that a misspelt last one does not waste the load.
std::optional<std::uint64_t> total_size(const std::vector<std::string>& files) {
  std::uint64_t total = 0;
  bool is_known = true;
  for (const auto& given : files) {
    const fs::path path = given == "-" ? "/dev/stdin" : given;
    if (given != "-" && ::access(path.c_str(), R_OK) != 0) file(-1, path).fail_to("read");
    is_known &= fs::is_regular_file(path);
    if (is_known) total += fs::file_size(path);
  }
  return is_known ? std::optional(total) : std::nullopt;
}

}  // namespace

int load(const target_options& target, const load_command_options& options) {
  const auto total = total_size(options.files);
  warehouse opened(target, if_not_running::embed);
  const interrupt_watch interrupts;
  const bool shows_progress = is_terminal(STDERR_FILENO);
  const auto started = clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(clock::now() - started).count(); };
  const auto watch = [&](const load_meter& meter) {
    if (shows_progress) {
      print_error("\r" +
                  progress_line({meter.read->bytes, total, meter.rows, seconds()},
                                size_of_screen(STDERR_FILENO).columns) +
                  "\x1B[K");
    }
    return !interrupt_watch::was_interrupted();
  };
  load_outcome outcome;
  const auto fault = attempt(
      [&] { outcome = run_load(opened.session(), options.table, options.files, options.reading, watch); });
  if (shows_progress) print_error("\r\x1B[K");
  if (fault) throw failure(*fault);
  print(fmt::format(
      "Loaded {} into {} in {:.2f} s ({}/s).\n", counted(outcome.rows, "row"), printable(outcome.table),
      seconds(), readable_size(static_cast<std::uint64_t>(static_cast<double>(outcome.bytes) / seconds()))));
  return success;
}

}  // namespace sixty::cli
