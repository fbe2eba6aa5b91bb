#include "actors/session/activity_recorder.hpp"

#include "actors/lib/sql/parser/hide_secrets.hpp"
#include "actors/lib/values/calendar.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty {
namespace {

constexpr std::size_t longest_kept_command = 32'000;

std::string full_name_of(object_id id, const snapshot& view) {
  const auto [database, schema] = holders_of(view, id);
  if (schema == nullptr) return std::to_string(id);
  const table_ptr* table = schema->tables.with_id(id);
  return fmt::format("{}.{}.{}", database->name, schema->name,
                     table != nullptr ? (*table)->definition.name : schema->views.with_id(id)->name);
}

const char* name_of(lock_mode mode) {
  switch (mode) {
    case lock_mode::shared: return "Shared";
    case lock_mode::append: return "SharedUpdate";
    case lock_mode::update: return "ExclusiveUpdate";
    default: return "Exclusive";
  }
}

}  // namespace

activity_recorder::activity_recorder(actor& sender, session_record session)
    : sender_(sender), session_(std::move(session)) {
  session_.opened = values::ticks_now();
}

void activity_recorder::add_to_news(request_record request) {
  if (!is_recorded()) return;
  if (request.id != 0) {
    unsent_.push_back(std::make_shared<const request_record>(std::move(request)));
  } else if (request.ended != 0) {
    sender_.send<control_interface>(0, number_request{std::move(request)});
  }
}

void activity_recorder::send_news() {
  if (!is_recorded()) return;
  if (std::exchange(has_request_changed_, false) && request_) add_to_news(*request_);
  activity_news news{.requests = std::exchange(unsent_, {})};
  if (std::exchange(has_session_changed_, false))
    news.session = std::make_shared<const session_record>(session_);
  if (news.session || !news.requests.empty()) sender_.send<history_interface>(0, std::move(news));
}

void activity_recorder::begin_job(job_id job) {
  job_ = job;
  spare_id_ = job;
  session_.status = "ACTIVE";
}

void activity_recorder::end_job(const std::optional<error>& fault) {
  end_calls_deeper_than(0, fault);
  session_.status = "IDLE";
  publish_session();
}

void activity_recorder::end_session(bool was_killed) {
  session_.status = was_killed ? "TERMINATED" : "CLOSED";
  session_.waits.clear();
  session_.transaction_depth = 0;
  publish_session();
}

void activity_recorder::note_state(const snapshot& view, const std::string& database,
                                   std::uint32_t transaction_depth, const cluster_shape& shape) {
  const database_entry* current = find_named(view.databases, database);
  session_.database_id = current != nullptr ? current->id : 0;
  session_.transaction_depth = transaction_depth;
  session_.temporary_bytes.clear();
  for (const auto& [key, each] : view.databases) {
    for (const auto& object :
         each.id == temporary_database_id ? objects_of(each) : std::vector<schema_object>()) {
      if (object.table == nullptr) continue;
      for (const auto& stored : object.table->segments) {
        session_.temporary_bytes[shape.node_of(stored->file.distribution)] += stored->own_bytes();
      }
    }
  }
}

void activity_recorder::begin_request(std::string_view command, const std::string& database,
                                      const std::string& login) {
  const std::uint64_t id = std::exchange(spare_id_, 0);
  if (id != 0) session_.last_request = id;
  ++session_.request_count;
  request_ = {.id = id,
              .session = session_.id,
              .spid = session_.number,
              .job = job_,
              .login = login,
              .database_id = session_.database_id,
              .database = database,
              .command = tsql::without_secrets(command, longest_kept_command),
              .submitted = values::ticks_now()};
  request_->started = request_->submitted;
  has_whole_command_ = request_->command == trim(command);
  publish_session();
  publish();
}

