#include <toml++/toml.h>

#include <charconv>
#include <functional>
#include <set>
#include <sstream>

#include "actors/lib/store/store_url.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/text_format.hpp"
#include "messages/types/unicode.hpp"
#include "runtime/topology/topology.hpp"

namespace sixty {
namespace {

constexpr std::int64_t most_distributions = 1024;
constexpr std::uint64_t pebibyte = gibibyte * mebibyte;

/// One key's value, and where it was given.
struct setting {
  std::string key;
  const toml::node& given;
  std::string origin;

  [[noreturn]] void refuse(std::string_view wanted) const {
    fail(errc::bad_config, "{}: {} has to be {}.", origin, key, wanted);
  }

  std::int64_t integer(std::int64_t least, std::int64_t greatest) const {
    const std::int64_t number = given.value_exact<std::int64_t>().value_or(least - 1);
    if (number < least || number > greatest) {
      refuse(fmt::format("a whole number from {} to {}", least, greatest));
    }
    return number;
  }

  std::string text() const {
    const std::string found = given.value_exact<std::string>().value_or("");
    if (found.empty()) refuse("text in quotes");
    return found;
  }

  template <class Enum>
  Enum choice(const std::vector<std::string>& names, std::size_t first, std::size_t end) const {
    std::vector<std::string> allowed;
    for (std::size_t i = first; i < end; ++i) {
      if (same_word(given.value_or(""), names[i])) return static_cast<Enum>(i);
      allowed.push_back('"' + names[i] + '"');
    }
    refuse(join(allowed, " or "));
  }

  std::uint64_t size(std::uint64_t least, std::uint64_t greatest) const {
    static const std::map<std::string, double> units{
        {"", 1},         {"b", 1},    {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30},
        {"tib", 0x1p40}, {"kb", 1e3}, {"mb", 1e6},     {"gb", 1e9},     {"tb", 1e12}};
    const std::string written =
        given.is_integer() ? std::to_string(given.value_or(std::int64_t{0})) : given.value_or("");
    double number = 0;
    const char* end = std::from_chars(written.data(), written.data() + written.size(), number).ptr;
    const auto unit = units.find(ascii_lower(trim(end)));
    const double bytes = unit == units.end() || end == written.data() ? -1 : number * unit->second;
    if (bytes >= static_cast<double>(least) && bytes <= static_cast<double>(greatest)) {
      return static_cast<std::uint64_t>(bytes);
    }
    refuse(fmt::format("a size such as \"256KiB\" or \"2GiB\", of at least {}{}", readable_size(least),
                       greatest < pebibyte ? " and at most " + readable_size(greatest) : ""));
  }

  bool flag() const {
    if (!given.is_boolean()) refuse("true or false");
    return given.value_or(false);
  }

