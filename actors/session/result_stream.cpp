#include "actors/session/result_stream.hpp"

#include <algorithm>

#include "messages/types/unicode.hpp"

namespace sixty {

void result_stream::begin_job(job_id job, bool is_detached) {
  session_.send<client_interface>(client_, job_started{job});
  is_detached_ = is_detached;
  last_done_.is_nested = false;
  if (is_detached) unacknowledged_ = 0;
}

void result_stream::tell(client_interface::message message) {
  if (!is_detached_) session_.send<client_interface>(client_, std::move(message));
}

void result_stream::send(const system_views::small_result& whole) {
  facts_.columns.resize(whole.types.size());
  for (std::size_t i = 0; i < whole.types.size(); ++i) {
    facts_.columns[i].is_ascii =
        std::ranges::all_of(whole.rows, [&](const auto& row) { return is_ascii(row[i].bytes); });
  }
  send_columns(whole.names, whole.types, whole.rows.empty());
  if (!whole.rows.empty()) send_rows(whole.types, batch_of(whole.types, whole.rows));
}

void result_stream::send_columns(const std::vector<std::string>& names, const std::vector<sql_type>& types,
                                 bool is_empty) {
  has_open_result_ = true;
  is_amid_result_ = true;
  result_columns header{{}, types, std::exchange(facts_, {})};
  header.facts.columns.resize(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    header.columns.push_back({names[i], types[i].name()});
    header.facts.columns[i].is_ascii |= is_empty;
  }
  tell(std::move(header));
}

void result_stream::end_result() {
  is_amid_result_ = false;
  facts_ = {};
  watcher_ = nullptr;
}

void result_stream::send_rows(std::vector<sql_type> types, batch rows) {
  if (!is_detached_) ++unacknowledged_;
  if (watcher_) watcher_(rows);
  tell(result_rows{std::move(types), std::move(rows)});
}

void result_stream::send_done(const statement_done& done) {
  if (!std::exchange(has_open_result_, false) && !done.rows && !done.is_answered &&
      done.is_nested == last_done_.is_nested && done.database == last_done_.database &&
      done.is_in_transaction == last_done_.is_in_transaction) {
    return;
  }
  ++unacknowledged_;
  tell(last_done_ = done);
}

void result_stream::end_call() {
  if (!last_done_.is_nested) return;
  send_done({statement_kind::call, std::nullopt, last_done_.database, last_done_.is_in_transaction});
}

}  // namespace sixty
