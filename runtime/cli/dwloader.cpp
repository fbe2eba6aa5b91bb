// dwloader's flags, as the options of a load.
#include <charconv>
#include <map>
#include <set>

#include "actors/lib/text/decoders.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/bus/socket.hpp"
#include "runtime/cli/options.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/topology/topology.hpp"

namespace sixty::cli {
namespace {

constexpr std::string_view usage = R"(Usage: dwloader -T [database.][schema.]table -i FILES [-R FILE] [flags]

  -S HOST[:PORT] -U LOGIN -P PASSWORD   a warehouse on another host, whose key is in SIXTY_SERVER_KEY
  --data FOLDER                         one on this host (default: SIXTY_DATA)
  -f FILE                               more flags, as name=value lines
  -M append|fastappend|upsert|reload    with -K COLUMNS for upsert
  -t TEXT  -r TEXT  -s TEXT             what parts fields (default: |), ends rows (CR LF) and quotes strings (nothing)
  -w FILE                               column=width lines, for fields of fixed width
  -fh N  -e ENCODING                    lines to skip; ASCII, UTF8, UTF16, UTF16BE or any that ICU knows
  -D ORDER  -dt FILE                    the order of a date's parts (default: ymd); column=order lines
  -rt value|percentage  -rv N  -rs N    the rejects to tolerate, and the rows between checks of a percentage
  -c  -E  -se                           trim text; read an empty field as NULL; pass over empty files
  -m  -N  -b N  -d DATABASE  -l N       taken, though every load is atomic, encrypted and unstaged, and has long rows
)";

const std::set<std::string> switches{"W", "c", "E", "m", "N", "se"};
const std::set<std::string> valued{"U", "P",  "f",  "S",  "T", "i",     "R",         "fh",         "e",
                                   "t", "r",  "s",  "w",  "D", "dt",    "d",         "M",          "K",
                                   "b", "rt", "rv", "rs", "l", "-data", "-database", "-server-key"};

template <class... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  fail(errc::bad_config, format, std::forward<Arguments>(arguments)...);
}

/// The name=value lines of a file, in order.
std::vector<std::pair<std::string, std::string>> settings_in(const std::string& path) {
  text::read_progress unused;
  text::source_ptr source = text::as_utf8(text::open_file_source(path, unused), "UTF-8");
  const std::string text = text::peek(source, mebibyte);
  std::vector<std::pair<std::string, std::string>> settings;
  for (const auto line : split(text, '\n')) {
    const std::size_t equals = std::min(line.find('='), line.size());
    if (!trim(line).empty()) {
      settings.emplace_back(trim(line.substr(0, equals)),
                            trim(line.substr(std::min(equals + 1, line.size())), " \r"));
    }
  }
  return settings;
}

class flags {
 public:
  explicit flags(const std::vector<std::string>& arguments) {
    for (auto word = arguments.begin(); word != arguments.end(); ++word) {
      const std::size_t equals = word->starts_with("--") ? word->find('=') : std::string::npos;
      if (!word->starts_with('-')) {
        refuse("{} follows no flag. Put a pattern or a value with blanks in quotes.", quoted_excerpt(*word));
      }
      const std::string name = known(word->substr(0, equals).substr(1));
      if (valued.contains(name) && equals == std::string::npos && word + 1 == arguments.end()) {
        refuse("-{} needs a value.", name);
      }
      if (valued.contains(name) && has(name)) refuse("-{} is given twice. Leave one out.", name);
      given_[name] = equals != std::string::npos ? word->substr(equals + 1)
                     : valued.contains(name)     ? *++word
                                                 : "";
      // A shell may have expanded a pattern.
      for (; name == "i" && word + 1 != arguments.end() && !word[1].starts_with('-'); ++word) {
        more_files.push_back(word[1]);
      }
    }
    if (!has("f")) return;
    for (const auto& [written, value] : settings_in(text("f"))) {
      const std::string name = known(written);
      if (name == "U" || name == "P") {
        refuse("A login or a password does not belong in {}. Give it on the command line.", text("f"));
      }
      if (valued.contains(name) || (value != "0" && !same_word(value, "false"))) {
        given_.try_emplace(name, value);
      }
    }
  }