  std::chrono::seconds duration() const {
    static const std::map<std::string_view, std::int64_t> units{{"", 1},     {"s", 1},    {"m", 60},
                                                                {"min", 60}, {"h", 3600}, {"d", 86'400}};
    const std::string written =
        given.is_integer() ? std::to_string(given.value_or(std::int64_t{0})) : given.value_or("");
    std::uint32_t number = 0;
    const auto [end, fault] = std::from_chars(written.data(), written.data() + written.size(), number);
    if (fault != std::errc() || !units.contains(trim(end)))
      refuse(R"(a time such as "90s", "15m", "2h" or "7d")");
    return std::chrono::seconds(number * units.at(trim(end)));
  }

  std::vector<std::string> texts(std::string_view wanted) const {
    if (!given.is_array()) refuse(wanted);
    std::vector<std::string> all;
    for (const auto& element : *given.as_array()) all.emplace_back(element.value_or(""));
    return all;
  }

  fs::path folder(const std::string& written) const {
    if (!fs::path(written).is_absolute()) refuse("given whole paths, which start with /");
    return written;
  }

  std::map<std::string, std::string> url_prefixes() const {
    constexpr std::string_view wanted =
        R"(a list of "URL=FOLDER" or "URL=URL" texts, with no query in a URL)";
    std::map<std::string, std::string> all;
    for (const std::string_view written : texts(wanted)) {
      const auto equals = written.find('=', written.find("://"));
      if (equals == std::string_view::npos) refuse(wanted);
      const std::string target(trim(written.substr(equals + 1)));
      if (storage::without_query(target) != target) refuse(wanted);
      all[std::string(trim(written.substr(0, equals)))] =
          storage::is_url(target) ? target : folder(target).string();
    }
    return all;
  }

  std::vector<std::string> origins() const {
    constexpr std::string_view wanted = R"(a list of texts such as "https://HOST:PORT", with no path)";
    std::vector<std::string> all;
    for (const std::string& written : texts(wanted)) {
      const std::string url =
          ascii_lower(trim_end(storage::is_url(written) ? written : "https://" + written, '/'));
      if (attempt([&] { all.push_back(storage::origin_of(url)); }) || all.back() != url ||
          !url.starts_with("http"))
        refuse(wanted);
    }
    return all;
  }

  std::vector<host_port> hosts() const {
    constexpr std::string_view wanted = R"(a list of different "HOST:PORT" texts)";
    std::vector<host_port> all;
    std::set<std::string> seen;
    for (const auto& written : texts(wanted)) {
      const auto read = host_port::parse(written);
      if (!read || read->port == 65535 || !seen.insert(written).second) refuse(wanted);
      all.push_back(*read);
    }
    return all;
  }
};

using reader = std::function<void(topology&, const setting&)>;

const std::map<std::string, reader> readers{
    {"warehouse.distributions",
     [](auto& t, auto& s) { t.shape.distributions = s.integer(1, most_distributions); }},
    {"warehouse.default_distribution",
     [](auto& t, const setting& s) {
       t.defaults.distribution = s.choice<distribution_kind>(distribution_names, 1, 3);
     }},
    {"warehouse.default_storage",
     [](auto& t, const setting& s) { t.defaults.storage = s.choice<storage_kind>(storage_names, 0, 2); }},
    {"warehouse.collation",
     [](auto& t, auto& s) {
       t.defaults.collation_name = s.text();
       if (!find_collation(s.text())) {
         s.refuse(fmt::format("a Latin1_General collation, such as \"{}\"", default_collation_name));
       }
     }},
    {"warehouse.synapse_strict", [](auto& t, auto& s) { t.is_strict = s.flag(); }},
    {"console.host", [](auto& t, auto& s) { t.console.host = s.text(); }},
    {"console.port", [](auto& t, auto& s) { t.console.port = s.integer(1, 65535); }},
    {"control.host", [](auto& t, auto& s) { t.control.host = s.text(); }},
    {"control.delta_limit", [](auto& t, auto& s) { t.limits.delta_limit = s.size(1, 16 * mebibyte); }},
    {"control.port", [](auto& t, auto& s) { t.control.port = s.integer(1, 65000); }},
    {"compute.nodes", [](auto& t, auto& s) { t.shape.nodes = s.integer(1, most_nodes); }},
    {"compute.placement",
     [](auto& t, const setting& s) {
       t.placement = s.choice<node_placement>({"threads", "processes", "hosts"}, 0, 3);
     }},
    {"compute.pause_after", [](auto& t, auto& s) { t.pause_after = s.duration(); }},
    {"compute.hosts", [](auto& t, auto& s) { t.hosts = s.hosts(); }},
    {"copy.hosts", [](auto& t, auto& s) { t.imports.hosts = s.origins(); }},
    {"copy.import_folders",
     [](auto& t, auto& s) {
       for (const auto& written : s.texts("a list of folders")) {
         t.imports.folders.push_back(s.folder(written));
       }
     }},
    {"copy.managed_identity", [](auto& t, auto& s) { t.imports.lends_managed_identity = s.flag(); }},
    {"copy.timeout",
     [](auto& t, auto& s) {
       t.imports.timeout = s.duration();
       if (s.duration().count() == 0 || s.duration() > std::chrono::hours(24)) s.refuse("from 1s to 24h");
     }},
    {"copy.url_prefixes", [](auto& t, auto& s) { t.imports.url_prefixes = s.url_prefixes(); }},
    {"store.retention",
     [](auto& t, auto& s) {
       t.retention = s.duration();
       if (t.retention > std::chrono::days(36'500)) s.refuse("at most 36500d");
     }},
    {"store.url",
     [](auto& t, auto& s) {
       t.store_url = trim_end(s.text(), '/');
       // It is shown in logs, and in the arguments of compute processes.
       if (storage::without_query(t.store_url) != t.store_url)
         s.refuse("a URL with no query. A signature goes in AZURE_STORAGE_CONNECTION_STRING");
       if (!storage::is_url(t.store_url) && !t.store_url.empty() && !t.store_url.starts_with("../"))
         s.folder(t.store_url);
     }},
    {"tds.certificate", [](auto& t, auto& s) { t.certificate = s.text(); }},
    {"tds.host", [](auto& t, auto& s) { t.tds.host = s.text(); }},
    {"tds.key", [](auto& t, auto& s) { t.key = s.text(); }},
    {"tds.port", [](auto& t, auto& s) { t.tds.port = s.integer(1, 65535); }},
    {"node.cache", [](auto& t, auto& s) { t.limits.cache = s.size(0, pebibyte); }},
    {"node.disk_timeout", [](auto& t, auto& s) { t.disk_timeout = s.duration(); }},
    {"node.memory", [](auto& t, auto& s) { t.limits.memory = s.size(32 * mebibyte, pebibyte); }},
    {"node.spill_limit", [](auto& t, auto& s) { t.limits.spill = s.size(0, pebibyte); }},
    {"node.threads", [](auto& t, auto& s) { t.limits.threads = s.integer(1, 1024); }},
    {"loader.chunk_size", [](auto& t, auto& s) { t.limits.chunk_size = s.size(16, max_chunk_size); }},
    {"distribution.capacity", [](auto& t, auto& s) { t.limits.capacity = s.size(kibibyte, pebibyte); }},
    {"distribution.mailbox_limit", [](auto& t, auto& s) { t.limits.mailbox_limit = s.size(256, gibibyte); }},
    {"distribution.write_limit", [](auto& t, auto& s) { t.limits.write_limit = s.size(kibibyte, pebibyte); }},
};

void apply(topology& read, const setting& next) {
  const auto found = readers.find(next.key);
  if (found == readers.end()) {
    std::vector<std::string> known;
    std::string hint;
    for (const auto& [key, how] : readers) {
      known.push_back(key);
      if (split(key, '.').back() == split(next.key, '.').back()) {
        hint = fmt::format(" Did you mean '{}'?", key);
      }
    }
    if (hint.empty()) hint = suggestion(next.key, known);
    fail(errc::bad_config, "{}: there is no key {}.{}", next.origin, quoted_excerpt(next.key),
         hint.empty() ? " The keys are " + join(known, ", ") + "." : hint);
  }
  found->second(read, next);
  read.origins[next.key] = next.origin;
  std::ostringstream written;
  written << next.key << '=' << toml::node_view(next.given);
  read.settings.push_back(written.str());
}

void apply_table(topology& read, const toml::table& table, const std::string& prefix, const fs::path& file) {
  for (const auto& [name, given] : table) {
    const std::string key = prefix + std::string(name.str());
    const auto section = readers.lower_bound(key + ".");
    const bool is_section = section != readers.end() && section->first.starts_with(key + ".");
    if (given.is_table() && (is_section || !given.as_table()->empty())) {
      apply_table(read, *given.as_table(), key + ".", file);
    } else {
      apply(read, {key, given, fmt::format("{}, line {}", file.string(), given.source().begin.line)});
    }
  }
}

void apply_file(topology& read, const fs::path& file) {
  try {
    apply_table(read, toml::parse(os::read_file(file)), "", file);
  } catch (const toml::parse_error& malformed) {
    fail(errc::bad_config, "{}, line {}: {}.", file.string(), malformed.source().begin.line,
         malformed.description());
  }
}

void apply_option(topology& read, std::string_view option) {
  const std::string origin = "--set " + printable(option);
  const auto equals = option.find('=');
  if (equals == std::string_view::npos) fail(errc::bad_config, "{}: write it as KEY=VALUE.", origin);
  const std::string_view written = trim(option.substr(equals + 1));
  // A shell takes the quotes off, so what is not TOML is text.
  toml::table holder{{"value", written}};
  attempt([&] { holder = toml::parse(fmt::format("value = {}", written)); });
  apply(read, {std::string(trim(option.substr(0, equals))), holder.at("value"), origin});
}

void check_together(topology& read) {
  const auto refuse = [&](std::initializer_list<std::string> keys, const std::string& why) {
    const auto* const given =
        std::ranges::find_if(keys, [&](const auto& key) { return read.origins.contains(key); });
    fail(errc::bad_config, "{}: {}.", read.origins.at(*given), why);
  };
  if ((read.placement == node_placement::hosts) == read.hosts.empty()) {
    refuse({"compute.hosts", "compute.placement"},
           R"(compute.hosts and compute.placement = "hosts" go together)");
  }
  if (!read.hosts.empty() && !read.origins.contains("compute.nodes")) read.shape.nodes = read.hosts.size();
  if (!read.hosts.empty() && read.hosts.size() < read.shape.nodes) {
    refuse({"compute.nodes"}, "compute.nodes is more than the number of compute.hosts");
  }
  if (read.shape.nodes > read.shape.distributions) {
    refuse({"compute.nodes", "compute.hosts"},
           fmt::format("{} nodes cannot share {}", read.shape.nodes,
                       counted(read.shape.distributions, "distribution")));
  }
  const node_limits limits = read.effective_limits();
  if (limits.chunk_size * 8 > limits.memory) {
    refuse({"loader.chunk_size"}, "loader.chunk_size has to be at most an eighth of node.memory");
  }
  if (limits.mailbox_limit * read.shape.distributions_of(1).size() > limits.memory) {
    refuse({"distribution.mailbox_limit"},
           "a node's mailboxes, at distribution.mailbox_limit each, would exceed node.memory");
  }
}

}  // namespace

topology read_topology(const std::optional<fs::path>& file, const std::vector<std::string>& settings) {
  topology read;
  if (file) apply_file(read, *file);
  for (const auto& option : settings) apply_option(read, option);
  check_together(read);
  return read;
}

}  // namespace sixty
