#include "actors/control/table_write.hpp"

#include "actors/distribution/interface.hpp"

namespace sixty {

// Deltas are held in memory and sent with every query, so a table that has plenty gets files instead.
table_write::table_write(job_link& link, flow_id flow, std::size_t senders, std::uint64_t held)
    : link_(link),
      flow_(flow),
      senders_(senders),
      delta_limit_(held > 32 * mebibyte ? 0 : link.delta_limit) {}

void table_write::on(const flow_closed& closed) {
  if (closed.flow != flow_) return;
  for (const auto& [to, rows, bytes] : closed.sent) {
    rows_sent_[to] += rows;
    rows_ += rows;
    bytes_ += bytes;
  }
  if (--senders_ > 0) return;
  for (const auto& [to, rows] : rows_sent_) {
    link_.session.send<distribution_interface>(to, seal_flow{flow_, bytes_ < delta_limit_});
  }
}

void table_write::on(segments_sealed&& sealed) {
  if (sealed.flow != flow_) return;
  const distribution_id from = sealed.segments.at(0).file.distribution;
  std::uint64_t stored = 0;
  for (auto& each : sealed.segments) stored += segments_.emplace_back(std::move(each)).rows;
  if (stored != rows_sent_.at(from)) {
    fail(errc::stream_broken, "Distribution {} has {} rows, but {} were sent.", from, stored,
         rows_sent_.at(from));
  }
  rows_sent_.erase(from);
}

}  // namespace sixty
