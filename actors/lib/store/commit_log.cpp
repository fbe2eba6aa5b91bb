#include "actors/lib/store/commit_log.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "actors/lib/store/transfers.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

constexpr std::int64_t for_ever = std::numeric_limits<std::int64_t>::max();

std::string record_key(std::uint64_t number) { return fmt::format("log/{:012}", number); }
std::string key_of(const checkpoint& point) {
  return fmt::format("checkpoints/{:012}-{}", point.number, point.time);
}

/// What follows the last such mark. 0 for a key that is not the log's, such as a draft's.
std::uint64_t number_after(char mark, const std::string& key) {
  return std::strtoull(key.c_str() + key.rfind(mark) + 1, nullptr, 10);
}

}  // namespace

std::vector<checkpoint> commit_log::checkpoints() const {
  std::vector<checkpoint> all;
  for (const auto& each : store_->list("checkpoints/")) {
    const checkpoint point{number_after('/', each.key),
                           static_cast<std::int64_t>(number_after('-', each.key))};
    if (key_of(point) == each.key) all.push_back(point);
  }
  return all;
}

bool commit_log::is_covered(std::uint64_t number) const {
  const auto all = checkpoints();
  return !all.empty() && all.back().number >= number;
}

void commit_log::move_to(std::uint64_t number, const log_record& record, std::uint64_t checksum) {
  time_ = record.time;
  checksum_ = checksum;
  last_writer_ = record.writer;
  number_ = number;
}

bool commit_log::load(const checkpoint& from, log_state& state) {
  is_loaded_ = false;
  const auto stored = from.number > 0 ? store_->get(key_of(from)) : log_record().stored();
  if (!stored) return false;
  const log_record whole = log_record::read(*stored, store_->name_of(key_of(from)));
  state.replace(whole.payload);
  move_to(from.number, whole, whole.previous);
  loaded_from_ = from.number;
  return is_loaded_ = true;
}

void commit_log::load_latest(log_state& state) {
  for (auto all = checkpoints(); !load(all.empty() ? checkpoint() : all.back(), state);) all = checkpoints();
}

commit_log::ending commit_log::read_on(log_state& state, std::int64_t until) {
  std::deque<std::future<std::optional<std::string>>> ahead;
  // It widens as records are found, so that a reader who is up to date asks for just one.
  for (std::size_t width = 1;; width = std::min(2 * width, width_)) {
    while (width > 1 && ahead.size() < width) {
      ahead.push_back(in_transfer(
          [store = store_, key = record_key(number_ + 1 + ahead.size())] { return store->get(key); }));
    }
    const std::string key = record_key(number_ + 1);
    const auto stored = ahead.empty() ? store_->get(key) : ahead.front().get();
    if (!ahead.empty()) ahead.pop_front();
    if (!stored) return ending::at_last_record;
    const log_record next = log_record::read(*stored, store_->name_of(key));
    if (next.previous != checksum_) return ending::at_stray;
    if (next.time > until) return ending::at_time;
    is_loaded_ = false;
    if (next.kind == record_kind::whole) state.replace(next.payload);
    if (next.kind == record_kind::changes) state.apply(next.payload);
    is_loaded_ = true;
    move_to(number_ + 1, next, log_record::checksum_in(*stored));
  }
}

void commit_log::fail_broken() const {
  fail(errc::bad_data_folder,
       "{} is missing, or does not follow the record before it. Put it back from a copy, or use `sixty "
       "restore --at` with an earlier time.",
       store_->name_of(record_key(number_ + 1)));
}

void commit_log::follow(log_state& state) {
  if (!is_loaded_) load_latest(state);
  while (read_on(state, for_ever) == ending::at_stray) {
    if (!is_covered(number_)) fail_broken();
    const std::uint64_t stuck_at = number_;
    const std::uint64_t checksum = checksum_;
    load_latest(state);
    if (number_ == stuck_at && checksum_ == checksum) fail_broken();
  }
}

