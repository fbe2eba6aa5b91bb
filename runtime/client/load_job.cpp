#include "runtime/client/load_job.hpp"

#include "actors/lib/text/infer_table.hpp"
#include "messages/base/words.hpp"

namespace sixty {
namespace {

constexpr std::chrono::milliseconds watch_interval(100);

class load_job {
 public:
  load_job(connection& session, text::load_files files, std::function<bool(std::uint64_t)> watch)
      : session_(session), request_{std::move(files)}, watch_(std::move(watch)) {}

  load_outcome run(begin_load wanted) {
    std::vector<std::string> names;
    names.reserve(request_.files.inputs.size());
    for (const auto& each : request_.files.inputs) names.push_back(text::shown_name(each.name));
    wanted.command = fmt::format("load {} into {}", join(names, " ").substr(0, 1000), wanted.table);
    session_.send(wanted);
    for (auto next_watch = clock::now(); !take_replies();) {
      if (feed_) feed_->pump();
      if (clock::now() >= next_watch) {
        next_watch = clock::now() + watch_interval;
        look_up();
      }
      const auto control = session_.control().sockets();
      if (feed_) {
        feed_->wait({control.begin(), control.end()});
      } else {
        wait_for_any(control, nullptr, watch_interval);
      }
    }
    return outcome_;
  }

 private:
  /// True once the load has been committed.
  bool take_replies() {
    std::optional<protocol::reply> reply;
    while (true) {
      if (const auto lost = attempt([&] { reply = session_.poll(); })) {
        fail(lost->number, "{}\n  {}", lost->message,
             may_commit_
                 ? fmt::format("The table has all of the rows or none. `sixty wait {}` says which.", job_)
                 : "Nothing was loaded.");
      }
      if (!reply) return false;
      if (const auto* started = std::get_if<job_started>(&*reply)) job_ = started->job;
      if (auto* said = std::get_if<notice>(&*reply)) outcome_.messages.push_back(std::move(said->text));
      if (auto* grant = std::get_if<load_grant>(&*reply)) start_loader(std::move(*grant));
      if (const auto* done = std::get_if<job_done>(&*reply)) {
        if (done->error) throw failure(*done->error);
        return true;
      }
    }
  }

  void start_loader(load_grant grant) {
    outcome_.table = grant.table;
    request_.grant = std::move(grant);
    request_.on_end = [this](const load_totals& totals, const std::optional<error>& fault) {
      // Ctrl+C also ends whatever feeds a pipe, which looks like the end of the file.
      look_up();
      if (cancelled_) return;
      may_commit_ = !fault;
      outcome_.totals = totals;
      session_.send(finish_load{totals, fault});
    };
    feed_.emplace(session_.context(), session_.route(), job_, request_, pool_);
  }

  /// Reports progress, and cancels the load if the watcher says so.
  void look_up() {
    for (auto& loader : feed_ ? feed_->metrics() : std::vector<actor_metrics>()) {
      session_.send(load_progress{std::move(loader), request_.files.progress->part_of(size_)});
    }
    if (!watch_(*request_.rows) && !std::exchange(cancelled_, true)) session_.send(protocol::cancel());
  }

  connection& session_;
  load_request request_;
  std::optional<std::uint64_t> size_ = request_.files.size();
  std::function<bool(std::uint64_t)> watch_;
  job_id job_ = 0;
  bool cancelled_ = false;
  bool may_commit_ = false;
  load_outcome outcome_;
  /// The client's, which only lends the loader its threads: one to read, and one to store its rejects.
  os::thread_pool pool_{2};
  std::optional<door_feed> feed_;
};

}  // namespace

std::string infer_table(connection& session, text::load_files& files) {
  std::size_t distributions = 0;
  for (const auto& node : session.ask<status_report>(protocol::status()).nodes)
    distributions += node.distributions.size();
  return text::infer_table(files, distributions);
}

load_outcome run_load(connection& session, begin_load wanted, text::load_files files,
                      const std::function<bool(std::uint64_t)>& watch) {
  return load_job(session, std::move(files), watch).run(std::move(wanted));
}

}  // namespace sixty