  bool has(const std::string& name) const { return given_.contains(name); }
  std::string text(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? given_.at(name) : otherwise;
  }

  /// Windows' shell leaves single quotes in an argument.
  std::string unquoted(const std::string& name, const std::string& otherwise = "") const {
    const std::string value = text(name, otherwise);
    const bool is_quoted = value.size() >= 2 && (value[0] == '\'' || value[0] == '"') &&
                           value.back() == value[0] && value != "\"\"";
    return is_quoted ? value.substr(1, value.size() - 2) : value;
  }

  /// With its escapes, or in hex with 0x before each byte.
  std::string mark(const std::string& name, const std::string& otherwise = "") const {
    std::string value = unquoted(name, otherwise);
    if (std::string bytes; ascii_lower(value).starts_with("0x")) {
      if (!values::read_hex(replace_all(ascii_lower(value), "0x", ""), bytes)) {
        refuse("-{} takes hex such as 0x0d0x0a, not {}.", name, quoted_excerpt(value));
      }
      return bytes;
    }
    for (const auto& [escape, meant] :
         {std::pair("\\t", "\t"), {"\\r", "\r"}, {"\\n", "\n"}, {"\\\"", "\""}, {"\\'", "'"}}) {
      value = replace_all(value, escape, meant);
    }
    return value;
  }

  std::vector<std::string> more_files;

 private:
  static std::string known(const std::string& written) {
    const std::string name = written.ends_with("emptyStringAsNull") ? "E" : written == "I" ? "i" : written;
    if (!switches.contains(name) && !valued.contains(name)) {
      refuse("There is no flag {}. See dwloader -h.", quoted_excerpt("-" + written));
    }
    return name;
  }

  std::map<std::string, std::string> given_;
};

template <class Number>
Number number_in(const std::string& text, std::string_view what) {
  Number number{};
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (fault != std::errc() || end != text.data() + text.size() || text.starts_with('-')) {
    refuse("{} takes a number, not {}.", what, quoted_excerpt(text));
  }
  return number;
}

/// A pattern such as dd/MM/yyyy HH:mm counts only for the order of its parts.
date_order order_in(const std::string& pattern) {
  std::string letters;
  // After a colon, m is for minutes.
  for (const char c : replace_all(replace_all(ascii_lower(pattern), ":mm", ""), ":m", "")) {
    if ((c == 'y' || c == 'm' || c == 'd') && letters.find(c) == std::string::npos) letters += c;
  }
  const auto order = values::find_date_order(letters);
  if (!order) {
    refuse("{} is not an order of a date's parts, such as dmy or dd/MM/yyyy.", quoted_excerpt(pattern));
  }
  return *order;
}

reject_policy rejects_of(const flags& given) {
  reject_policy policy{.interval = number_in<std::uint64_t>(given.text("rs", "0"), "-rs"),
                       .path = given.unquoted("R")};
  if (same_word(given.text("rt"), "percentage")) {
    policy.most_percent = number_in<double>(given.text("rv", "0"), "-rv");
  } else if (same_word(given.text("rt", "value"), "value")) {
    policy.most_rows = number_in<std::uint64_t>(given.text("rv", "0"), "-rv");
  } else {
    refuse("-rt takes value or percentage.");
  }
  return policy;
}

