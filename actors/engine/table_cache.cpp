#include "actors/engine/table_cache.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ranges>

#include "actors/engine/database.hpp"
#include "actors/lib/exec/engine_sql.hpp"
#include "actors/lib/os/log.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/step.hpp"

namespace sixty::duck {

struct table_cache::copy {
  table_key table;
  std::string name;
  fs::path path;
  std::set<std::int32_t> columns;
  /// Those that are still alive.
  segment_map segments;
  /// Of all that it was made with: the value of its rows' column `segment`.
  std::map<std::string, std::size_t> positions;
  std::uint64_t bytes = 0;
  clock::time_point last_used = clock::now();
};

namespace {

using namespace std::chrono_literals;

/// A copy of less would save less than a millisecond.
constexpr std::uint64_t least_bytes = 256 * kibibyte;
constexpr std::size_t least_files = 8;
constexpr std::uint64_t most_bytes_in_one = 2 * gibibyte;
/// The engine that fills it gets a tenth of this, and cannot work in less.
constexpr std::uint64_t least_node_memory = 512 * mebibyte;
/// More columns are likely to be wanted in a moment.
constexpr auto settling_time = 200ms;
/// A scan of more than fits would otherwise keep replacing its own copies.
constexpr auto least_idle_time = 10min;

std::uint64_t bytes_of(const table_cache::segment_map& segments) {
  std::uint64_t total = 0;
  for (const auto& [name, each] : segments) total += each.first.bytes;
  return total;
}

void run(duckdb_connection on, const std::string& sql) {
  if (result outcome; duckdb_query(on, sql.c_str(), outcome.out()) != DuckDBSuccess) {
    fail(errc::io_failed, "{}", duckdb_result_error(outcome.out()));
  }
}

std::string filter_for(std::vector<std::size_t> positions, std::size_t all) {
  if (positions.size() == all) return "";
  std::ranges::sort(positions);
  const std::string range =
      fmt::format(" WHERE segment BETWEEN {} AND {}", positions.front(), positions.back());
  return positions.back() - positions.front() + 1 == positions.size()
             ? range
             : fmt::format("{} AND segment IN ({})", range, fmt::join(positions, ", "));
}

}  // namespace

table_cache::table_cache(node& home, duckdb_database engine)
    : node_(home),
      budget_(home.limits.memory < least_node_memory ? 0
                                                     : home.limits.cache.value_or(4 * home.limits.memory)) {
  duckdb_connect(engine, attacher_.out());
  worker_ = std::thread([this] { work(); });
}

table_cache::~table_cache() {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  wake_.notify_all();
  // An interruption is lost if the statement has not begun.
  while (!wake_.wait_for(lock, 5ms, [&] { return !filling_; })) {
    if (filler_ != nullptr) duckdb_interrupt(filler_);
  }
  lock.unlock();
  worker_.join();
}

std::vector<table_cache::source> table_cache::take(const table_key& table,
                                                   const std::set<std::int32_t>& columns,
                                                   segment_map& segments) {
  std::vector<source> found;
  const std::scoped_lock lock(mutex_);
  retire_if([&](const copy& each) { return each.table == table && !fs::exists(each.path); });
  for (const auto& each : copies_) {
    if (each->table != table || !std::ranges::includes(each->columns, columns)) continue;
    std::vector<std::size_t> positions;
    std::erase_if(segments, [&](const auto& wanted) {
      if (each->positions.contains(wanted.first)) positions.push_back(each->positions.at(wanted.first));
      return each->positions.contains(wanted.first);
    });
    if (positions.empty()) continue;
    each->last_used = clock::now();
    found.push_back(
        {each->name + ".main.copied" + filter_for(std::move(positions), each->positions.size()), each});
  }
  if (segments.empty() || budget_ == 0 || table.first < 0) return found;
  wish& wanted = wishes_[table];
  const auto size_before = wanted.columns.size() + wanted.segments.size();
  wanted.columns.insert(columns.begin(), columns.end());
  wanted.segments.insert(segments.begin(), segments.end());
  if (wanted.columns.size() + wanted.segments.size() == size_before) return found;
  last_wish_ = clock::now();
  if (filler_ != nullptr && filling_->table == table && !std::ranges::includes(filling_->columns, columns)) {
    duckdb_interrupt(filler_);
  }
  wake_.notify_all();
  return found;
}

void table_cache::forget(const std::vector<std::string>& dead_segments) {
  const std::scoped_lock lock(mutex_);
  for (const auto& name : dead_segments) {
    for (auto& [table, wanted] : wishes_) wanted.segments.erase(name);
    for (const auto& each : copies_) each->segments.erase(name);
  }
  std::erase_if(wishes_, [](const auto& each) { return each.second.segments.empty(); });
  retire_if([](const copy& each) { return 2 * each.segments.size() <= each.positions.size(); });
}

void table_cache::discard(const copy& bad) {
  const std::scoped_lock lock(mutex_);
  retire_if([&](const copy& each) { return &each == &bad; });
}

void table_cache::retire_if(const std::function<bool(const copy&)>& is_unwanted) {
  const auto unwanted =
      std::ranges::stable_partition(copies_, [&](const auto& each) { return !is_unwanted(*each); });
  if (unwanted.empty()) return;
  retired_.insert(retired_.end(), unwanted.begin(), unwanted.end());
  copies_.erase(unwanted.begin(), unwanted.end());
  wake_.notify_all();
}

void table_cache::remove_retired(std::unique_lock<std::mutex>& lock) {
  const auto last = std::ranges::partition(retired_, [](const auto& each) { return each.use_count() > 1; });
  const std::vector unused(last.begin(), last.end());
  retired_.erase(last.begin(), last.end());
  lock.unlock();
  for (const auto& each : unused) {
    attempt([&] { run(attacher_.get(), "DETACH " + each->name); });
    std::error_code ignored;
    fs::remove(each->path, ignored);
    fs::remove(each->path.string() + ".wal", ignored);
  }
  lock.lock();
}

bool table_cache::make_room(std::uint64_t bytes) {
  std::error_code unknown;
  if (bytes > fs::space(node_.spill_folder, unknown).available / 4) return false;
  while (true) {
    std::uint64_t used = bytes;
    for (const auto& each : copies_) used += each->bytes;
    if (used <= budget_) return true;
    const auto oldest =
        std::ranges::min_element(copies_, {}, [](const auto& each) { return each->last_used; });
    if (oldest == copies_.end() || clock::now() - (*oldest)->last_used < least_idle_time) return false;
    retire_if([gone = oldest->get()](const copy& each) { return &each == gone; });
  }
}

// The smallest comes first. It takes in the table's copies that are not much larger, so that a table has few.
std::shared_ptr<table_cache::copy> table_cache::plan_next() {
  const auto is_slight = [](const auto& each) {
    return each.second.segments.size() < least_files && bytes_of(each.second.segments) < least_bytes;
  };
  const auto next = std::ranges::min_element(wishes_, {}, [&](const auto& each) {
    return std::pair(is_slight(each), bytes_of(each.second.segments));
  });
  if (next == wishes_.end() || is_slight(*next)) return nullptr;
  const std::string name = fmt::format("cache{}", ++last_number_);
  auto made = std::make_shared<copy>(next->first, name, node_.cache_folder / (name + ".duckdb"),
                                     next->second.columns);
  for (const auto& each : next->second.segments) {
    if (made->bytes >= std::min(most_bytes_in_one, budget_ / 4)) break;
    made->bytes += made->segments.insert(each).first->second.first.bytes;
  }
  for (const auto& each : copies_) {
    if (each->table != made->table) continue;
    made->columns.insert(each->columns.begin(), each->columns.end());
    if (bytes_of(each->segments) <= 2 * made->bytes && made->bytes + each->bytes <= most_bytes_in_one) {
      made->segments.insert(each->segments.begin(), each->segments.end());
    }
  }
  for (const auto& [segment, place] : made->segments) {
    made->positions.emplace(segment, made->positions.size());
  }
  if (make_room(bytes_of(made->segments))) return made;
  wishes_.erase(next);
  return plan_next();
}

void table_cache::fill(copy& made) {
  std::vector<std::string> paths;
  for (const auto& [name, each] : made.segments) {
    node_.store.verify(each.second, each.first);
    paths.push_back(exec::engine_string(without_wildcards(each.second)));
  }
  std::vector<std::string> columns;
  columns.reserve(made.columns.size());
  for (const std::int32_t id : made.columns) columns.push_back(stored_name(id));
  fs::create_directories(node_.cache_folder);

  owned<duckdb_database, duckdb_close> engine;
  open_engine(engine, {{"threads", "1"},
                       {"memory_limit", fmt::format("{}B", node_.limits.memory / 10)},
                       {"temp_directory", node_.spill_folder / "cache"}});
  connection own;
  duckdb_connect(engine.get(), own.out());
  const auto set_filler = [this](duckdb_connection filler) {
    const std::scoped_lock lock(mutex_);
    filler_ = filler;
  };
  set_filler(own.get());
  const auto fault = attempt([&] {
    run(own.get(),
        fmt::format("SET enable_external_file_cache = false; ATTACH {} AS made (STORAGE_VERSION 'latest');"
                    "CREATE TABLE made.copied AS SELECT CAST(file_index AS INTEGER) AS segment, {} FROM "
                    "read_parquet([{}], hive_partitioning = false);"
                    "CHECKPOINT made; DETACH made",
                    exec::engine_string(made.path.string()), join(columns, ", "), join(paths, ", ")));
  });
  set_filler(nullptr);
  if (fault) throw failure(*fault);
  made.bytes = fs::file_size(made.path);
  run(attacher_.get(),
      fmt::format("ATTACH {} AS {} (READ_ONLY)", exec::engine_string(made.path.string()), made.name));
}

void table_cache::add(std::shared_ptr<copy> made) {
  const auto names = [](const copy& each) { return std::views::keys(each.segments); };
  retire_if([&](const copy& each) {
    return each.table == made->table && std::ranges::includes(names(*made), names(each));
  });
  // Its segments may have been collected meanwhile.
  std::erase_if(made->segments, [](const auto& each) { return !fs::exists(each.second.second); });
  (made->segments.empty() ? retired_ : copies_).push_back(std::move(made));
}

void table_cache::work() {
  ::setpriority(PRIO_PROCESS, ::gettid(), 10);
  std::unique_lock lock(mutex_);
  while (!is_stopping_) {
    remove_retired(lock);
    const bool has_settled = clock::now() - last_wish_ >= settling_time;
    if (is_stopping_) break;
    filling_ = has_settled ? plan_next() : nullptr;
    if (!filling_) {
      has_settled&& retired_.empty() ? wake_.wait(lock) : void(wake_.wait_for(lock, settling_time));
      continue;
    }
    lock.unlock();
    const auto fault = attempt([&] { fill(*filling_); });
    lock.lock();
    const auto made = std::exchange(filling_, nullptr);
    // A wish for more columns stands, and has probably interrupted it.
    const auto wanted = wishes_.find(made->table);
    const bool is_answered =
        wanted != wishes_.end() && std::ranges::includes(made->columns, wanted->second.columns);
    if (is_answered) {
      std::erase_if(wanted->second.segments,
                    [&](const auto& each) { return made->positions.contains(each.first); });
    }
    if (fault && is_answered && !is_stopping_) {
      os::log(os::log_level::info, node_.name, 0,
              "A table was left out of the cache: " + fault->message.substr(0, 200));
    }
    fault ? retired_.push_back(made) : add(made);
  }
}

}  // namespace sixty::duck
