#include "actors/catalog/logged_catalog.hpp"

#include <algorithm>

#include "actors/lib/os/log.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

storage::keeper_settings settings_for(std::optional<std::chrono::seconds> retention, os::lane& background) {
  const auto ticks = retention ? std::optional(retention->count() * values::ticks_per_second) : std::nullopt;
  return {ticks,
          std::clamp(ticks.value_or(values::ticks_per_day) / 24, values::ticks_per_second,
                     60 * values::ticks_per_minute),
          values::ticks_now, [&background](std::function<void()> work) {
            background.submit([work = std::move(work)] {
              if (const auto fault = attempt(work))
                os::log(os::log_level::warning, "control", 0, fault->message);
            });
          }};
}

}  // namespace

logged_catalog::logged_catalog(sqlite::database& file, std::shared_ptr<storage::object_store> store,
                               storage::commit_log& log, std::optional<std::chrono::seconds> retention)
    : file_(file), keeper_(*this, std::move(store), log, settings_for(retention, background_)) {
  file_.tell_changes_to(
      {[this](std::string_view changes) { keeper_.log_changes(changes); }, [&log] { log.give_up(); }});
}

logged_catalog::~logged_catalog() {
  background_.wait_until_idle();
  file_.tell_changes_to({});
}

void logged_catalog::retire(const std::vector<segment_file>& forgotten) {
  for (const auto& each : forgotten) {
    file_.run("INSERT OR REPLACE INTO retired_segments VALUES (?, ?, ?)",
              {each.name, each.bytes, keeper_.begin_retiring()});
  }
}

void logged_catalog::for_each_retired(const std::function<void(const storage::retired_segment&)>& visit) {
  file_.run("SELECT name, bytes, record FROM retired_segments", {}, [&](sqlite::row row) {
    visit({row.text(), row.integer<std::uint64_t>(), row.integer<std::uint64_t>()});
  });
}

std::vector<std::string> logged_catalog::forget_retired(std::uint64_t record) {
  std::vector<std::string> names;
  file_.transaction([&] {
    file_.run("DELETE FROM retired_segments WHERE record <= ? RETURNING name", {record},
              [&](sqlite::row row) { names.push_back(row.text()); });
  });
  return names;
}

bool logged_catalog::names_pack(const std::string& pack) {
  // Its segments' names go on with a hyphen, which comes just before a full stop.
  return file_.integer(
             "SELECT EXISTS (SELECT 1 FROM segments WHERE name > ?1 AND name < ?2) OR EXISTS (SELECT 1 FROM "
             "retired_segments WHERE name > ?1 AND name < ?2)",
             {pack, pack + "."}) != 0;
}

}  // namespace sixty