void commit_log::read_until(std::int64_t time, log_state& state) {
  auto earlier = checkpoints();
  std::erase_if(earlier, [&](const checkpoint& each) { return each.time > time; });
  if (earlier.empty() || !load(earlier.back(), state)) {
    fail(errc::bad_backup, "{} does not reach back to that time.", store_->name_of(""));
  }
  const ending end = read_on(state, time);
  if (end == ending::at_stray || (end == ending::at_last_record && is_covered(number_ + 1))) fail_broken();
}

bool commit_log::write(record_kind kind, std::string_view payload) {
  // Times never fall, whatever the hosts' clocks say.
  const log_record next{kind, writer_, std::max(now_(), time_.load()), checksum_, payload};
  const std::string stored = next.stored();
  if (!store_->put_if_absent(record_key(number_ + 1), stored)) return false;
  move_to(number_ + 1, next, log_record::checksum_in(stored));
  return true;
}

bool commit_log::take_over(log_state& state) {
  for (follow(state); is_covered(std::max(number_.load(), loaded_from_ + 1)); follow(state))
    is_loaded_ = false;
  // With a record lost from the middle, going on from before it would drop the later ones.
  if (store_->find(record_key(number_ + 2)) && !store_->find(record_key(number_ + 1)) &&
      !is_covered(number_ + 1))
    fail_broken();
  store_->put(fmt::format("fences/{:012}", number_ + 1), "");
  if (!write(record_kind::takeover, "")) return false;
  is_loaded_ = false;
  if (is_covered(number_)) return false;
  is_loaded_ = true;
  return is_writer_ = true;
}

void commit_log::append(record_kind kind, std::string_view payload) {
  bool is_written = false;
  const auto fault = attempt([&] { is_written = is_writer_ && write(kind, payload); });
  if (is_written) return;
  is_writer_ = false;
  fail(errc::commit_in_doubt, "{}",
       fault ? fault->message : "This control node no longer leads the warehouse.");
}

bool commit_log::confirm_writer() const {
  // The first may be one that this is writing, and a record after that was begun after the call.
  const std::uint64_t first = number_ + 1;
  for (const std::uint64_t number : {first, first + 1}) {
    const auto stored = store_->get(record_key(number));
    if (!stored) break;
    if (log_record::read(*stored, store_->name_of(record_key(number))).writer != writer_) return false;
  }
  return is_writer_;
}

std::function<void()> commit_log::make_checkpoint(std::string_view whole) const {
  const auto stored = std::make_shared<std::string>(
      log_record{record_kind::whole, writer_, time_, checksum_, whole}.stored());
  return [store = store_, key = key_of(position()), stored] { store->put(key, *stored); };
}

std::vector<checkpoint> commit_log::trim(std::int64_t since, std::int64_t spacing) {
  const auto all = checkpoints();
  std::vector<checkpoint> kept;
  for (std::size_t i = 0; i < all.size(); ++i) {
    const bool is_last = i + 1 == all.size();
    const bool is_expired = !is_last && all[i + 1].time <= since;
    const bool is_close = !is_last && !kept.empty() && all[i].time / spacing == kept.back().time / spacing &&
                          all[i + 1].time - all[i].time < spacing;
    is_expired || is_close ? store_->remove(key_of(all[i])) : kept.push_back(all[i]);
  }
  if (kept.empty() || kept[0].number <= trimmed_to_) return kept;
  delete_records_up_to(kept[0].number);
  trimmed_to_ = kept[0].number;
  return kept;
}

void commit_log::delete_records_up_to(std::uint64_t last) const {
  std::set<std::uint64_t> fences;
  for (const auto& each : store_->list("fences/")) fences.insert(number_after('/', each.key));
  auto old = store_->list("log/");
  std::erase_if(old, [&](const stored_object& each) {
    const std::uint64_t number = number_after('/', each.key);
    return number == 0 || number > last || fences.contains(number);
  });
  for_each_at_once(old.size(), [&](std::size_t each) { store_->remove(old[each].key); }, width_);
}

}  // namespace sixty::storage
