#include <CLI/CLI.hpp>

#include <functional>

#include "messages/base/words.hpp"
#include "runtime/bus/socket.hpp"
#include "runtime/cli/backups.hpp"
#include "runtime/cli/options.hpp"
#include "runtime/cli/result_file.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/topology/topology.hpp"

namespace sixty::cli {
namespace {

/// An option whose value is one of some names, which stand for `Enum`'s values from `first` on.
template <class Enum>
void add_choice(CLI::App& command, const std::string& flag, Enum& chosen,
                const std::vector<std::string>& names, int first, const std::string& help) {
  const auto choose = [&chosen, names, first](const std::string& name) {
    chosen = static_cast<Enum>(std::ranges::find(names, name) - names.begin() + first);
  };
  command.add_option_function<std::string>(flag, choose, help)->check(CLI::IsMember(names));
}

std::string read_delimiter(const std::string& written) {
  std::string delimiter = same_word(written, "tab") ? "\t" : replace_all(written, "\\t", "\t");
  if (delimiter.empty() || delimiter.size() > 16 || delimiter.find_first_of("\"\r\n") != std::string::npos) {
    throw CLI::ValidationError("--delimiter", "it takes 1 to 16 bytes, with no quote or line break");
  }
  return delimiter;
}

std::string read_mark(const std::string& flag, const std::string& written) {
  if (same_word(written, "none")) return "";
  if (same_word(written, "backslash") || written == "\\\\") return "\\";
  if (written.size() > 1 || written.find_first_of("\r\n") != std::string::npos) {
    throw CLI::ValidationError(flag, "it takes one ASCII character, backslash or none");
  }
  return written;
}

class command_line {
 public:
  command_line() {
    app_.require_subcommand(1)->fallthrough()->set_version_flag("--version", "sixty " SIXTY_VERSION);
    add_target(app_);
    add_start();
    add_report("status", "Show whether the warehouse is ready, and its nodes",
               [this] { return status(target_, format_); });
    add("stop", "Stop the warehouse", [this] { return stop(target_); });
    add_sql();
    add_load();
    add("dwloader", "Load files with dwloader's own flags; see `sixty dwloader -h`",
        [] { return dwloader({}); });
    add_report("jobs", "List running and recent jobs", [this] { return jobs(target_, format_); });
    add_report("wait", "Wait for a job to end", [this] { return wait(target_, job_, false, format_); })
        .add_option("ID", job_)
        ->required();
    add_report("cancel", "Cancel a job", [this] { return wait(target_, job_, true, format_); })
        .add_option("ID", job_)
        ->required();
    add_report("metrics", "Show every actor's mailbox", [this] { return metrics(target_, format_); });
    add("top", "Watch the mailboxes live", [this] { return top(target_); });
    add_report("skew", "Show how evenly tables are spread, why, and the trend", [this] {
      return skew(target_, table_, format_);
    }).add_option("TABLE", table_);
    add_report("advise", "Suggest distributions that move less and do not skew",
               [this] { return advise(target_, format_); });
    add_operations();
    add("keygen", "Make the key that a cluster's hosts share", [this] { return keygen(target_); });
    add("demo", "Take a short tour on generated data", demo);
  }

  int run(int count, char** arguments) {
    try {
      app_.parse(count, arguments);
    } catch (const CLI::ParseError& problem) {
      if (count == 1) print_error(app_.help());
      return count > 1 && app_.exit(problem) == 0 ? success : wrong_usage;
    }
    return chosen_();
  }

 private:
  CLI::App& add(const std::string& name, const std::string& help, std::function<int()> command) {
    return *app_.add_subcommand(name, help)->callback([this, command = std::move(command)] {
      chosen_ = command;
    });
  }

  CLI::App& add_report(const std::string& name, const std::string& help, std::function<int()> command) {
    CLI::App& added = add(name, help, std::move(command));
    add_choice(added, "--format", format_, {"table", "csv", "json"}, 0, "How to print the results");
    return added;
  }

  void add_target(CLI::App& command) {
    const auto must = [](bool (*test)(const std::string&), const std::string& wanted) {
      return [=](const std::string& given) { return test(given) ? "" : "it has to be " + wanted; };
    };
    command.add_option("--data", target_.data, "The data folder (default: sixty, in the XDG data folder)")
        ->envname("SIXTY_DATA");
    auto* key = command
                    .add_option("--server-key", target_.server_key,
                                "The server's public key, which `status` prints there")
                    ->envname("SIXTY_SERVER_KEY")
                    ->check(must(is_curve_key, "the 40 characters that `sixty status` prints"));
    command
        .add_option("--server", target_.server,
                    "HOST:PORT of a warehouse to reach over TCP, and of any standby after a comma")
        ->needs(key)
        ->check(must(
            [](const std::string& given) {
              return std::ranges::all_of(split(given, ','), [](std::string_view each) {
                return host_port::parse(trim(each)).has_value();
              });
            },
            "HOST:PORT"));
    command.add_option("--user", target_.user,
                       "The login for --server, whose password is in SIXTY_PASSWORD or is asked for");
    command.add_option("--database", target_.database, "The database (default: warehouse)");
    command.footer(
        "Every command takes --data, or --server with --server-key and --user. See `sixty --help`.");
  }

