#include "runtime/client/load_job.hpp"

#include "actors/common/actor_host.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

constexpr std::chrono::milliseconds watch_interval(100);
constexpr std::chrono::seconds door_deadline(15);
/// When a node dies, control's account of it is worth a short wait.
constexpr std::chrono::milliseconds explanation_patience(300);

/// Does all of a load's socket work on the caller's thread. To the loader it is the address book.
class load_job : public address_book {
 public:
  load_job(connection& session, load_request request, std::function<bool(const load_meter&)> watch)
      : session_(session), request_(std::move(request)), watch_(std::move(watch)) {}

  load_outcome run(const std::string& table) {
    std::vector<std::string> names;
    names.reserve(request_.files.size());
    for (const auto& each : request_.files) names.push_back(shown_name(each));
    session_.send(begin_load{table, fmt::format("load {} into {}", join(names, " ").substr(0, 1000), table)});
    for (auto next_watch = clock::now(); !take_replies();) {
      if (const auto fault = attempt([&] { pump_doors(); }); fault && !door_fault_) {
        door_fault_ = {*fault, clock::now()};
      }
      if (door_fault_ && clock::now() - door_fault_->second > explanation_patience) {
        finish({}, door_fault_->first);
      }
      if (clock::now() >= next_watch) {
        next_watch = clock::now() + watch_interval;
        look_up();
      }
      wait();
    }
    return {request_.grant.table, request_.meter->rows, request_.meter->read->bytes};
  }

  void deliver(envelope mail) override {
    post([this, mail = std::move(mail)] {
      to_door(mail.to.number, std::any_cast<const dms_interface::message&>(mail.body));
    });
  }

 private:
  void post(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    tasks_.push_back(std::move(task));
    waker_.wake();
  }

  void wait() {
    std::vector<socket*> sockets;
    std::ranges::copy(session_.control().sockets(), std::back_inserter(sockets));
    for (auto& each : doors_) {
      if (!door_fault_) std::ranges::copy(each.sockets(), std::back_inserter(sockets));
    }
    wait_for_any(sockets, &waker_, watch_interval);
  }

  /// True once the load has been committed.
  bool take_replies() {
    std::optional<protocol::reply> reply;
    while (true) {
      if (const auto lost = attempt([&] { reply = session_.poll(); })) {
        fail(lost->number, "{}\n  {}", lost->message,
             may_commit_ ? "The table has all of the rows or none. Count them before you load again."
                         : "Nothing was loaded.");
      }
      if (!reply) return false;
      if (const auto* started = std::get_if<job_started>(&*reply)) job_ = started->job;
      if (auto* grant = std::get_if<load_grant>(&*reply)) {
        request_.grant = std::move(*grant);
        granted_ = clock::now();
      }
      if (const auto* done = std::get_if<job_done>(&*reply)) {
        if (done->error) throw failure(*done->error);
        return true;
      }
    }
  }

  void pump_doors() {
    if (door_fault_) return;
    for (auto node = static_cast<node_id>(doors_.size() + 1); node <= request_.grant.doors.size(); ++node) {
      doors_.push_back(session_.open(request_.grant.doors[node - 1], node));
      doors_.back().send(
          std::array{protocol::pack<protocol::door_request>(protocol::knock{request_.grant.ticket, node})});
    }
    for (auto& each : doors_) {
      while (auto frame = each.receive()) {
        std::visit([&](const auto& reply) { on(reply); }, protocol::unpack<protocol::door_reply>(*frame));
      }
    }
    if (doors_open_ < doors_.size() && clock::now() - granted_ > door_deadline) {
      fail(errc::not_connected,
           "A compute node does not answer on its port for loads. Check that this machine can reach it.");
    }
    std::unique_lock lock(mutex_);
    const auto tasks = std::exchange(tasks_, {});
    lock.unlock();
    for (const auto& task : tasks) task();
  }

  void on(protocol::door_open /*opened*/) {
    if (++doors_open_ < doors_.size()) return;
    request_.on_end = [this](const load_totals& totals, const std::optional<error>& fault) {
      post([=, this] { finish(totals, fault); });
    };
    host_.spawn<loader_actor>(job_, "client", request_);
  }

  static void on(const refusal& refused) { throw failure(refused.error); }

  template <class ForLoader>
  void on(const ForLoader& message) {
    host_.deliver(envelope_for<loader_interface>(job_, message));
  }

  void to_door(node_id node, const dms_interface::message& message) {
    channel& door = doors_.at(node - 1);
    if (const auto* offer = std::get_if<offer_chunk>(&message)) {
      door.send(std::array{protocol::pack<protocol::door_request>(
          protocol::offer{request_.grant.ticket, node, offer->bytes})});
      return;
    }
    const auto& [flow, header, text] = std::get<text_chunk>(message);
    door.send(std::array{
        protocol::pack<protocol::door_request>(protocol::chunk{request_.grant.ticket, node, header}),
        shared_bytes{{text.view.data(), text.view.size() + byte_buffer::slack}, text.owner}});
  }

  /// Reports progress, and cancels the load if the watcher says so.
  void look_up() {
    for (auto& loader : host_.metrics()) session_.send(load_progress{std::move(loader)});
    if (!watch_(*request_.meter) && !std::exchange(cancelled_, true)) session_.send(protocol::cancel());
  }

  void finish(const load_totals& totals, const std::optional<error>& fault) {
    if (std::exchange(finished_, true)) return;
    // Ctrl+C also ends whatever feeds a pipe, which looks like the end of the file.
    look_up();
    if (cancelled_) return;
    may_commit_ = !fault;
    session_.send(finish_load{totals, fault});
  }

  connection& session_;
  load_request request_;
  std::function<bool(const load_meter&)> watch_;
  job_id job_ = 0;
  clock::time_point granted_;
  std::deque<channel> doors_;
  std::size_t doors_open_ = 0;
  std::optional<std::pair<error, clock::time_point>> door_fault_;
  bool cancelled_ = false;
  bool finished_ = false;
  bool may_commit_ = false;
  waker waker_;
  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  // Last, so that the loader has ended before anything that it uses is destroyed.
  actor_host host_{*this, [this](const error& bug) { post([this, bug] { finish({}, bug); }); }};
};

}  // namespace

load_outcome run_load(connection& session, const std::string& table, std::vector<std::string> files,
                      load_options options, const std::function<bool(const load_meter&)>& watch) {
  return load_job(session, {std::move(files), std::move(options), {}, std::make_shared<load_meter>()}, watch)
      .run(table);
}

}  // namespace sixty
