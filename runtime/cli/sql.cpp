#include <editline/readline.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "actors/lib/text/chunk_reader.hpp"
#include "actors/lib/text/decoders.hpp"
#include "messages/base/text_literal.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/cli/result_file.hpp"
#include "runtime/cli/script.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/collected_results.hpp"

namespace sixty::cli {
namespace {

/// Takes a batch and the name of its file, if it has one. Says whether to go on.
using batch_handler = std::function<bool(const script_batch&, const std::string&)>;

/// Hands over each batch as soon as its GO has been read, so that a program can drive the command through
/// pipes.
bool read_script(script& gathered, const std::function<std::string()>& read_more, const std::string& name,
                 const batch_handler& handle) {
  std::string pending;
  for (bool at_end = false; !at_end;) {
    const std::string more = read_more();
    at_end = more.empty();
    std::size_t start = 0;
    std::size_t end = pending.size();
    pending += at_end ? "\n" : more;
    for (; (end = pending.find('\n', end)) != std::string::npos; start = ++end) {
      const auto batch = gathered.add_line(std::string_view(pending).substr(start, end - start + 1));
      if (batch && !handle(*batch, name)) return false;
    }
    pending.erase(0, start);
    if (pending.size() + gathered.size() > protocol::largest_request) {
      fail(errc::bad_script, "A batch is larger than the limit of {}. Split it with GO.",
           readable_size(protocol::largest_request));
    }
  }
  const auto rest = gathered.take_rest();
  return !rest || handle(*rest, name);
}

void read_scripts(const sql_options& options, const batch_handler& handle) {
  script gathered(options.variables, !options.no_variables);
  if (options.query) {
    read_script(gathered, [text = *options.query]() mutable { return std::exchange(text, ""); }, "", handle);
    return;
  }
  for (const auto& path : options.files.empty() ? std::vector<std::string>{"-"} : options.files) {
    text::read_progress unused;
    const text::source_ptr source = text::as_utf8(text::open_file_source(path, unused), options.encoding);
    const auto read_more = [&] {
      std::string piece(16 * kibibyte, '\0');
      piece.resize(source->read(piece.data(), piece.size()));
      return piece;
    };
    gathered.begin_source(path == "-" && !fs::is_regular_file("/dev/stdin"));
    if (!read_script(gathered, read_more, path == "-" ? "" : text::shown_name(path), handle)) return;
  }
}

/// At a prompt, a line that ends in a semicolon ends the batch too.
void read_prompt(const sql_options& options, const batch_handler& handle) {
  script gathered(options.variables, !options.no_variables);
  gathered.begin_source(true);
  std::setlocale(LC_CTYPE, "");
  if (!is_terminal(STDOUT_FILENO)) rl_outstream = stderr;
  print_error("End a batch with ; or a GO line. Leave with exit or Ctrl+D.\n");
  while (const std::unique_ptr<char, decltype(&std::free)> typed{
      ::readline(gathered.is_blank() ? "sixty> " : "  ...> "), std::free}) {
    const std::string line(typed.get());
    if (gathered.is_blank() && (same_word(trim(line, " ;"), "exit") || same_word(trim(line, " ;"), "quit"))) {
      return;
    }
    if (!trim(line).empty()) ::add_history(line.c_str());
    auto batch = gathered.add_line(line + "\n");
    if (!batch && trim(line).ends_with(';') && !gathered.is_inside_comment_or_quotes()) {
      batch = gathered.take_rest();
    }
    if (batch) handle(*batch, "");
  }
  print_error("\n");
}

int detach(const target_options& target, const sql_options& options, output_format format) {
  warehouse running(target, if_not_running::fail);
  protocol::detach request;
  read_scripts(options, [&](const script_batch& batch, const std::string& /*name*/) {
    if (batch.fault) throw failure(*batch.fault);
    if (batch.times != 1) fail(errc::unsupported, "A detached script cannot repeat a batch with GO n.");
    request.batches.push_back(batch.text);
    return true;
  });
  const job_id job = running.session().ask<job_started>(request).job;
  print(format == output_format::json ? fmt::format("{{\"id\": {}}}\n", job) : fmt::format("{}\n", job));
  return success;
}

int check_scripts(const target_options& target, const sql_options& options, output_format format) {
  std::string call = fmt::format("EXEC sp_sixty_check_script '{}'", options.is_strict ? "synapse" : "sixty");
  std::vector<std::pair<std::string, std::int64_t>> starts;
  std::vector<protocol::row> findings;
  read_scripts(options, [&](const script_batch& batch, const std::string& name) {
    starts.emplace_back(name.empty() ? "-" : name, batch.first_line);
    call += ", " + text_literal(batch.fault ? "" : batch.text);
    if (batch.fault) {
      findings.push_back({starts.back().first, starts.back().second,
                          static_cast<std::int64_t>(batch.fault->number), batch.fault->message});
    }
    return true;
  });
  std::size_t in_part = 0;
  std::set<std::string> unresolved;
  std::string first_uses;
  for (const auto& row : fetch_all(warehouse(target, if_not_running::embed).session(), call).rows) {
    const auto& kind = std::get<std::string>(row[0]);
    const auto& [name, first_line] = starts.at(std::get<std::int64_t>(row[1]) - 1);
    const std::int64_t line = first_line + std::get<std::int64_t>(row[2]) - 1;
    const auto& message = std::get<std::string>(row[4]);
    if (kind == "partial") {
      ++in_part;
    } else if (kind == "fault" || options.requires_names) {
      findings.push_back({name, line, row[3], message});
    } else if (unresolved.insert(ascii_lower(message)).second) {
      first_uses += fmt::format("  {}:{}: {}\n", name, line, printable(message));
    }
  }
  for (const auto& row : format == output_format::table ? findings : std::vector<protocol::row>()) {
    print(fmt::format("{}:{}: {}\n", std::get<std::string>(row[0]), std::get<std::int64_t>(row[1]),
                      printable(std::get<std::string>(row[3]))));
  }
  if (format != output_format::table) {
    print_rows(format, print, {{"file"}, {"line", "bigint"}, {"number", "bigint"}, {"message"}}, findings);
  }
  flush_output();
  if (!first_uses.empty()) {
    print_error("Neither the warehouse nor the scripts have these, which --require-names makes a problem:\n" +
                first_uses);
  }
  if (in_part > 0) {
    print_error(
        fmt::format("Checked only in part, for want of their tables or their variables' values: {}.\n",
                    counted(in_part, "statement")));
  }
  return findings.empty() ? success : failed;
}

}  // namespace

int sql(const target_options& target, const sql_options& options, output_format format) {
  for (const auto& path : options.files) {
    if (path != "-" && !fs::exists(path)) {
      fail(errc::bad_file, "There is no file {}. To run text, use -q.", text::shown_name(path));
    }
  }
  if (options.checks) return check_scripts(target, options, format);
  if (options.detach) return detach(target, options, format);
  const bool at_prompt =
      options.files.empty() && !options.query && is_terminal(STDIN_FILENO) && !options.output;
  const auto file =
      options.output ? std::make_shared<result_file>(*options.output, options.is_for_spreadsheet) : nullptr;
  warehouse opened(target, if_not_running::embed);
  const std::shared_ptr<result_printer> printer =
      file ? std::shared_ptr<result_printer>(file) : make_printer(format, print);
  bool any_failed = false;
  const auto run = [&](const script_batch& batch, const std::string& name) {
    const interrupt_watch watch;
    std::optional<error> fault = batch.fault;
    const auto lost = attempt([&] {
      for (std::uint64_t i = 0; i < batch.times && !fault && !interrupt_watch::was_interrupted(); ++i) {
        fault = opened.session().run(batch.text, *printer, interrupt_watch::was_interrupted);
      }
    });
    printer->end_batch(lost ? lost : fault);
    flush_output();
    if (lost) throw failure(*lost);
    if (fault) print_error(*fault);
    if (fault && !name.empty()) {
      print_error(fmt::format("  In: {}, the batch that starts at line {}.\n", name, batch.first_line));
    }
    any_failed |= fault.has_value() || interrupt_watch::was_interrupted();
    return !interrupt_watch::was_interrupted() && (!fault || options.keep_going);
  };
  if (at_prompt) {
    read_prompt(options, run);
    return success;
  }
  read_scripts(options, run);
  if (file && !any_failed) file->finish();
  return any_failed ? failed : success;
}

}  // namespace sixty::cli
