#include "actors/loader/loader.hpp"

#include "actors/lib/text/likely_cut.hpp"
#include "messages/protocol/dms.hpp"

namespace sixty {

loader_actor::loader_actor(actor_context context, load_request request, os::lane& reading)
    : actor_of(std::move(context)),
      request_(std::move(request)),
      scheduler_(std::make_shared<chunk_scheduler>(request_.files, request_.grant)),
      outlets_(request_.grant.doors.size()),
      totals_{std::vector<std::uint64_t>(outlets_.size())},
      tally_(request_.files.options.rejects, request_.files.options.values.rules),
      rejects_(std::make_shared<text::reject_file>(request_.files.options.rejects, request_.grant.columns)),
      reading_(reading) {}

loader_actor::~loader_actor() { request_.files.progress->cancelled = true; }

void loader_actor::read_ahead() {
  // One chunk is being granted, and one is ready behind it.
  const bool has_enough = offered_bytes_ > request_.grant.chunk_size;
  counters().set_waiting_for_credit(has_enough);
  if (is_reading_ || has_read_all_ || has_enough || !request_.on_end) return;
  is_reading_ = true;
  auto next = std::make_shared<std::optional<scheduled_chunk>>();
  const auto end = tally_.fails_load() ? std::optional(tally_.blamed()) : std::nullopt;
  offload(
      reading_, [scheduler = scheduler_, next, end] { *next = scheduler->next(end); },
      [this, next](const std::optional<error>& fault) {
        is_reading_ = false;
        has_read_all_ = !*next;
        if (fault) fault_ = fault;
        if (*next) offer(std::move(**next));
        read_ahead();
        end_if_settled();
      });
}

void loader_actor::note_given_columns(const text::file_chunk& chunk) {
  const auto in_folders = request_.files.folder_values(chunk.start.file, request_.grant.columns);
  for (std::uint32_t i = 0; i < chunk.format->sources.size(); ++i) {
    const bool is_given = chunk.format->sources[i].field != column_source::absent || in_folders.contains(i);
    if (is_given && std::ranges::count(totals_.given_columns, i) == 0) totals_.given_columns.push_back(i);
  }
}

void loader_actor::offer(scheduled_chunk next) {
  std::size_t chosen = next_outlet_;
  for (std::size_t i = 0; i < outlets_.size(); ++i) {
    if (outlets_[i].unfinished_bytes < outlets_[chosen].unfinished_bytes) chosen = i;
  }
  next_outlet_ = (chosen + 1) % outlets_.size();
  outlet& to = outlets_[chosen];
  if (std::exchange(last_format_, next.chunk.format) != next.chunk.format) note_given_columns(next.chunk);
  const std::uint64_t bytes = next.chunk.text.view.size();
  to.unfinished[totals_.chunks[chosen] + to.offered.size()] = {next.chunk.start, next.to, bytes,
                                                               std::move(next.joints)};
  to.unfinished_bytes += bytes;
  unfinished_.insert(next.chunk.start);
  to.offered.push_back({std::move(next.chunk), hold(bytes)});
  offered_bytes_ += bytes;
  send<dms_interface>(request_.grant.doors[chosen].node, offer_chunk{request_.flow, bytes});
}

std::size_t loader_actor::place_of(node_id dms) const {
  return std::ranges::find(request_.grant.doors, dms, &load_door::node) - request_.grant.doors.begin();
}

void loader_actor::on(chunk_credit credit) {
  auto& waiting = outlets_.at(place_of(credit.dms)).offered;
  text::file_chunk& next = waiting.at(0).chunk;
  offered_bytes_ -= next.text.view.size();
  send<dms_interface>(
      credit.dms, text_chunk{.flow = request_.flow,
                             .header = {totals_.chunks[place_of(credit.dms)]++, next.start.line, *next.format,
                                        request_.files.options.rejects.tolerance(),
                                        request_.first_turn + next.rows_before,
                                        next.form == text::chunk_form::field_blocks},
                             .text = std::move(next.text)});
  waiting.pop_front();
  read_ahead();
}

void loader_actor::on(const rows_rejected& rejected) {
  if (!request_.on_end) return;
  const auto fault = attempt([&] { note_rejects(rejected); });
  if (!fault) return end_if_settled();
  fault_ = fault;
  end();
}

void loader_actor::note_rejects(const rows_rejected& rejected) {
  unfinished_chunk& chunk = outlets_.at(place_of(rejected.dms)).unfinished.at(rejected.sequence);
  chunk.rejects += rejected.rows.size();
  for (auto row = rejected.rows.begin(); row != rejected.rows.end();) {
    const auto next = std::ranges::upper_bound(chunk.joints, row->line, {}, &joint::line);
    const joint own = next == chunk.joints.begin() ? joint{chunk.start.line, chunk.start} : next[-1];
    std::vector<bad_row> of_file;
    for (; row != rejected.rows.end() && (next == chunk.joints.end() || row->line < next->line); ++row) {
      of_file.emplace_back(*row).line = row->line - own.line + own.start.line;
    }
    const text::input_file& input = request_.files.inputs[own.start.file];
    // Its line is not known, nor whether it is the row or the cut that is bad.
    if (input.is_later_piece() && request_.files.options.kind != file_kind::parquet) text::fail_cut_amiss();
    tally_.add(own.start, of_file);
    rejects_->add(text::shown_name(input.name), of_file);
  }
}

void loader_actor::on(const chunk_done& done) {
  outlet& from = outlets_.at(place_of(done.dms));
  const auto [start, to, bytes, joints, rejects] = std::move(from.unfinished.at(done.sequence));
  if (rejects != done.rejects && request_.on_end) {
    fault_ = {errc::stream_broken, "The report of a bad row was lost on the way."};
    return end();
  }
  from.unfinished.erase(done.sequence);
  from.unfinished_bytes -= bytes;
  unfinished_.erase(unfinished_.find(start));
  scheduler_->chunk_done(to);
  *request_.rows = totals_.rows += done.rows;
  totals_.empty_rows += done.empty_rows;
  totals_.null_rows += done.null_rows;
  tally_.chunk_done(start, done.rows);
  if (scheduler_->is_in_order()) {
    tally_.settle(unfinished_.empty() ? text::file_position{start.file, start.line + 1}
                                      : *unfinished_.begin());
  }
  end_if_settled();
}

void loader_actor::end_if_settled() {
  if (!request_.on_end) return;
  const bool is_done = has_read_all_ && unfinished_.empty();
  if (is_done && !fault_) tally_.settle_all();
  // While an earlier bad row could still be found, the blame is not settled.
  const bool has_blame = tally_.fails_load() && (has_read_all_ || scheduler_->is_in_order()) &&
                         (unfinished_.empty() || *unfinished_.begin() > tally_.blamed());
  if (!is_done && !has_blame) return;
  if (has_blame) fault_ = {errc::bad_row, tally_.describe(request_.files.inputs)};
  totals_.rejects = tally_.count();
  if (totals_.rejects > 0 && !fault_) totals_.first_reject = tally_.describe(request_.files.inputs);
  end();
}

void loader_actor::end() {
  auto tell = [on_end = std::exchange(request_.on_end, nullptr), totals = totals_, fault = fault_](
                  const std::optional<error>& unsynced) { on_end(totals, fault ? fault : unsynced); };
  if (tally_.count() == 0) return tell(std::nullopt);
  offload(
      reading_,
      [rejects = rejects_, cancelled = text::cancellation_of(request_.files.progress)] {
        rejects->sync(cancelled);
      },
      std::move(tell));
}

}  // namespace sixty
