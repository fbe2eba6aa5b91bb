#include "actors/lib/text/delta_log.hpp"

#include <charconv>
#include <nlohmann/json.hpp>

#include "actors/lib/segment/file_reader.hpp"
#include "actors/lib/store/http.hpp"
#include "actors/lib/text/folder_values.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

using json = nlohmann::json;

constexpr std::size_t version_digits = 20;
constexpr std::uint64_t largest_commit = 256 * mebibyte;

[[noreturn]] void refuse(std::string_view feature) {
  fail(errc::unsupported,
       "It is a Delta table that uses {}, which sixty cannot read. Write its rows to a plain folder, and "
       "load that.",
       feature);
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool has(const json& object, const char* key) { return object.contains(key) && !object[key].is_null(); }

json parsed(std::string_view action) {
  // The library copies a value by recursion.
  return json::parse(action, [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    if (depth > 100) refuse("values that are nested over 100 deep in its log");
    return true;
  });
}

struct log_files {
  std::map<std::uint64_t, fs::path> commits;
  /// The parts of the latest checkpoint that has them all, and the version after it.
  std::vector<fs::path> checkpoint;
  std::uint64_t first_commit = 0;

  log_files(const fs::path& log, file_tree& tree) {
    // By version, and by the number of parts that the names speak of.
    std::map<std::pair<std::uint64_t, std::size_t>, std::vector<fs::path>> checkpoints;
    for (const fs::path& each : tree.files_in(log)) {
      const std::string name = each.filename();
      const auto words = split(name, '.');
      std::uint64_t version = 0;
      if (words.size() < 2 || words[0].size() != version_digits ||
          std::from_chars(words[0].begin(), words[0].end(), version).ptr != words[0].end())
        continue;
      if (words.size() == 2 && words[1] == "json") commits[version] = each;
      if (words[1] != "checkpoint" || words.back() != "parquet" || (words.size() != 3 && words.size() != 5))
        continue;
      std::size_t parts = 1;
      if (words.size() == 5) std::from_chars(words[3].begin(), words[3].end(), parts);
      checkpoints[{version, parts}].push_back(each);
    }
    for (const auto& [key, parts] : checkpoints) {
      if (parts.size() != key.second) continue;
      checkpoint = parts;
      first_commit = key.first + 1;
    }
  }
};

class table_state {
 public:
  void read_checkpoint(const os::readable& source) {
    parquet::file_reader reader(source);
    while (const std::size_t rows = reader.peek()) {
      for (std::size_t i = 0; i < reader.columns().size(); ++i) {
        const std::string& kind = reader.columns()[i].name;
        // What it lists as removed is not among what it adds, and may be an earlier state of one of those.
        if (!is_among(kind, {"add", "metaData", "protocol", "sidecar"})) continue;
        for (const parquet::cell each : reader.cells(i).first(rows)) {
          if (!parquet::is_null(each)) apply(kind, parsed(each));
        }
      }
      reader.pass(rows);
    }
  }

  void read_commit(const os::readable& commit) {
    if (commit.size() > largest_commit) refuse("a commit of over " + readable_size(largest_commit));
    const std::string text = os::read_all(commit);
    std::vector<json> adding;
    for (const std::string_view line : split(text, '\n')) {
      const json actions = trim(line).empty() ? json::object() : parsed(line);
      for (const auto& [kind, action] : actions.items()) {
        kind == "add" ? adding.push_back(action) : apply(kind, action);
      }
    }
    // One commit may remove a file and add it again, in either order.
    for (const json& action : adding) apply("add", action);
  }

  std::set<fs::path> files_in(const fs::path& folder, file_tree& tree) const {
    check_features();
    std::set<fs::path> found;
    for (const auto& [path, has_deleted_rows] : files_) {
      if (has_deleted_rows) refuse("deletion vectors");
      const fs::path within = fs::path(path).lexically_normal();
      if (path.find(":/") != std::string::npos || within.is_absolute() || *within.begin() == "..")
        refuse("files outside its folder");
      const auto is_hidden = [](const fs::path& part) { return part.string().find_first_of("._") == 0; };
      if (std::ranges::any_of(within, is_hidden)) refuse("names that start with _ or a dot");
      if (within.extension() != ".parquet") refuse("files whose names do not end in .parquet");
      if (folder_values_of(within).size() < metadata_.at("partitionColumns").size())
        refuse("partitions that its folders do not name");
      if (!tree.may_have_file(*found.insert(folder / within).first)) {
        fail(errc::bad_file, "It is a Delta table whose file {} is missing. Copy the whole folder again.",
             printable(path));
      }
    }
    return found;
  }

 private:
  void apply(const std::string& kind, const json& action) {
    const auto path = [&] { return storage::percent_decoded(action.at("path").get<std::string>()); };
    if (kind == "add") files_[path()] = has(action, "deletionVector");
    if (kind == "remove") files_.erase(path());
    if (kind == "metaData") metadata_ = action;
    if (kind == "protocol") protocol_ = action;
    if (kind == "sidecar") refuse("checkpoints with sidecar files");
  }

  void check_features() const {
    // The files then have other names for the columns.
    if (metadata_.at("schemaString").get<std::string>().find("delta.columnMapping.physicalName") !=
        std::string::npos)
      refuse("column mapping");
    if (protocol_.at("minReaderVersion").get<int>() > 3) refuse("a newer protocol");
    if (!has(protocol_, "readerFeatures")) return;
    for (const json& each : protocol_["readerFeatures"]) {
      const auto feature = each.get<std::string>();
      if (!is_among(feature, {"columnMapping", "deletionVectors", "timestampNtz", "typeWidening",
                              "v2Checkpoint", "vacuumProtocolCheck"})) {
        refuse("the feature " + quoted_excerpt(feature));
      }
    }
  }

  /// Each says whether some of its rows have been deleted.
  std::map<std::string, bool> files_;
  json metadata_;
  json protocol_;
};

}  // namespace

std::set<fs::path> files_of_delta_table(const fs::path& folder, file_tree& tree) {
  const log_files log(folder / delta_log_name, tree);
  try {
    table_state state;
    for (const fs::path& part : log.checkpoint) state.read_checkpoint(*tree.open(part));
    std::uint64_t version = log.first_commit;
    for (auto next = log.commits.lower_bound(version); next != log.commits.end() || version == 0;
         ++next, ++version) {
      if (next == log.commits.end() || next->first != version) {
        fail(errc::bad_file,
             "It is a Delta table whose log has neither version {} nor a checkpoint after it that sixty can "
             "read. Copy the whole folder again, or write the table's rows to a plain one.",
             version);
      }
      state.read_commit(*tree.open(next->second));
    }
    return state.files_in(folder, tree);
  } catch (const json::exception&) {
    fail(errc::bad_file, "It is a Delta table whose log is damaged. Copy the whole folder again.");
  }
}

}  // namespace sixty::text
