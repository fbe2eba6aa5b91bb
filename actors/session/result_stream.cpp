#include "actors/session/result_stream.hpp"

namespace sixty {

void result_stream::begin_job(job_id job, bool is_detached) {
  session_.send<client_interface>(client_, job_started{job});
  is_detached_ = is_detached;
  if (is_detached) unacknowledged_ = 0;
}

void result_stream::tell(client_interface::message message) {
  if (!is_detached_) session_.send<client_interface>(client_, std::move(message));
}

void result_stream::send(const system_views::small_result& whole) {
  send_columns(whole.names, whole.types);
  if (!whole.rows.empty()) send_rows(whole.types, batch_of(whole.types, whole.rows));
}

void result_stream::send_columns(const std::vector<std::string>& names, const std::vector<sql_type>& types,
                                 std::set<std::size_t> identities) {
  has_open_result_ = true;
  is_amid_result_ = true;
  result_columns header{{}, types, std::move(identities)};
  for (std::size_t i = 0; i < names.size(); ++i) header.columns.push_back({names[i], types[i].name()});
  tell(std::move(header));
}

void result_stream::send_rows(std::vector<sql_type> types, batch rows) {
  if (!is_detached_) ++unacknowledged_;
  tell(result_rows{std::move(types), std::move(rows)});
}

void result_stream::send_done(const statement_done& done) {
  if (!std::exchange(has_open_result_, false) && !done.rows && done.database == last_done_.database &&
      done.is_in_transaction == last_done_.is_in_transaction) {
    return;
  }
  ++unacknowledged_;
  tell(last_done_ = done);
}

}  // namespace sixty
