#include "runtime/topology/backup_folder.hpp"

#include <fcntl.h>

#include <charconv>
#include <set>

#include "actors/catalog/catalog_copy.hpp"
#include "actors/catalog/stored_segments.hpp"
#include "actors/lib/os/secrets.hpp"
#include "actors/lib/store/transfers.hpp"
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

std::int64_t read_time(storage::object_store& files, const std::string& key) {
  const std::string written = files.get(key).value_or("");
  value read;
  if (attempt([&] {
        values::convert(value::of_bytes(std::string(trim(written))),
                        sql_type::sized(type_id::varchar, sql_type::max_length), time_type(), read);
      })) {
    fail(errc::bad_backup,
         "{} should hold the time of its backup, such as 2024-03-01 10:00:00. Write it there.",
         files.name_of(key));
  }
  return values::to_moment(read.exact, time_type()).ticks;
}

std::int64_t last_change_of(const fs::path& path) {
  const auto since_1970 = std::chrono::file_clock::to_sys(fs::last_write_time(path)).time_since_epoch();
  return values::days_to_ticks(0) + since_1970 / std::chrono::milliseconds(1) * ticks_per_millisecond;
}

stored_backup numbered(std::uint64_t number, std::int64_t taken) {
  return {number, taken, fmt::format("backups/{}/", number)};
}

}  // namespace

std::string key_of(const segment_file& segment) {
  return fmt::format("store/{}/{}", segment.distribution, fs::path(segment.name).filename().string());
}

std::string stored_backup::time_text() const { return values::format_moment({taken}, time_type()); }

work_folder::work_folder() : path_(fs::temp_directory_path() / ("sixty-" + os::random_token(12))) {
  os::make_private_folder(path_);
}

work_folder::~work_folder() {
  std::error_code gone;
  fs::remove_all(path_, gone);
}

backup_folder::backup_folder(const store_path& root)
    : name_(root.name()), files_(storage::open_store(storage::private_folder(root))) {}

std::optional<fs::path> backup_folder::local_path(const std::string& key) const {
  if (files_->address()->kind != store_kind::folder) return std::nullopt;
  return files_->address()->prefix + key;
}

bool backup_folder::is_marked() const { return files_->find(mark) || files_->find("taken"); }

std::vector<stored_backup> backup_folder::list() const {
  std::vector<stored_backup> all;
  if (!files_->get(mark)) return all;
  for (const auto& each : files_->list("backups/")) {
    const fs::path path = each.key;
    const auto number = number_in(path.parent_path().filename().native());
    if (number && each.key == numbered(*number, 0).folder + "taken")
      all.push_back(numbered(*number, read_time(*files_, each.key)));
  }
  if (const auto at_top = local_path(stored_backup().catalog());
      all.empty() && at_top && fs::exists(*at_top)) {
    all.push_back({.number = 1, .taken = last_change_of(*at_top)});
  }
  std::ranges::sort(all, {}, &stored_backup::number);
  return all;
}

stored_backup backup_folder::choose(std::optional<std::uint64_t> number,
                                    std::optional<std::int64_t> time) const {
  auto all = list();
  if (all.empty()) fail(errc::bad_backup, "{} holds no finished backup.", name_);
  const std::string held =
      fmt::format("The earliest is number {}, of {} UTC. `sixty backup {} --list` lists them.", all[0].number,
                  all[0].time_text(), name_);
  std::erase_if(all, [&](const stored_backup& each) {
    return number.value_or(each.number) != each.number || time.value_or(each.taken) < each.taken;
  });
  if (all.empty() && number) fail(errc::bad_backup, "There is no backup {}. {}", *number, held);
  if (all.empty()) fail(errc::bad_backup, "No backup had been taken by then. {}", held);
  return all.back();
}

