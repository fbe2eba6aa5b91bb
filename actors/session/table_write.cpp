#include "actors/session/table_write.hpp"

#include "messages/protocol/distribution.hpp"

namespace sixty {
namespace {

constexpr std::uint64_t most_packed_bytes = 32 * mebibyte;

}  // namespace

table_write::table_write(job_link& link, flow_id flow, std::size_t senders,
                         const sql::binder::bound_write& write)
    : link_(link),
      flow_(flow),
      write_(write),
      senders_(senders),
      delta_limit_(write.needs_files || write.table->delta_bytes > most_delta_bytes ? 0 : link.delta_limit) {}

void table_write::on(const rows_marked& marked) {
  if (marked.flow != flow_) return;
  marks_received_ += marked.ids.rows;
  const column_view& ids = marked.ids.columns.at(0);
  auto last = marks_.end();
  const auto mark = [&](row_id id) {
    const auto place = id >> row_id_shift;
    if (last == marks_.end() || std::cmp_not_equal(last->first, place))
      last = marks_.try_emplace(place).first;
    return last->second.add(static_cast<std::uint32_t>(id));
  };
  for (std::size_t row = 0; row < marked.ids.rows; ++row) {
    const bool is_new = ids.is_null(row) || mark(load<row_id>(ids.values.data(), row));
    if (!is_new && write_.is_merge) {
      fail(errc::row_changed_twice,
           "The MERGE would change one row of '{}' twice, because several source rows match it. Group the "
           "source, or narrow the ON.",
           write_.table->definition.name);
    }
    rows_changed_ += is_new ? 1 : 0;
  }
}

statement_outcome table_write::take_outcome() {
  const object_id table = write_.table->definition.id;
  statement_outcome outcome{std::move(write_.changes), write_.marks_rows ? rows_changed_ : rows_};
  change::delete_rows deleted{table};
  for (auto& [place, marks] : marks_) {
    deleted.marks[write_.table->segments.at(place)->file.name] = std::move(marks);
  }
  if (!marks_.empty()) outcome.changes.emplace_back(std::move(deleted));
  if (!segments_.empty()) outcome.changes.emplace_back(change::add_segments{table, std::move(segments_)});
  return outcome;
}

void table_write::on(const flow_closed& closed) {
  if (closed.flow != flow_) return;
  for (const auto& [to, rows, bytes] : closed.sent) {
    rows_sent_[to] += rows;
    rows_ += rows;
    bytes_ += bytes;
  }
  marks_sent_ += closed.marked;
  if (--senders_ > 0) return;
  if (marks_received_ != marks_sent_)
    fail(errc::stream_broken, "Some of the rows to delete were lost on the way.");
  // A segment that is full has been stored already.
  const bool is_packed =
      bytes_ < most_packed_bytes &&
      std::ranges::all_of(rows_sent_, [](const auto& each) { return each.second < segment::max_rows; });
  std::map<node_id, std::uint32_t> senders;
  for (const auto& [to, rows] : rows_sent_) senders[link_.shape.node_of(to)] += is_packed ? 1 : 0;
  for (const auto& [to, rows] : rows_sent_) {
    link_.session.send<distribution_interface>(
        link_.shape.address_of(to),
        seal_flow{flow_, bytes_ < delta_limit_, senders[link_.shape.node_of(to)]});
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
  if (write_.only_partition && std::ranges::any_of(segments_, [&](const segment& each) {
        return each.has_partition(1, *write_.only_partition - 1) ||
               each.has_partition(*write_.only_partition + 1, UINT32_MAX);
      })) {
    fail(errc::cannot_switch, "Cannot switch the rows, because some do not belong in partition {} of '{}'.",
         *write_.only_partition, write_.table->definition.name);
  }
  rows_sent_.erase(from);
}

}  // namespace sixty