  void add_operations() {
    add("scale", "Run on this many compute nodes, and stop no query",
        [this] { return scale(target_, nodes_); })
        .add_option("N", nodes_)
        ->required()
        ->check(CLI::Range(1U, most_nodes));
    add("pause", "Let running jobs finish, and end the compute processes", [this] { return pause(target_); });
    add("resume", "Bring a paused warehouse's compute nodes back", [this] { return resume(target_); });
    add_backups();
    add_report("check", "Verify every checksum, and that each row is on its distribution",
               [this] { return check(target_, format_); });
  }

  void add_backups() {
    CLI::App& taking = add_report("backup", "Add a backup to a folder, copying only what it lacks",
                                  [this] { return backup(target_, backup_, format_); });
    taking.add_option("DIR", backup_.folder)->required();
    auto* lists = taking.add_flag("--list", backup_.lists, "List the folder's backups, and take none");
    taking
        .add_option("--keep-days", backup_.keep_days,
                    "How long a backup is kept after the next (default: as last given for the folder, or 7)")
        ->check(CLI::Range(0, 100'000))
        ->excludes(lists);

    CLI::App& restoring = add("restore", "Make a new data folder from a backup, or from a store as of a time",
                              [this] { return restore(target_, backup_); });
    restoring.add_option("DIR", backup_.folder)->required();
    auto* number = restoring.add_option("--number", backup_.number, "Which backup (default: the latest)")
                       ->check(CLI::PositiveNumber);
    restoring
        .add_option("--at", backup_.time,
                    "The last backup or commit by this time, in UTC unless it has an offset")
        ->excludes(number);

    add("move", "Move a stopped warehouse into a store", [this] { return move(target_, backup_.folder); })
        .add_option("URL", backup_.folder)
        ->required();
  }

  void add_start() {
    CLI::App& command =
        add("start", "Run a topology until it is stopped", [this] { return start(target_, start_); });
    command.add_option("--config", start_.config,
                       "A topology file (default: one process, as in config/single.toml)");
    command.add_option("--node", start_.node, "Run only this node: control, compute1, compute2, ...");
    command.add_option("--set", start_.settings, "KEY=VALUE, over what the file says")
        ->allow_extra_args(false);
    command.add_flag("--any-ports", start_.any_ports,
                     "Take free ports, so that several warehouses can run at once");
  }

  void add_sql() {
    CLI::App& command = add_report("sql", "Run T-SQL from files, -q, standard input or a prompt", [this] {
      const std::string fault =
          sql_.output ? fault_of_output_name(*sql_.output, sql_.is_for_spreadsheet) : "";
      if (!fault.empty()) {
        print_error(fault + "\n");
        return wrong_usage;
      }
      return sql(target_, sql_, format_);
    });
    auto* files = command.add_option("FILE", sql_.files, "Scripts, with batches split at GO lines");
    auto* encoding =
        command.add_option("--encoding", sql_.encoding,
                           "The scripts' encoding (default: UTF-8, or what a byte order mark says)");
    command.add_option("-q,--query", sql_.query, "The text to run")->excludes(files, encoding);
    command.add_option("-v,--variable", sql_.variables, "NAME=VALUE, for $(NAME) in the script")
        ->allow_extra_args(false);
    command.add_flag("-x,--no-variables", sql_.no_variables, "Leave $(NAME) as it is");
    auto* keep_going = command.add_flag("--keep-going", sql_.keep_going, "Go on after a batch fails");
    auto* checks =
        command.add_flag("--check", sql_.checks, "Run nothing, and list all that sixty would not accept");
    command.add_flag("--strict", sql_.is_strict, "With --check, also list what Synapse would not accept")
        ->needs(checks);
    command
        .add_flag("--require-names", sql_.requires_names,
                  "With --check, a table or other name that is not found is a problem too")
        ->needs(checks);
    auto* detach =
        command.add_flag("--detach", sql_.detach, "Print the job's id and return; its rows are discarded")
            ->excludes(keep_going, checks);
    auto* output =
        command
            .add_option("-o,--output", sql_.output,
                        "Write the result to a .parquet, .csv, .tsv or .json file; text may add .gz or .zst")
            ->excludes(keep_going, checks, detach)
            ->excludes("--format");
    command
        .add_flag("--spreadsheet", sql_.is_for_spreadsheet,
                  "With --output, add a byte order mark, and keep text from running as a formula")
        ->needs(output);
  }

  void add_load() {
    CLI::App& command = add("load", "Load files into a table, all or nothing", [this] {
      // A quote that escapes itself is the default, and without quotes there is nothing to escape.
      if (load_.reading.escape == load_.reading.quote) load_.reading.escape = "";
      if (load_.reading.quote.empty() && !load_.reading.escape.empty()) {
        print_error("--escape is for quoted fields, so it cannot go with --quote none.\n");
        return wrong_usage;
      }
      return load(target_, load_);
    });
    load_options& reading = load_.reading;
    command
        .add_option("FILE", load_.files,
                    "Text, gzip, zstd or Parquet files, patterns, folders, or - for standard input")
        ->required();
    command.add_option("--table", load_.wanted.table, "The table to load")->required();
    command.add_option_function<std::string>(
        "--delimiter", [&](const std::string& written) { reading.delimiter = read_delimiter(written); },
        "Between fields (default: comma, semicolon, tab or pipe, whichever fits the table)");
    command
        .add_option("--skip", reading.skip,
                    "Lines to skip in each file (default: a header that names the columns)")
        ->check(CLI::NonNegativeNumber);
    command
        .add_option("--skip-last", reading.skip_last,
                    "Lines to leave out at the end of each file (default: a line of totals is an error)")
        ->check(CLI::NonNegativeNumber);
    command.add_option_function<std::string>(
        "--quote", [&](const std::string& written) { reading.quote = read_mark("--quote", written); },
        "The character around quoted fields, or none (default: a double quote)");
    command.add_option_function<std::string>(
        "--escape", [&](const std::string& written) { reading.escape = read_mark("--escape", written); },
        "The character before a quote inside a quoted field, such as backslash (default: a second quote)");
    command.add_option_function<std::string>(
        "--null", [&](const std::string& token) { reading.null_token = token; },
        "The unquoted field that means NULL (default: an empty one)");
    add_choice(command, "--date-order", reading.values.dates, {"mdy", "dmy", "ymd"}, 1,
               "For numeric dates that are not ISO");
    add_choice(command, "--decimal", reading.values.decimals, {".", ","}, 1,
               "The decimal mark (default: what the file shows)");
    command.add_option("--encoding", reading.encoding,
                       "Any that ICU knows (default: UTF-8, or what a byte order mark says)");
    add_choice(command, "--mode", load_.wanted.mode, {"append", "reload", "upsert"}, 0,
               "What becomes of the table's rows (default: append)");
    command.add_option("--key", load_.wanted.key, "The columns by which an upsert matches rows")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_flag("--keep-identity", reading.keeps_identity,
                     "Take the identity column's values from the files");
    add_choice(command, "--read", reading.order, {"spread", "sequential"}, 0,
               "The order in which the files are read (default: spread)");
    command.add_option("--max-rejects", reading.rejects.most_rows, "Bad rows to tolerate (default: 0)")
        ->check(CLI::NonNegativeNumber);
    command.add_option("--rejects", reading.rejects.path,
                       "Where bad rows go (default: TABLE.rejects.csv, if any are tolerated)");
    auto* keeps = command.add_flag_callback(
        "--keep-empty-rows", [&] { reading.keeps_empty_rows = true; },
        "Load a line of only delimiters as a row of NULLs (default: only in files like `sixty sql`'s)");
    command
        .add_flag_callback(
            "--skip-empty-rows", [&] { reading.keeps_empty_rows = false; },
            "Pass over such lines in any file")
        ->excludes(keeps);
    command.add_flag("--create", load_.creates, "Make the table from the files, and print its definition");
    command.add_option("--id", load_.wanted.id, "Apply this load once, however often it is repeated");
  }

  CLI::App app_{"sixty: an MPP data warehouse that runs T-SQL", "sixty"};
  std::function<int()> chosen_;
  target_options target_;
  output_format format_ = output_format::table;
  start_options start_;
  sql_options sql_;
  load_command_options load_;
  job_id job_ = 0;
  std::string table_;
  std::uint32_t nodes_ = 0;
  backup_options backup_;
};

}  // namespace

int run_command_line(int count, char** arguments) {
  // Its flags, such as -rv, follow no convention that the other commands' parser knows.
  std::vector<std::string> words(arguments + 1, arguments + count);
  // So that no list of processes shows dwloader's password.
  for (int i = 2; i < count; ++i) {
    if (words[i - 2] == "-P") std::fill_n(arguments[i], words[i - 1].size(), '*');
  }
  if (fs::path(arguments[0]).stem() == "dwloader") return dwloader(words);
  auto command = words.begin();
  while (words.end() - command > 2 && command->starts_with("--")) {
    command += command->find('=') == std::string::npos ? 2 : 1;
  }
  if (command == words.end() || *command != "dwloader") return command_line().run(count, arguments);
  words.erase(command);
  return dwloader(words);
}

}  // namespace sixty::cli