std::vector<segment_file> backup_folder::segments_of(const stored_backup& backup) const {
  const work_folder work;
  download(backup.catalog(), work / "catalog.db");
  std::vector<segment_file> files;
  if (const auto fault = attempt([&] {
        sqlite::database stored(work / "catalog.db", sqlite::access::unchanging);
        files = read_segment_files(stored);
      })) {
    fail(errc::bad_backup, "Backup {} is damaged. Mend or delete {}. {}", backup.number,
         files_->name_of(backup.folder.empty() ? backup.catalog() : backup.folder),
         replace_all(fault->message, (work / "catalog.db").string(), files_->name_of(backup.catalog())));
  }
  return files;
}

bool backup_folder::download(const std::string& key, const fs::path& to) const {
  const auto found = files_->find(key);
  if (!found) return false;
  const auto copy = storage::open_store(storage::private_folder({storage::local_files(), to.parent_path()}))
                        ->write(to.filename(), "");
  storage::copy_to(*copy, files_->open(*found));
  copy->publish();
  return true;
}

void backup_folder::upload(const os::readable_ptr& from, const std::string& key) const {
  const auto copy = files_->write(key, "");
  storage::copy_to(*copy, from);
  copy->publish();
}

void backup_folder::number_top_backup() const {
  const stored_backup at_top;
  if (!local_path(at_top.folder)) return;
  if (const auto all = list(); !all.empty() && all[0].folder == at_top.folder) {
    const stored_backup copy = numbered(all[0].number, all[0].taken);
    for (const auto part : {&stored_backup::catalog, &stored_backup::history}) {
      if (const auto found = files_->find((at_top.*part)())) upload(files_->open(*found), (copy.*part)());
    }
    publish(copy);
  }
  clear_database(*local_path(at_top.catalog()));
  clear_database(*local_path(at_top.history()));
}

stored_backup backup_folder::begin_draft(std::int64_t taken) const {
  const auto earlier = list();
  stored_backup draft = numbered(earlier.empty() ? 1 : earlier.back().number + 1,
                                 taken / ticks_per_millisecond * ticks_per_millisecond);
  for (const auto& left : files_->list(draft.folder)) files_->remove(left.key);
  return draft;
}

void backup_folder::publish(const stored_backup& draft) const {
  if (files_->put_if_absent(draft.folder + "taken", draft.time_text() + "\n")) return;
  fail(errc::bad_backup,
       "A copy of this warehouse has written backup {} to {} at the same time, so do not trust that one. "
       "Give each copy its own folder.",
       draft.number, name_);
}

void backup_folder::keep_for(std::uint32_t days) const {
  files_->put("keep-days", fmt::format("{}\n", days));
}

std::uint32_t backup_folder::keep_days() const {
  const auto written = files_->get("keep-days");
  if (!written) return default_keep_days;
  const auto days = number_in(trim(*written));
  if (!days || *days > std::numeric_limits<std::uint32_t>::max()) {
    fail(errc::bad_backup, "{} holds no number of days. Give --keep-days.", files_->name_of("keep-days"));
  }
  return *days;
}

void backup_folder::remove(const stored_backup& unwanted) const {
  // First it stops being a backup, so that a crash cannot leave half of one.
  files_->remove(unwanted.folder + "taken");
  const auto local = local_path(unwanted.folder);
  if (local) os::sync_folder(*local);
  for (const auto& each : files_->list(unwanted.folder)) files_->remove(each.key);
  if (local) fs::remove_all(*local);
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
  std::set<std::string> needed;
  for (const auto& kept : std::span(all).subspan(first_kept)) {
    for (const auto& each : segments_of(kept)) needed.insert(key_of(each));
  }
  for (const auto& expired : std::span(all).first(first_kept)) remove(expired);
  auto unwanted = files_->list("store/");
  std::erase_if(unwanted, [&](const stored_object& each) { return needed.contains(each.key); });
  storage::for_each_at_once(unwanted.size(), [&](std::size_t each) { files_->remove(unwanted[each].key); });
}

}  // namespace sixty
