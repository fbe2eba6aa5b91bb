#include "actors/engine/database.hpp"

#include "actors/engine/scalar_functions.hpp"
#include "actors/lib/exec/engine_sql.hpp"
#include "actors/lib/functions/formulas.hpp"
#include "actors/lib/os/log.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/step.hpp"

namespace sixty::duck {

std::string without_wildcards(const std::string& path) {
  std::string pattern;
  for (const char c : path) {
    pattern += c == '[' || c == '*' || c == '?' ? std::string{'[', c, ']'} : std::string{c};
  }
  return pattern;
}

void open_engine(owned<duckdb_database, duckdb_close>& opened, std::map<std::string, std::string> options) {
  owned<duckdb_config, duckdb_destroy_config> config;
  duckdb_create_config(config.out());
  options["autoinstall_known_extensions"] = options["autoload_known_extensions"] = "false";
  for (const auto& [name, setting] : options) duckdb_set_config(config.get(), name.c_str(), setting.c_str());
  if (duckdb_open_ext(nullptr, opened.out(), config.get(), nullptr) != DuckDBSuccess) {
    fail(errc::internal, "The engine did not start.");
  }
}

void database::open() {
  owned<duckdb_database, duckdb_close> opened;
  open_engine(opened, {{"threads", std::to_string(node_.limits.threads)},
                       {"memory_limit", fmt::format("{}B", node_.limits.engine_memory())},
                       {"temp_directory", node_.spill_folder / "engine"}});
  connection setup;
  duckdb_connect(opened.get(), setup.out());
  std::vector<std::string> folders;
  for (const fs::path& folder : {node_.store.root(), node_.store.copies(), node_.cache_folder}) {
    folders.insert(folders.end(),
                   {exec::engine_string(folder.string()), exec::engine_string(without_wildcards(folder))});
  }
  // Looking for common subexpressions takes minutes on some short expressions, and cannot be interrupted.
  // Merging common subplans mixes up the two sides of a self-join that a query repeats.
  const std::string settings = fmt::format(
      "SET GLOBAL disabled_optimizers = 'common_subexpressions,common_subplan';"
      "SET GLOBAL preserve_insertion_order = false; SET GLOBAL enable_external_file_cache = false;"
      "SET allowed_directories = [{}]; SET allowed_configs = ['memory_limit', 'preserve_insertion_order'];"
      "SET enable_external_access = false; SET lock_configuration = true",
      join(folders, ", "));
  if (result outcome; duckdb_query(setup.get(), settings.c_str(), outcome.out()) != DuckDBSuccess) {
    raise(0, duckdb_result_error(outcome.out()));
  }
  moved_.register_on(setup.get());
  live_rows_.register_on(setup.get());
  std::swap(*handle_.out(), *opened.out());
  started_cache_ = &cache_.emplace(node_, handle_.get());
}

// The engine keeps a record of each buffer that it has freed, about 3 KB a step, until it is short of memory
// or has 45 MB of them. A limit of nothing, which it usually refuses, makes it look through them all.
void database::release_dead_buffers() {
  connection own;
  duckdb_connect(handle_.get(), own.out());
  result refused;
  duckdb_query(own.get(), "SET memory_limit = '0B'", refused.out());
  const std::string restore = fmt::format("SET memory_limit = '{}B'", node_.limits.engine_memory());
  if (result outcome; duckdb_query(own.get(), restore.c_str(), outcome.out()) != DuckDBSuccess) {
    raise(0, duckdb_result_error(outcome.out()));
  }
  steps_since_release_ = 0;
}

std::shared_ptr<void> database::connect(connection& opened, const std::vector<signature>& operations) {
  // Seldom, since the cache's blocks then have to be read again.
  constexpr std::uint64_t steps_between_releases = 2000;
  const std::scoped_lock lock(mutex_);
  if (handle_.get() == nullptr) open();
  if (++steps_since_release_ > steps_between_releases && in_use_.use_count() == 1) release_dead_buffers();
  if (duckdb_connect(handle_.get(), opened.out()) != DuckDBSuccess) raise(0, "it did not connect");
  for (const auto& call : operations) {
    if (registered_.contains(functions::engine_name(call))) continue;
    register_operation(opened.get(), call);
    registered_.insert(functions::engine_name(call));
  }
  return in_use_;
}

void database::raise(job_id job, std::string_view message) const {
  if (auto known = translate_error(message)) throw failure(std::move(*known));
  os::log(os::log_level::error, node_.name, job,
          fmt::format("The engine failed: {}", message.substr(0, 2000)));
  if (message.starts_with("IO Error")) {
    fail(errc::io_failed,
         "{} could not read a segment or write a temporary file. Check its disk and its log.", node_.name);
  }
  fail(errc::internal, "The engine on {} failed unexpectedly. Its log has the cause.", node_.name);
}

}  // namespace sixty::duck