void activity_recorder::finish(request_record ended, const std::optional<error>& fault) {
  ended.ended = values::ticks_now();
  ended.status = !fault ? "Completed" : fault->number == errc::cancelled ? "Cancelled" : "Failed";
  if (ended.compiled == 0) ended.compiled = ended.submitted;
  if (fault) {
    ended.error_number = static_cast<std::int32_t>(fault->number);
    // A message can quote any part of its statement.
    ended.error_message = tsql::has_hidden_text(ended.command) || tsql::may_hold_secret(fault->message)
                              ? "The message is not kept, since it may quote a secret."
                              : text_prefix(fault->message, longest_command);
  }
  add_to_news(std::move(ended));
}

void activity_recorder::end_request(std::optional<std::uint64_t> rows, const std::optional<error>& fault) {
  if (!request_) return;
  request_->rows = rows;
  finish(*std::exchange(request_, std::nullopt), fault);
}

void activity_recorder::extend_request(std::size_t depth) {
  if (!request_) return;
  if (std::exchange(has_request_changed_, false)) add_to_news(*request_);
  callers_.emplace_back(depth, *std::exchange(request_, std::nullopt));
}

void activity_recorder::end_calls_deeper_than(std::size_t depth, const std::optional<error>& fault) {
  for (; has_call_deeper_than(depth); callers_.pop_back()) {
    finish(std::move(callers_.back().second), fault);
  }
}

void activity_recorder::hide_callers_texts() {
  for (auto& [depth, caller] : callers_) {
    caller.command = tsql::without_texts(caller.command);
    add_to_news(caller);
  }
}

void activity_recorder::wait_for_locks(const lock_set& locks, const snapshot& view) {
  for (const auto& [table, mode] : locks) {
    wait_record wanted{name_of(mode), full_name_of(table, view), values::ticks_now()};
    const auto is_same = [&](const wait_record& held) {
      return held.type == wanted.type && held.object_name == wanted.object_name;
    };
    if (std::ranges::none_of(session_.waits, is_same)) session_.waits.push_back(std::move(wanted));
  }
  request().status = "Suspended";
  request().started = 0;
  publish_session();
  publish();
}

void activity_recorder::wait_for_turn(const resource_grant& grant) {
  request().compiled = values::ticks_now();
  if (request().resource_class.empty()) return;
  request().status = "Suspended";
  request().started = 0;
  session_.waits.push_back(
      {"UserConcurrencyResourceType", "", request().compiled, 0, grant.group, grant.slots});
  publish_session();
  publish();
}

void activity_recorder::stop_waiting() {
  const std::int64_t now = values::ticks_now();
  for (auto& each : session_.waits) each.acquired = each.acquired != 0 ? each.acquired : now;
  request().status = "Running";
  if (request().started == 0) request().started = now;
  publish_session();
}

void activity_recorder::release(bool keeps_locks) {
  std::erase_if(session_.waits, [&](const wait_record& each) {
    return !keeps_locks || each.acquired == 0 || each.object_name.empty();
  });
  publish_session();
}

void activity_recorder::start_step(std::size_t index, const std::vector<node_id>& nodes) {
  step_ = index;
  step().started = values::ticks_now();
  for (const node_id node : nodes) step().share_of(node).has_run = true;
  publish();
}

void activity_recorder::note_sent(const flow_closed& closed, const cluster_shape& shape) {
  for (const auto& [to, rows, bytes] : closed.sent) {
    step_share& receiver = step().share_of(shape.node_of(to));
    receiver.rows_received += rows;
    receiver.bytes_received += bytes;
    step_share& sender = step().share_of(closed.node);
    sender.rows += rows;
    sender.bytes += bytes;
  }
  end_share(closed.node);
}

void activity_recorder::note_returned(node_id node, const batch& rows) {
  step_share& share = step().share_of(node);
  share.rows += rows.rows;
  share.bytes += rows.size();
}

void activity_recorder::end_share(node_id node) { step().share_of(node).ended = values::ticks_now(); }

void activity_recorder::end_step() {
  step().ended = values::ticks_now();
  // With TOP, a node may not have finished.
  for (auto& share : step().shares) {
    share.ended = share.has_run && share.ended == 0 ? step().ended : share.ended;
  }
}

}  // namespace sixty
