// The commands that take, list and restore backups, and that move a warehouse into a store.
#include "runtime/cli/backups.hpp"

#include "actors/lib/store/store_url.hpp"
#include "actors/lib/store/store_variables.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/convert.hpp"
#include "messages/base/text_literal.hpp"
#include "messages/base/words.hpp"
#include "runtime/cli/result_printer.hpp"
#include "runtime/cli/target.hpp"
#include "runtime/cli/terminal.hpp"
#include "runtime/client/collected_results.hpp"
#include "runtime/topology/restore.hpp"

namespace sixty::cli {
namespace {

int list_backups(const backup_folder& folder, output_format format) {
  const auto all = folder.list();
  if (all.empty()) fail(errc::bad_backup, "{} holds no finished backup.", folder.name());
  std::vector<protocol::row> rows;
  int status = success;
  for (const auto& each : all) {
    protocol::row& row =
        rows.emplace_back(protocol::row{static_cast<std::int64_t>(each.number), each.time_text(), {}, {}});
    const auto fault = attempt([&] {
      const auto segments = folder.segments_of(each);
      std::uint64_t bytes = folder.files().find(each.catalog()).value().size;
      for (const auto& segment : segments) bytes += segment.bytes;
      row[2] = static_cast<std::int64_t>(segments.size());
      row[3] = static_cast<std::int64_t>(bytes);
    });
    if (!fault) continue;
    print_error(*fault);
    status = failed;
  }
  print_rows(
      format, print,
      {{"number", "bigint"}, {"taken_utc", "datetime2(3)"}, {"segment_files", "bigint"}, {"bytes", "bigint"}},
      std::move(rows));
  return status;
}

/// In UTC ticks.
std::int64_t read_time(const std::string& written) {
  const sql_type type = sql_type::of(type_id::datetimeoffset);
  const std::string spelt = replace_all(replace_all(written, "T", " "), "Z", "+00:00");
  value read;
  // Only a year in front rules out taking the day for the month.
  const bool is_iso = written.size() > 4 && std::all_of(written.begin(), written.begin() + 4, is_digit);
  if (!is_iso || attempt([&] {
        values::convert(value::of_bytes(spelt), sql_type::sized(type_id::varchar, sql_type::max_length), type,
                        read);
      })) {
    fail(errc::bad_config,
         "--at takes a time such as '2024-03-01 22:00', which is UTC, or '2024-03-01 22:00 +01:00'.");
  }
  return values::utc_ticks(read.exact, type);
}

/// Until it is let go, no warehouse can start in the folder.
os::file lock_stopped(const target_options& target, const data_folder& folder, std::string_view advice) {
  if (!target.server.empty())
    fail(errc::bad_config, "This is done on the warehouse's own machine, with --data and not --server.");
  auto lock = lock_unless_running(folder, "control");
  if (!lock) fail(errc::bad_data_folder, "A warehouse is running in {}. {}", folder.root().string(), advice);
  return std::move(*lock);
}

}  // namespace

int backup(const target_options& target, const backup_options& options, output_format format) {
  if (options.lists) return list_backups(backup_folder(storage::locate_by_variables(options.folder)), format);
  require_warehouse(target);
  const bool is_url = storage::is_url(options.folder);
  const auto result =
      fetch_all(warehouse(target, if_not_running::embed).session(),
                fmt::format("EXEC sp_sixty_backup {}, {}{}",
                            text_literal(is_url ? options.folder : fs::absolute(options.folder).string()),
                            options.keep_days ? std::to_string(*options.keep_days) : "NULL",
                            is_url ? ", @secret = " + text_literal(storage::store_variables()) : ""));
  const protocol::row& row = result.rows.at(0);
  print_error(fmt::format("Backed up to {} as number {}, with {} copied.\n",
                          is_url ? storage::without_query(options.folder) : options.folder,
                          std::get<std::int64_t>(row.at(1)),
                          counted(std::get<std::int64_t>(row.at(0)), "segment file")));
  return success;
}

int restore(const target_options& target, const backup_options& options) {
  const backup_folder from(storage::locate_by_variables(options.folder));
  const auto time = options.time ? std::optional(read_time(*options.time)) : std::nullopt;
  const bool is_store = !from.is_marked() && !from.files().list("checkpoints/", 1).empty();
  if (is_store && options.number)
    fail(errc::bad_config, "{} is a warehouse's store, and has no numbered backups. Use --at.", from.name());
  stored_backup chosen =
      is_store ? stored_backup{.taken = time.value_or(INT64_MAX)} : from.choose(options.number, time);
  const data_folder into(data_path(target));
  const os::file lock = lock_stopped(target, into, "Restore into a new folder, with --data.");
  const std::size_t files = is_store ? restore_from_store(from.files().shared_from_this(), chosen.taken, into)
                                     : restore_backup(from, chosen, into);
  print_error(fmt::format("Restored {} of {} UTC, into {}, and checked {}.\n",
                          is_store ? "the commit" : fmt::format("backup {},", chosen.number),
                          chosen.time_text(), into.root().string(), counted(files, "segment file")));
  return success;
}

int move(const target_options& target, const std::string& place) {
  require_warehouse(target);
  const std::string url =
      read_topology(std::nullopt,
                    {"store.url=" + (storage::is_url(place) ? place : fs::absolute(place).string())})
          .store_url;
  const data_folder from(data_path(target));
  const os::file lock = lock_stopped(target, from, "Stop it first.");
  const std::size_t files = move_to_store(from, url);
  print_error(fmt::format(
      "Moved the warehouse to {}, and checked {}. You can now delete store and catalog.db.moved in {}.\n",
      url, counted(files, "segment file"), from.root().string()));
  return success;
}

}  // namespace sixty::cli