load_options reading_of(const flags& given) {
  load_options reading{
      .delimiter = given.mark("t").empty() ? "|" : given.mark("t"),
      .skip = number_in<std::uint64_t>(given.text("fh", "0"), "-fh"),
      .null_token = given.has("E") ? std::optional<std::string>("") : std::nullopt,
      .values = {order_in(given.unquoted("D", "ymd")), decimal_mark::point, loader_rules::dwloader},
      .encoding = encoding_named(given.text("e", "ASCII")),
      .rejects = rejects_of(given),
      .kind = file_kind::text,
      .quote = given.mark("s"),
      .row_end = given.mark("r", "\r\n"),
      .trims_text = given.has("c"),
      .refuses_empty_files = !given.has("se")};
  if (reading.row_end->empty()) refuse("-r cannot be empty.");
  if (given.has("dt")) {
    for (const auto& [column, pattern] : settings_in(given.unquoted("dt"))) {
      reading.date_orders[column] = order_in(pattern);
    }
  }
  if (!given.has("w")) return reading;
  reading.delimiter = reading.quote = "";
  for (const auto& [column, width] : settings_in(given.unquoted("w"))) {
    reading.columns.push_back({column,
                               {static_cast<std::int32_t>(reading.columns.size())},
                               number_in<std::uint32_t>(width, "A width")});
    if (reading.columns.back().width == 0) {
      refuse("The column {} cannot have a width of 0.", quoted_excerpt(column));
    }
  }
  return reading;
}

target_options target_of(const flags& given) {
  const auto environment = [](const char* name) {
    return std::getenv(name) != nullptr ? std::getenv(name) : "";
  };
  target_options target{given.text("-data", environment("SIXTY_DATA")), "",
                        given.text("-server-key", environment("SIXTY_SERVER_KEY")),
                        given.text("U", std::string(administrator)),
                        given.text("-database", std::string(default_database))};
  if (given.has("P")) target.password = given.text("P");
  const std::string server = replace_all(given.text("S"), ",", ":");
  // With no key, this host means the data folder.
  if (server.empty() || (target.server_key.empty() &&
                         std::set<std::string>{"localhost", "127.0.0.1", ".", "(local)"}.contains(server))) {
    return target;
  }
  if (!is_curve_key(target.server_key)) {
    refuse("-S needs the server's key in SIXTY_SERVER_KEY. `sixty status` prints it on that host.");
  }
  target.server = host_port::parse(server) ? server : fmt::format("{}:{}", server, topology().control.port);
  return target;
}

load_command_options load_of(const flags& given) {
  if (given.has("W")) {
    fail(errc::unsupported,
         "sixty does not support Windows authentication, which -W asks for. Use -U and -P.");
  }
  if (!given.has("T") || !given.has("i")) {
    refuse("-T, the table, and -i, the files, are needed. See dwloader -h.");
  }
  load_command_options options{{given.unquoted("i")}, {given.text("T")}, reading_of(given)};
  options.files.insert(options.files.end(), given.more_files.begin(), given.more_files.end());
  const std::map<std::string, load_mode> modes{{"append", load_mode::append},
                                               {"fastappend", load_mode::append},
                                               {"reload", load_mode::reload},
                                               {"upsert", load_mode::upsert}};
  const auto mode = modes.find(ascii_lower(given.text("M", "append")));
  if (mode == modes.end()) refuse("-M takes append, fastappend, upsert or reload.");
  options.wanted.mode = mode->second;
  const std::string key = given.unquoted("K");
  for (const auto column : split(key, ',')) {
    if (given.has("K")) options.wanted.key.emplace_back(trim(column));
  }
  for (const char* flag : {"b", "d"}) {
    if (given.has(flag)) {
      print_error(fmt::format("-{} has no effect, since rows go straight to the table.\n", flag));
    }
  }
  if (number_in<std::uint64_t>(given.text("l", "0"), "-l") > max_row_size) {
    refuse("-l can be {} at most.", max_row_size);
  }
  return options;
}

}  // namespace

int dwloader(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments == std::vector<std::string>{"-h"} || arguments[0] == "--help") {
    arguments.empty() ? print_error(usage) : print(usage);
    return arguments.empty() ? wrong_usage : success;
  }
  target_options target;
  load_command_options options;
  const auto fault = attempt([&] {
    const flags given(arguments);
    options = load_of(given);
    target = target_of(given);
  });
  if (!fault) return load(target, options);
  print_error(*fault);
  return wrong_usage;
}

}  // namespace sixty::cli
