#include "runtime/topology/backup_folder.hpp"

#include <fcntl.h>

#include <charconv>
#include <set>

#include "actors/catalog/stored_segments.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/convert.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

constexpr std::size_t fewest_kept = 2;
constexpr std::int64_t ticks_per_millisecond = values::ticks_per_second / 1000;

sql_type time_type() {
  sql_type type = sql_type::of(type_id::datetime2);
  type.scale = 3;
  return type;
}

std::optional<std::uint64_t> number_in(std::string_view text) {
  std::uint64_t number = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), number);
  return fault == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::int64_t read_time(const fs::path& path) {
  value read;
  if (attempt([&] {
        values::convert(value::of_bytes(std::string(trim(os::read_file(path)))),
                        sql_type::sized(type_id::varchar, sql_type::max_length), time_type(), read);
      })) {
    fail(errc::bad_backup,
         "{} should hold the time of its backup, such as 2024-03-01 10:00:00. Write it there.",
         path.string());
  }
  return values::to_moment(read.exact, time_type()).ticks;
}

std::int64_t last_change_of(const fs::path& path) {
  const auto since_1970 = std::chrono::file_clock::to_sys(fs::last_write_time(path)).time_since_epoch();
  return values::days_to_ticks(0) + since_1970 / std::chrono::milliseconds(1) * ticks_per_millisecond;
}

}  // namespace

fs::path place_in(const fs::path& root, const segment_file& segment) {
  return root / "store" / std::to_string(segment.distribution) / fs::path(segment.name).filename();
}

void clear_database(const fs::path& path) {
  for (const char* ending : {"", "-wal", "-shm", "-journal"}) fs::remove(path.string() + ending);
}

std::string stored_backup::time_text() const { return values::format_moment({taken}, time_type()); }

std::vector<segment_file> stored_backup::segments() const {
  std::vector<segment_file> files;
  if (const auto fault = attempt([&] {
        sqlite::database stored(catalog(), sqlite::access::unchanging);
        files = read_segment_files(stored);
      })) {
    fail(errc::bad_backup, "Backup {} is damaged. Mend or delete {}. {}", number,
         folder.filename() == std::to_string(number) ? folder.string() : catalog().string(), fault->message);
  }
  return files;
}

bool backup_folder::is_marked() const {
  return fs::is_regular_file(mark()) || fs::is_regular_file(root_ / "taken");
}

std::vector<stored_backup> backup_folder::list() const {
  std::vector<stored_backup> all;
  if (!fs::is_regular_file(mark())) return all;
  for (const auto& each :
       fs::exists(numbered()) ? fs::directory_iterator(numbered()) : fs::directory_iterator()) {
    if (const auto number = number_in(each.path().filename().native())) {
      all.push_back({*number, read_time(each.path() / "taken"), each.path()});
    }
  }
  if (stored_backup at_top{.number = 1, .folder = root_}; all.empty() && fs::exists(at_top.catalog())) {
    at_top.taken = last_change_of(at_top.catalog());
    all.push_back(at_top);
  }
  std::ranges::sort(all, {}, &stored_backup::number);
  return all;
}

stored_backup backup_folder::choose(std::optional<std::uint64_t> number,
                                    std::optional<std::int64_t> time) const {
  auto all = list();
  if (all.empty()) fail(errc::bad_backup, "{} holds no finished backup.", root_.string());
  const std::string held =
      fmt::format("The earliest is number {}, of {} UTC. `sixty backup {} --list` lists them.", all[0].number,
                  all[0].time_text(), root_.string());
  std::erase_if(all, [&](const stored_backup& each) {
    return number.value_or(each.number) != each.number || time.value_or(each.taken) < each.taken;
  });
  if (all.empty() && number) fail(errc::bad_backup, "There is no backup {}. {}", *number, held);
  if (all.empty()) fail(errc::bad_backup, "No backup had been taken by then. {}", held);
  return all.back();
}

stored_backup backup_folder::empty_draft(std::uint64_t number, std::int64_t taken) const {
  fs::remove_all(draft_folder());
  os::make_private_folder(draft_folder());
  return {number, taken, draft_folder()};
}

void backup_folder::number_top_backup() const {
  const auto all = list();
  const stored_backup at_top{.folder = root_};
  if (!all.empty() && all[0].folder == root_) {
    const stored_backup copy = empty_draft(all[0].number, all[0].taken);
    for (const auto part : {&stored_backup::catalog, &stored_backup::history}) {
      if (!fs::exists((at_top.*part)())) continue;
      fs::copy_file((at_top.*part)(), (copy.*part)());
      os::file((copy.*part)(), O_RDONLY).sync();
    }
    publish(copy);
  }
  clear_database(at_top.catalog());
  clear_database(at_top.history());
}

stored_backup backup_folder::begin_draft() const {
  const auto earlier = list();
  return empty_draft(earlier.empty() ? 1 : earlier.back().number + 1,
                     values::ticks_now() / ticks_per_millisecond * ticks_per_millisecond);
}

void backup_folder::publish(const stored_backup& draft) const {
  os::replace_file(draft.folder / "taken", draft.time_text() + "\n");
  fs::rename(draft.folder, numbered() / std::to_string(draft.number));
  os::sync_folder(numbered());
}

void backup_folder::keep_for(std::uint32_t days) const {
  os::replace_file(root_ / "keep-days", fmt::format("{}\n", days));
}

std::uint32_t backup_folder::keep_days() const {
  if (!fs::exists(root_ / "keep-days")) return default_keep_days;
  const auto days = number_in(trim(os::read_file(root_ / "keep-days")));
  if (!days || *days > std::numeric_limits<std::uint32_t>::max()) {
    fail(errc::bad_backup, "{} holds no number of days. Give --keep-days.", (root_ / "keep-days").string());
  }
  return *days;
}

void backup_folder::remove(const stored_backup& expired) const {
  // First it stops being a backup, so that a crash cannot leave half of one.
  fs::rename(expired.folder, draft_folder());
  os::sync_folder(numbered());
  fs::remove_all(draft_folder());
}

void backup_folder::expire() const {
  const auto all = list();
  const std::uint32_t days = keep_days();
  std::size_t first_kept = 0;
  // A backup is the way back to any time up to the next one, so its days count from then.
  while (all.size() - first_kept > fewest_kept &&
         (values::ticks_now() - all[first_kept + 1].taken) / values::ticks_per_day >= days) {
    ++first_kept;
  }
  std::set<fs::path> needed;
  for (const auto& kept : std::span(all).subspan(first_kept)) {
    for (const auto& each : kept.segments()) needed.insert(place_in(root_, each));
  }
  for (const auto& expired : std::span(all).first(first_kept)) remove(expired);
  for (const auto& each : fs::recursive_directory_iterator(store())) {
    if (each.is_regular_file() && !needed.contains(each.path())) fs::remove(each.path());
  }
}

}  // namespace sixty
