#include "actors/history/history.hpp"

#include <chrono>
#include <memory>
#include <utility>

#include "actors/lib/os/log.hpp"
#include "messages/protocol/session.hpp"

namespace sixty {
namespace {

void warn_if_unsaved(const std::optional<error>& fault) {
  if (fault) os::log(os::log_level::warning, "control", 0, "History could not be saved: " + fault->message);
}

/// A session does not learn the id of a request that control has numbered.
void note_request(session_ptr& session, std::uint64_t request) {
  if (request <= session->last_request) return;
  auto changed = std::make_shared<session_record>(*session);
  changed->last_request = request;
  session = std::move(changed);
}

}  // namespace

history_actor::history_actor(actor_context context, fs::path file, os::thread_pool& pool)
    : actor_of(std::move(context)), store_(std::move(file)), disk_(pool, 1, os::pace::prompt) {}

history_actor::~history_actor() {
  disk_.wait_until_idle();
  warn_if_unsaved(attempt([this] { unsaved_.save_to(store_); }));
}

void history_actor::on(activity_news&& news) {
  if (news.session) put(std::move(news.session));
  for (auto& each : news.requests) put(std::move(each));
  save_soon();
}

void history_actor::on(const new_snapshot& news) {
  unsaved_.note_commit(news.latest, news.changed_tables);
  save_soon();
}

void history_actor::put(session_ptr session) {
  if (!session->is_open()) closed_sessions_.push_back(session->id);
  session_ptr& known = sessions_[session->id];
  const std::uint64_t last_request = known ? known->last_request : 0;
  known = std::move(session);
  note_request(known, last_request);
  for (; closed_sessions_.size() > requests_kept; closed_sessions_.pop_front()) {
    sessions_.erase(closed_sessions_.front());
  }
}

void history_actor::put(request_ptr request) {
  if (request->ended == 0) {
    running_[request->id] = std::move(request);
    return;
  }
  running_.erase(request->id);
  if (const auto owner = sessions_.find(request->session); owner != sessions_.end()) {
    note_request(owner->second, request->id);
  }
  if (ended_) ended_->add(request);
  unsaved_.add(std::move(request));
}

void history_actor::on(const ask_activity& asked) {
  std::erase_if(waiting_, [&](const ask_activity& earlier) { return earlier.session == asked.session; });
  if (!lacks_requests_for(asked) && !asked.wanted.samples) return answer(asked);
  waiting_.push_back(asked);
  use_store();
}

void history_actor::answer(const ask_activity& asked, std::vector<skew_sample> samples) {
  activity found{.nodes = nodes_, .parts = asked.wanted, .samples = std::move(samples)};
  for (const auto& [id, each] : running_) found.running.push_back(each);
  if (asked.wanted.sessions) {
    for (const auto& [id, each] : sessions_) found.sessions.push_back(each);
  }
  if (asked.wanted.ended_requests) found.ended = ended_.value().all();
  send<session_interface>(asked.session, activity_report{asked.ticket, std::move(found)});
}

void history_actor::refuse(const ask_activity& asked, const error& fault) {
  send<session_interface>(asked.session, activity_report{.ticket = asked.ticket, .fault = fault});
}

void history_actor::save_soon() {
  if (unsaved_.empty() || std::exchange(is_save_planned_, true)) return;
  after(std::chrono::seconds(1), [this] {
    is_save_due_ = true;
    use_store();
  });
}

void history_actor::use_store() {
  if (is_store_busy_) return;
  if (std::exchange(is_save_due_, false)) {
    return with_store(take_unsaved(), [this](const std::optional<error>& fault) {
      warn_if_unsaved(fault);
      is_save_planned_ = false;
      save_soon();
    });
  }
  while (!waiting_.empty()) {
    const ask_activity asked = waiting_.front();
    waiting_.pop_front();
    if (lacks_requests_for(asked)) return read_requests(asked);
    if (asked.wanted.samples) return read_samples(asked);
    answer(asked);
  }
}

void history_actor::with_store(std::function<void()> work,
                               std::function<void(const std::optional<error>&)> then) {
  is_store_busy_ = true;
  offload(disk_, std::move(work), [this, then = std::move(then)](const std::optional<error>& fault) {
    is_store_busy_ = false;
    then(fault);
    use_store();
  });
}

void history_actor::read_requests(const ask_activity& asked) {
  const auto stored = std::make_shared<recent_requests>();
  const auto read = [&store = store_, stored] {
    for (auto& each : store.read_requests()) stored->add(std::move(each));
  };
  with_store(read, [this, asked, stored](const std::optional<error>& fault) {
    if (fault) return refuse(asked, *fault);
    for (auto& each : unsaved_.requests()) stored->add(std::move(each));
    ended_ = std::move(*stored);
    waiting_.push_front(asked);
  });
}

void history_actor::read_samples(const ask_activity& asked) {
  const auto samples = std::make_shared<std::vector<skew_sample>>();
  const auto read = [&store = store_, save = take_unsaved(), samples] {
    save();
    *samples = store.read_samples();
  };
  with_store(read, [this, asked, samples](const std::optional<error>& fault) {
    if (fault) return refuse(asked, *fault);
    answer(asked, std::move(*samples));
  });
}

std::function<void()> history_actor::take_unsaved() {
  return [&store = store_, taken = std::exchange(unsaved_, {})] { taken.save_to(store); };
}

}  // namespace sixty
