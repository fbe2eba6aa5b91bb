#include "runtime/topology/leadership.hpp"

#include <sys/stat.h>

#include <fstream>

#include "actors/catalog/catalog_copy.hpp"
#include "actors/lib/os/log.hpp"
#include "actors/lib/os/machine_name.hpp"
#include "actors/lib/values/calendar.hpp"

namespace sixty {
namespace {

using namespace std::chrono_literals;

constexpr auto lease = 4s;
/// Longer than the lease, by more than clocks drift.
constexpr auto silence = 5s;
constexpr auto beat_pause = 1s;
constexpr auto watch_pause = 250ms;
/// A standby says that it is there only so that people can see that.
constexpr auto standby_pause = 2s;
constexpr const char* standby_key = "standby";
/// Clients wait that long for a store that is slow, and then lose their connections.
constexpr int most_lapses = 15s / watch_pause;

std::chrono::nanoseconds uptime() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + std::chrono::nanoseconds(now.tv_nsec);
}

std::string seat_in(const data_folder& folder) {
  std::string boot;
  std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
  struct stat lock{};
  ::stat((folder.root() / "run/control.lock").c_str(), &lock);
  return fmt::format("{} {} {}", boot, lock.st_dev, lock.st_ino);
}

void note(os::log_level level, const std::string& text) { os::log(level, "control", 0, text); }

}  // namespace

leadership::leadership(const process_layout& layout)
    : layout_(layout),
      log_(layout.store, layout.incarnation, values::ticks_now),
      note_{.incarnation = layout.incarnation,
            .seat = seat_in(layout.folder),
            .bus_endpoint = layout.bus_endpoint_of(control_node)} {
  check_conditional_puts(*layout.store);
  take_over();
  renewing_.emplace(beat_pause, [this] { renew(); });
  watching_.emplace(watch_pause, [this] { watch(); });
  looking_.emplace(standby_pause, [this] { look_for_standby(); });
}

leadership::~leadership() {
  looking_.reset();
  watching_.reset();
  renewing_.reset();
  note_.has_left = true;
  if (log_.is_writer()) attempt([&] { note_.write(*layout_.store); });
}

std::optional<leader_note> leadership::stand_by(storage::log_state& copy) {
  auto seen = leader_note::read(*layout_.store);
  std::optional<os::file> standing_by;
  std::optional<os::repeating_task> announcing;
  log_.follow(copy);
  // A late note of an earlier leader says nothing of the present one.
  const auto is_gone = [&] {
    return seen->incarnation == log_.last_writer() && (seen->has_left || seen->seat == note_.seat);
  };
  for (auto since = uptime(); seen && !is_gone();) {
    layout_.options.pause(watch_pause * 2);
    const auto asked = uptime();
    auto now = seen;
    if (const auto fault = attempt([&] {
          log_.follow(copy);
          now = leader_note::read(*layout_.store);
        })) {
      if (fault->number != errc::store_failed || layout_.options.is_embedded) throw failure(*fault);
      note(os::log_level::warning, fault->message);
    } else if (now == seen && asked - since >= silence) {
      break;
    }
    if (now == seen) continue;
    seen = now;
    since = uptime();
    if (standing_by || !seen || seen->has_left) continue;
    if (layout_.options.is_embedded) {
      fail(errc::not_connected, "The warehouse in {} is running elsewhere. Reach it with --server.",
           layout_.store->name_of(""));
    }
    if (auto lock = layout_.folder.try_lock("standby")) standing_by.emplace(std::move(*lock));
    announcing.emplace(standby_pause, [this] {
      attempt([&] {
        layout_.store->put(standby_key, fmt::format("{} {}", values::ticks_now(), os::machine_name()));
      });
    });
    note(os::log_level::info, "Standing by, since another control node leads.");
  }
  return seen;
}

void leadership::take_over() {
  catalog_copy copy(layout_.folder.catalog());
  std::optional<leader_note> last = stand_by(copy);
  while (!log_.take_over(copy)) {
    // A rival that has won needs a moment to say so.
    layout_.options.pause(beat_pause);
    last = stand_by(copy);
  }
  // One that spoke just before the takeover has a lease still. Any later try to renew it finds the fence.
  const bool may_hold_lease = leader_note::read(*layout_.store) != last;
  note_.term = log_.position().number;
  note_.write(*layout_.store);
  for (auto waited = 0s; may_hold_lease && waited < silence; waited += beat_pause) {
    layout_.options.pause(beat_pause);
    ++note_.beat;
    note_.write(*layout_.store);
  }
}

void leadership::renew() {
  const auto began = uptime();
  bool leads = log_.is_writer();
  ++note_.beat;
  const auto fault = attempt([&] {
    if (leads) note_.write(*layout_.store);
    leads = leads && log_.confirm_writer();
  });
  if (fault) return note(os::log_level::warning, fault->message);
  if (!leads) return log_.give_up();
  const std::scoped_lock lock(mutex_);
  lease_end_ = began + lease;
  if (uptime() >= lease_end_) return;
  for (const auto& answer : std::exchange(held_, {})) answer();
}

void leadership::watch() {
  const std::scoped_lock lock(mutex_);
  lapses_ = uptime() < lease_end_ ? 0 : lapses_ + 1;
  if ((log_.is_writer() && lapses_ < most_lapses) || std::exchange(has_stepped_down_, true)) return;
  log_.give_up();
  layout_.options.on_replaced();
}

void leadership::look_for_standby() {
  std::string note;
  if (attempt([&] { note = layout_.store->get(standby_key).value_or(""); })) return;
  const std::scoped_lock lock(mutex_);
  if (standby_note_ && note != standby_note_) standby_heard_ = uptime();
  standby_note_ = note;
}

std::string leadership::standby() {
  const std::scoped_lock lock(mutex_);
  return standby_heard_ && uptime() - *standby_heard_ < 3 * standby_pause
             ? standby_note_->substr(standby_note_->find(' ') + 1)
             : "";
}

void leadership::when_confirmed(std::function<void()> answer) {
  const std::scoped_lock lock(mutex_);
  if (!log_.is_writer() || has_ended_answers_) return;
  held_.empty() && uptime() < lease_end_ ? answer() : held_.push_back(std::move(answer));
}

void leadership::end_answers() {
  const std::scoped_lock lock(mutex_);
  has_ended_answers_ = true;
  held_.clear();
}

}  // namespace sixty
