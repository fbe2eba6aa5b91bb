#include "actors/loader/loader.hpp"

#include "actors/dms/interface.hpp"

namespace sixty {
namespace {

/// Chunks that may wait for credit: one being granted, and one ready behind it.
constexpr std::size_t read_ahead_chunks = 2;

}  // namespace

loader_actor::loader_actor(actor_context context, load_request request)
    : actor_of(std::move(context)),
      request_(std::move(request)),
      reader_(std::make_shared<chunk_reader>(request_.files, request_.options, request_.grant.columns,
                                             request_.grant.chunk_size, request_.meter->read)),
      offered_(request_.grant.doors.size()),
      totals_{std::vector<std::uint64_t>(offered_.size())} {}

loader_actor::~loader_actor() { request_.meter->read->cancelled = true; }

void loader_actor::read_ahead() {
  counters().set_waiting_for_credit(offered_count_ >= read_ahead_chunks);
  if (is_reading_ || has_read_all_ || first_fault_ || offered_count_ >= read_ahead_chunks) return;
  is_reading_ = true;
  auto chunk = std::make_shared<std::optional<file_chunk>>();
  offload(
      reading_thread_, [reader = reader_, chunk] { *chunk = reader->next(); },
      [this, chunk](const std::optional<error>& fault) {
        is_reading_ = false;
        has_read_all_ = !*chunk;
        if (fault) note_fault(chunks_read_, *fault);
        if (*chunk && !first_fault_) offer(std::move(**chunk));
        read_ahead();
        end_if_settled();
      });
}

void loader_actor::offer(file_chunk chunk) {
  const std::uint64_t index = chunks_read_++;
  const std::size_t turn = index % offered_.size();
  const std::uint64_t bytes = chunk.text.view.size();
  unfinished_[index] = chunk.file;
  offered_[turn].push_back({std::move(chunk), hold(bytes)});
  ++offered_count_;
  send<dms_interface>(turn + 1, offer_chunk{.bytes = bytes});
}

void loader_actor::on(chunk_credit credit) {
  auto& waiting = offered_.at(credit.dms - 1);
  file_chunk& next = waiting.at(0).chunk;
  send<dms_interface>(credit.dms,
                      text_chunk{.header = {totals_.chunks[credit.dms - 1]++, next.first_line, next.format},
                                 .text = std::move(next.text)});
  waiting.pop_front();
  --offered_count_;
  read_ahead();
}

void loader_actor::on(const chunk_done& done) {
  const std::uint64_t index = done.sequence * offered_.size() + done.dms - 1;
  const std::string& file = request_.files[unfinished_.at(index)];
  unfinished_.erase(index);
  request_.meter->rows = totals_.rows += done.rows;
  if (const auto& bad = done.bad) {
    note_fault(index,
               {errc::bad_row,
                fmt::format("{}.\n  At: {}, line {}{}.\n  {}", bad->problem, shown_name(file), bad->line,
                            bad->field > 0 ? fmt::format(", field {}", bad->field) : "", bad->advice)});
  }
  end_if_settled();
}

void loader_actor::note_fault(std::uint64_t index, error cause) {
  if (!first_fault_ || index < first_fault_->first) first_fault_ = {index, std::move(cause)};
}

void loader_actor::end_if_settled() {
  const std::uint64_t first_unfinished = unfinished_.empty() ? chunks_read_ : unfinished_.begin()->first;
  const bool settled =
      first_fault_ ? first_unfinished >= first_fault_->first : has_read_all_ && unfinished_.empty();
  if (!settled || !request_.on_end) return;
  std::exchange(request_.on_end, nullptr)(totals_,
                                          first_fault_ ? std::optional(first_fault_->second) : std::nullopt);
}

}  // namespace sixty
