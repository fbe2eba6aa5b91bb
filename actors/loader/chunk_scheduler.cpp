#include "actors/loader/chunk_scheduler.hpp"

#include <fcntl.h>

#include "actors/lib/text/record_scanner.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

// Chunks scanned for each that is sent. Running ahead in a pipe costs a write as well as a read.
constexpr std::size_t lead_in_a_file = 32;
constexpr std::size_t lead_in_a_pipe = 8;
constexpr std::uint64_t largest_spill = 64 * gibibyte;

/// A percentage of rejects is checked by the rows of each file.
std::size_t joined_size(const text::load_files& files, const load_grant& grant) {
  return files.inputs.size() > 1 && !files.options.rejects.most_percent ? grant.chunk_size : 0;
}

}  // namespace

chunk_scheduler::chunk_scheduler(const text::load_files& files, load_grant grant)
    : files_(files),
      grant_(std::move(grant)),
      reader_({files, grant_.columns, grant_.chunk_size, grant_.identity_column}, joined_size(files, grant_)),
      backlogs_(grant_.distributions + 1),
      in_flight_(grant_.distributions + 1) {}

std::optional<scheduled_chunk> chunk_scheduler::next(std::optional<text::file_position> end) {
  if (end) {
    has_scanned_all_ = true;
    mixed_.reset();
    for (auto& each : backlogs_) {
      std::erase_if(each.pieces, [&](const piece& later) { return later.start > *end; });
    }
  }
  for (std::size_t i = 0; i < chunks_to_run_ahead_ && can_scan(); ++i) scan();
  auto due = most_due();
  for (; can_scan() && (!due || in_flight_[*due] > 0); due = most_due()) scan();
  if (!mixed_ && !due) return std::nullopt;
  if (mixed_ && (!due || in_flight_[*due] > 0)) {
    ++in_flight_[0];
    return std::exchange(mixed_, std::nullopt);
  }
  backlog& chosen = backlogs_[*due];
  const piece first = std::move(chosen.pieces.front());
  chosen.pieces.pop_front();
  chosen.bytes_given += first.size;
  bytes_put_off_ -= first.size;
  files_.progress->share_put_off = static_cast<double>(bytes_put_off_) / static_cast<double>(bytes_scanned_);
  ++in_flight_[*due];
  return scheduled_chunk{read_again(first), *due};
}

/// The distribution that has the least on its way to it and, among those, is furthest behind.
std::optional<distribution_id> chunk_scheduler::most_due() const {
  const auto rank = [&](distribution_id id) {
    return std::pair(in_flight_[id].load(), static_cast<double>(backlogs_[id].bytes_given) /
                                                static_cast<double>(backlogs_[id].bytes_found));
  };
  std::optional<distribution_id> best;
  for (distribution_id id = 1; id < backlogs_.size(); ++id) {
    if (!backlogs_[id].pieces.empty() && (!best || rank(id) < rank(*best))) best = id;
  }
  return best;
}

void chunk_scheduler::scan() {
  auto read = reader_.next();
  has_scanned_all_ = !read;
  if (!read) return;
  auto& [chunk, joints] = *read;
  std::string_view rest = chunk.text.view;
  bytes_scanned_ += rest.size();
  const bool may_spread = joints.empty() && files_.options.order == read_order::spread &&
                          !grant_.keys.empty() && grant_.distributions > 1;
  // Two pieces fit in a mailbox, so that a distribution has the next while it takes in one.
  const std::size_t longest = std::clamp<std::uint64_t>(
      grant_.mailbox_limit / 2, std::min(16 * kibibyte, grant_.chunk_size), grant_.chunk_size);
  const auto runs = may_spread ? text::find_key_runs(chunk, grant_, longest) : std::vector<text::key_run>();
  // A short file from a pipe, or its end, is not worth a temporary file.
  const bool is_short = !chunk.place && !spill_file_ && rest.size() < grant_.chunk_size / 2;
  chunks_to_run_ahead_ = runs.empty() || is_short ? 0 : chunk.place ? lead_in_a_file : lead_in_a_pipe;
  if (chunks_to_run_ahead_ == 0) {
    mixed_ = {std::move(chunk), 0, std::move(joints)};
    return;
  }
  is_in_order_ = false;
  bytes_put_off_ += rest.size();
  piece next{chunk.start, chunk.format, chunk.place ? *chunk.place : spill(rest)};
  for (const auto& [size, to] : runs) {
    next.size = size;
    backlogs_[to].pieces.push_back(next);
    backlogs_[to].bytes_found += size;
    next.start.line += text::count_lines(rest.substr(0, size), next.format->cut);
    next.place.offset += size;
    rest.remove_prefix(size);
  }
}

text::stored_place chunk_scheduler::spill(std::string_view text) {
  if (!spill_file_) {
    spill_file_ = std::make_shared<os::file>(os::scratch_file());
    spill_limit_ = std::min(fs::space(fs::temp_directory_path()).available / 4, largest_spill);
  }
  const std::uint64_t offset = spill_file_->size();
  spill_file_->write(text);
  spilled_bytes_ += text.size();
  return {spill_file_, offset};
}

text::file_chunk chunk_scheduler::read_again(const piece& wanted) {
  const auto& [stored, offset] = wanted.place;
  byte_buffer text;
  text::about_file(files_.inputs[wanted.start.file].name, [&] {
    const std::size_t got = stored->read_at(offset, text.extend(wanted.size), wanted.size);
    if (got != wanted.size) fail(errc::io_failed, "It was cut short while it was being read.");
  });
  if (stored == spill_file_) {
    spilled_bytes_ -= wanted.size;
    // A file system that cannot free the room keeps it until the load ends.
    ::fallocate(spill_file_->descriptor(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                static_cast<off_t>(offset), static_cast<off_t>(wanted.size));
  }
  std::memset(text.data() + wanted.size, 0, byte_buffer::slack);
  return {wanted.start, wanted.format, share(std::move(text))};
}

}  // namespace sixty
