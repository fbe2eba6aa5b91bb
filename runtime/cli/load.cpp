#include <unistd.h>

#include <list>
#include <set>

#include "actors/lib/store/store_url.hpp"
#include "actors/lib/store/store_variables.hpp"
#include "actors/lib/text/find_files.hpp"
#include "actors/lib/text/table_folders.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/cli/progress_bar.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/load_job.hpp"

namespace sixty::cli {
namespace {

/// Files on this machine are judged together, since a shell may have expanded a Delta table's folder.
std::vector<text::input_file> find_inputs(const std::vector<std::string>& locations) {
  std::vector<text::input_file> inputs;
  std::vector<std::string> local;
  std::size_t outdated = 0;
  for (const auto& given : locations) {
    if (storage::is_url(given)) {
      const store_path location = storage::locate_by_variables(given);
      text::found_files found = text::find_objects(location, text::folder_search::recursive, nullptr);
      outdated += found.outdated.size();
      std::ranges::move(std::move(found).for_load(location.name()), std::back_inserter(inputs));
      continue;
    }
    const auto found = text::find_files(given, text::folder_search::top_level);
    if (found.empty()) text::fail_no_files(given);
    inputs.insert(inputs.end(), found.begin(), found.end());
    local.insert(local.end(), found.begin(), found.end());
  }
  const auto kept = text::without_outdated_files(local, *text::local_tree([](const fs::path& /*path*/) {}));
  const std::set<std::string> current(kept.begin(), kept.end());
  outdated += std::erase_if(
      inputs, [&](const text::input_file& each) { return !each.piece && !current.contains(each.name); });
  if (inputs.empty()) text::fail_all_outdated(local.at(0));
  if (outdated > 0)
    print_error(fmt::format("Passing over {} that a Delta table's log does not list as current.\n",
                            counted(outdated, "file")));
  return inputs;
}

/// Checks every file before any is read, so that a misspelt last one does not waste the load.
void check_readable(const std::vector<text::input_file>& files) {
  for (const auto& [given, piece] : files) {
    if (!piece && given != "-" && ::access(given.c_str(), R_OK) != 0) os::file(-1, given).fail_to("read");
  }
}

/// Unless the user has named one, it is a file that does not exist yet.
std::string rejects_path(const load_command_options& options, const std::vector<text::input_file>& files) {
  const reject_policy& policy = options.reading.rejects;
  for (std::error_code missing; const auto& each : files) {
    if (each.name == storage::without_query(policy.path) || fs::equivalent(each.name, policy.path, missing)) {
      fail(errc::bad_file, "{} is being loaded, so the rejected rows need another file.",
           printable(each.name));
    }
  }
  if (!policy.path.empty() || policy.tolerance() == 0) return policy.path;
  std::string stem = options.wanted.table;
  std::erase_if(stem, [](char c) { return c == '/' || c == '[' || c == ']'; });
  std::string path = stem + std::string(text::rejects_suffix);
  for (int number = 2; fs::exists(path); ++number) {
    path = fmt::format("{}.{}{}", stem, number, text::rejects_suffix);
  }
  return path;
}

/// Inferring types reads everything before the load reads it again, so a pipe is first copied to a file.
std::string infer_new_table(text::load_files& files, connection& session, std::list<os::file>& copies) {
  for (auto& input : files.inputs) {
    if (!input.is_pipe()) continue;
    const os::file& copy = copies.emplace_back(os::scratch_file());
    const text::source_ptr source = text::open_file_source(input.name, *files.progress);
    std::string piece(mebibyte, '\0');
    while (const std::size_t got = source->read(piece.data(), piece.size())) {
      copy.write(std::string_view(piece).substr(0, got));
    }
    input.name = fmt::format("/dev/fd/{}", copy.descriptor());
  }
  return infer_table(session, files);
}

constexpr int most_tries = 8;

/// The warehouse gives these errors only for a job that has committed nothing.
bool is_lost_before_commit(const error& fault) {
  return fault.number == errc::node_lost || fault.number == errc::stream_broken;
}

void print_summary(const load_outcome& outcome, const text::load_files& files, double seconds) {
  const auto& [chunks, rows, empty_rows, null_rows, rejects, first_reject, given_columns] = outcome.totals;
  print(fmt::format(
      "Loaded {} into {} in {:.2f} s ({}/s), and rejected {}.\n", counted(rows, "row"),
      printable(outcome.table), seconds,
      readable_size(static_cast<std::uint64_t>(static_cast<double>(files.progress->bytes) / seconds)),
      with_commas(rejects)));
  if (rejects > 0) {
    print(fmt::format("The rejected rows are in {}, which can be mended and loaded. The first: {}\n",
                      printable(files.options.rejects.shown_path()), printable_lines(first_reject)));
  }
  if (empty_rows > 0) {
    print(fmt::format("Passed over {}. --keep-empty-rows loads such lines as rows of NULLs.\n",
                      counted(empty_rows, "empty row")));
  }
  if (null_rows > 0 && !files.options.keeps_empty_rows) {
    print(fmt::format("Loaded {} of only delimiters as NULLs. --skip-empty-rows passes over such lines.\n",
                      counted(null_rows, "line")));
  }
  for (const auto& message : outcome.messages) print(printable_lines(message) + "\n");
}

}  // namespace

int load(const target_options& target, const load_command_options& options) {
  text::load_files files{find_inputs(options.files), options.reading};
  check_readable(files.inputs);
  const auto total = files.size();
  const store_path rejects = storage::locate_by_variables(rejects_path(options, files.inputs));
  files.options.rejects.path = rejects.key;
  if (!rejects.is_local()) files.options.rejects.store = rejects.store;
  warehouse opened(target, if_not_running::embed);
  begin_load wanted = options.wanted;
  std::list<os::file> copies;
  if (options.creates) wanted.new_table = infer_new_table(files, opened.session(), copies);

  const interrupt_watch interrupts;
  const bool shows_progress = is_terminal(STDERR_FILENO);
  const auto started = clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(clock::now() - started).count(); };
  const auto watch = [&](std::uint64_t rows) {
    if (shows_progress) {
      print_error("\r" +
                  progress_line({files.progress->bytes_sent(), total, rows, seconds()},
                                size_of_screen(STDERR_FILENO).columns) +
                  "\x1B[K");
    }
    return !interrupt_watch::was_interrupted();
  };
  load_outcome outcome;
  std::optional<error> fault;
  for (int tries = 1;; ++tries) {
    fault = attempt([&] { outcome = run_load(opened.session(), wanted, files, watch); });
    if (!fault || !total || tries == most_tries || !is_lost_before_commit(*fault)) break;
    print_error("\rA node was lost, so the files are read again.\n");
    files.progress = std::make_shared<text::read_progress>();
  }
  if (shows_progress) print_error("\r\x1B[K");
  if (fault && fault->number == errc::load_repeated) {
    print(printable(fault->message) + " Nothing was loaded.\n");
    return success;
  }
  if (fault) throw failure(*fault);
  if (options.creates) {
    print(printable_lines(fmt::format("CREATE TABLE {} {};\n", wanted.table, wanted.new_table)));
  }
  print_summary(outcome, files, seconds());
  return success;
}

}  // namespace sixty::cli
