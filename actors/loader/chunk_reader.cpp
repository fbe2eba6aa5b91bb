#include "actors/loader/chunk_reader.hpp"

#include "actors/common/record_scanner.hpp"
#include "actors/loader/decoders.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// Fixed, so that a file is read alike whatever the chunk size.
constexpr std::size_t sample_size = 128 * kibibyte;

}  // namespace

std::string shown_name(const std::string& path) { return path == "-" ? "standard input" : printable(path); }

chunk_reader::chunk_reader(std::vector<std::string> files, load_options options,
                           std::vector<column_definition> columns, std::size_t chunk_size,
                           std::shared_ptr<read_progress> progress)
    : files_(std::move(files)),
      options_(std::move(options)),
      columns_(std::move(columns)),
      chunk_size_(chunk_size),
      progress_(std::move(progress)) {}

std::optional<file_chunk> chunk_reader::next() {
  for (; file_ < files_.size(); ++file_) {
    std::optional<file_chunk> chunk;
    if (const auto fault = attempt([&] { chunk = next_of_file(); })) {
      fail(fault->number, "{}: {}", shown_name(files_[file_]), fault->message);
    }
    if (chunk) return chunk;
    source_.reset();
  }
  return std::nullopt;
}

void chunk_reader::open() {
  source_ = as_utf8(decompressed(open_file_source(files_[file_], *progress_)), options_.encoding);
  at_end_ = false;
  line_ = 1;
  fill(sample_size);
  const char line_end = line_end_of(pending_.view());
  skip_lines(options_.skip.value_or(0), line_end);
  // A sample needs a few whole records, however long they are.
  for (std::size_t size = sample_size; fill(size), !at_end_ && size < max_row_size; size *= 2) {
    if (count_byte(pending_.view(), line_end) >= 2) break;
  }
  const file_format found = recognize_format(pending_.view(), at_end_, line_end, options_, columns_);
  format_ = found.text;
  take(found.preamble, line_end);
}

void chunk_reader::skip_lines(std::uint64_t count, char line_end) {
  while (line_ <= count && pending_.size() > 0) {
    std::size_t end = 0;
    for (std::uint64_t line = line_; line <= count && end < pending_.size(); ++line) {
      end = std::min(pending_.view().find(line_end, end), pending_.size() - 1) + 1;
    }
    take(end, line_end);
    fill(sample_size);
  }
}

void chunk_reader::fill(std::size_t size) {
  pending_.reserve(size);
  while (!at_end_ && pending_.size() < size) {
    const std::size_t got = source_->read(pending_.data() + pending_.size(), size - pending_.size());
    pending_.resize(pending_.size() + got);
    at_end_ = got == 0;
  }
}

shared_bytes chunk_reader::take(std::size_t size, char line_end) {
  // Whichever part is smaller is copied.
  byte_buffer taken;
  if (size < pending_.size() / 2) {
    taken.append(pending_.view().substr(0, size));
    std::memmove(pending_.data(), pending_.data() + size, pending_.size() - size);
    pending_.resize(pending_.size() - size);
  } else {
    taken.append(pending_.view().substr(size));
    std::swap(taken, pending_);
    taken.resize(size);
  }
  std::memset(taken.data() + size, 0, byte_buffer::slack);  // The slack is sent too.
  line_ += count_byte(taken.view(), line_end);
  return share(std::move(taken));
}

std::optional<file_chunk> chunk_reader::next_of_file() {
  if (!source_) open();
  std::size_t length = 0;
  for (std::size_t size = chunk_size_; length == 0; size = std::min<std::size_t>(2 * size, max_row_size)) {
    fill(size);
    if (pending_.size() == 0) return std::nullopt;
    const std::string_view text = pending_.view().substr(0, size);
    length =
        at_end_ && text.size() == pending_.size() ? text.size() : whole_records_length(text, format_.cut);
    if (length == 0 && size == max_row_size) {
      fail(errc::bad_row,
           "The row at line {} is longer than the limit of {}. Look there for a quote that is never closed.",
           line_, readable_size(max_row_size));
    }
  }
  return file_chunk{file_, line_, format_, take(length, format_.cut.line_end)};
}

}  // namespace sixty
