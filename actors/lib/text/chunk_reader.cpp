#include "actors/lib/text/chunk_reader.hpp"

#include <algorithm>

#include "actors/lib/store/read_ahead.hpp"
#include "actors/lib/text/bulk_source.hpp"
#include "actors/lib/text/declared_format.hpp"
#include "actors/lib/text/decoders.hpp"
#include "actors/lib/text/file_ending.hpp"
#include "actors/lib/text/likely_cut.hpp"
#include "actors/lib/text/parquet_source.hpp"
#include "actors/lib/text/record_scanner.hpp"
#include "actors/lib/text/reject_file.hpp"
#include "actors/lib/text/sample.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

/// Visits the fields that go to the columns whose types are `wanted`.
template <class Visit>
void for_each_field(const sampled_record& record, const text_format& format,
                    const std::vector<column_definition>& columns, bool (sql_type::*wanted)() const,
                    const Visit& visit) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto field = static_cast<std::size_t>(format.sources[i].field);
    if ((columns[i].type.*wanted)() && field < record.fields.size()) visit(record.fields[field]);
  }
}

/// Where the line that starts at `from` ends. Even where rows end in CR LF a line feed alone ends it, unless
/// that is in quotes, since rows would otherwise be skipped with it.
std::optional<std::size_t> end_of_line(std::string_view text, std::size_t from, const dialect& cut) {
  const std::size_t found = text.find(cut.line_end(), from);
  if (found == std::string_view::npos) return std::nullopt;
  std::size_t end = found + cut.line_end().size();
  if (cut.row_end == "\r\n" && !cut.quote.empty() && is_sound(cut) &&
      !text.substr(from, end - from).ends_with(cut.row_end) &&
      text.substr(from, end - from).find(cut.quote) != std::string_view::npos) {
    dialect by_feeds = cut;
    by_feeds.row_end = "\n";
    for_each_record({text.substr(from), false}, by_feeds, [&](const sampled_record& record) {
      if (record.is_sound && record.line == 1) end = from + record.end;
      return false;
    });
  }
  return end;
}

}  // namespace

std::optional<file_chunk> chunk_reader::next() {
  for (; file_ < files_.inputs.size(); ++file_) {
    std::optional<file_chunk> chunk;
    about_file(files_.inputs[file_].name, [&] { chunk = next_of_file(); });
    if (chunk) return chunk;
    source_.reset();
    blocks_.reset();
  }
  return std::nullopt;
}

os::readable_ptr chunk_reader::take_file() {
  constexpr std::size_t most_upcoming = 64;
  os::readable_ptr opened = upcoming_.empty() ? files_.open_ahead(file_) : upcoming_.front();
  if (!upcoming_.empty()) upcoming_.pop_front();
  std::uint64_t bytes = 0;
  for (std::size_t i = 0; i < most_upcoming && file_ + 1 + i < files_.inputs.size() && bytes < files_.window;
       ++i) {
    if (!files_.inputs[file_ + 1 + i].is_remote()) break;
    if (i == upcoming_.size()) upcoming_.push_back(files_.open_ahead(file_ + 1 + i));
    bytes += upcoming_[i]->size();
  }
  return opened;
}

void chunk_reader::open() {
  input_file& input = files_.inputs[file_];
  const os::readable_ptr opened = take_file();
  if (files_.options.has_typed_fields) {
    blocks_ = std::make_unique<bulk_source>(open_file_source(input.name, *files_.progress), files_.options);
  } else if (files_.is_parquet(file_, opened)) {
    blocks_ = std::make_unique<parquet_source>(files_, file_, opened);
  }
  if (blocks_) {
    format_ = std::make_shared<const text_format>(find_format("").text);
    blocks_->check_fits(*format_);
    return;
  }
  open_text(opened);
  if (!input.piece || input.piece->is_whole()) return;
  if (source_->place()) return narrow_to(*input.piece, opened);
  // It has turned out to be compressed, or in another encoding, so its first piece takes all of it.
  pending_.resize(0);
  at_end_ = true;
  if (input.is_later_piece()) return;
  input.piece->end = input.piece->object.size;
  open_text(files_.open_ahead(file_));
}

void chunk_reader::narrow_to(const file_piece& piece, const os::readable_ptr& opened) {
  const std::uint64_t first_row = source_->place()->offset - pending_.size();
  const os::readable_ptr file = files_.inputs[file_].is_remote() ? files_.open(file_) : opened;
  const auto record_from = [&](std::uint64_t offset) {
    return offset <= first_row           ? first_row
           : offset == piece.object.size ? offset
                                         : likely_cut(*file, offset, *format_);
  };
  const std::uint64_t first = record_from(piece.first);
  const std::uint64_t end = record_from(piece.end);
  if (end < first) fail_cut_amiss();
  source_ = open_range_source(storage::read_ahead(file, {{{first, end}}}, files_.window), first, end,
                              !file->is_remote(), *files_.progress);
  pending_.resize(0);
  at_end_ = false;
  ends_at_cut_ = end < piece.object.size;
  if (piece.first > 0) line_ = 1;
}

void chunk_reader::open_text(const os::readable_ptr& opened) {
  source_ = files_.open_text(file_, opened);
  at_end_ = has_begun_ = ends_at_cut_ = false;
  left_out_.reset();
  line_ = 1;
  fill(sample_size);
  if (pending_.size() == 0 && files_.options.refuses_empty_files) {
    fail(errc::bad_file, "It is empty. To pass over empty files, give -se.");
  }
  check_is_text(pending_.view(), files_.options.values.rules);
  auto found = format_of_rejects(pending_.view(), at_end_, columns_);
  const bool has_own_rules = files_.options.values.rules == loader_rules::sixty;
  // The dates that were rejected for want of an order are as they were written.
  if (found && has_own_rules) found->text.values.dates = files_.options.values.dates;
  if (!found) {
    dialect lines = files_.options.cut_by(files_.options.delimiter.value_or(","),
                                          row_end_of(pending_.view(), files_.options));
    skipped_.clear();
    skip_lines(lines);
    lines.row_end = row_end_after_skipped(lines.row_end);
    // A sample needs a few whole records, however long they are.
    for (std::size_t size = sample_size; fill(size), !at_end_ && size < max_row_size; size *= 2) {
      if (count_lines(pending_.view(), lines) >= 2) break;
    }
    found = find_format(lines.row_end);
    if (has_own_rules) find_spelling(*found);
  }
  format_ = std::make_shared<const text_format>(std::move(found->text));
  take(found->preamble, format_->cut);
}

bool chunk_reader::fits(const file_format& format) const {
  if (blocks_) return blocks_->fits(format.text);
  // By most rows, since the first may be a bad one.
  const auto records =
      sample_records({pending_.view().substr(format.preamble), at_end_}, format.text.cut, 21);
  const auto fitting = std::ranges::count_if(
      records, [&](const sampled_record& each) { return each.has_fields(format.text.field_count); });
  return 2 * fitting >= std::ssize(records);
}

bool chunk_reader::ends_rows_with_delimiter(const file_format& format,
                                            const std::map<std::size_t, folder_value>& given) const {
  const auto& [position, only] = *given.begin();
  if (blocks_ || format.preamble > 0 || position + 1 < columns_.size() || !only.spelt) return false;
  const auto records = sample_records(pending(), format.text.cut, 20);
  return std::ranges::all_of(records, [&](const sampled_record& each) {
    return each.fields.size() == format.text.field_count && each.fields.back().empty();
  });
}

file_format chunk_reader::find_format(const std::string& row_end) const {
  const auto given = files_.folder_values(file_, columns_);
  if (given.empty()) return format_for_table(row_end, columns_);
  std::vector<column_definition> others;
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (!given.contains(i)) others.push_back(columns_[i]);
  }
  auto optional = columns_;
  for (const auto& [position, each] : given) optional[position].nullable = true;
  file_format found;
  const auto fault = attempt([&] { found = format_for_table(row_end, optional); });
  // A file with no header has those columns only if it has a field for each.
  if ((fault || !fits(found) || ends_rows_with_delimiter(found, given)) && !others.empty() &&
      !attempt([&] { found = format_for_table(row_end, others); })) {
    for (const auto& [position, each] : given)
      found.text.sources.emplace(found.text.sources.begin() + position);
  } else if (fault) {
    throw failure(*fault);
  }
  for (const auto& [position, each] : given) {
    column_source& source = found.text.sources[position];
    if (source.field != column_source::absent ||
        (columns_[position].id == identity_column_ && !files_.options.keeps_identity))
      continue;
    check_suits(each, columns_[position]);
    // As results spell it, which the file's own rules cannot misread.
    const value read = value_of(each, columns_[position]).value();
    source.fallback =
        read.null ? std::nullopt : std::optional(values::to_text(read, columns_[position].type));
  }
  return found;
}

file_format chunk_reader::format_for_table(const std::string& row_end,
                                           const std::vector<column_definition>& columns) const {
  file_format found = find_format(row_end, columns);
  const auto identity =
      std::ranges::find(columns, identity_column_, &column_definition::id) - columns.begin();
  if (std::cmp_equal(identity, columns.size()) || files_.options.keeps_identity) return found;
  if (!fits(found) && files_.options.columns.empty() && columns.size() > 1) {
    auto others = columns;
    others.erase(others.begin() + identity);
    found = find_format(row_end, others);
    found.text.sources.emplace(found.text.sources.begin() + identity);
  }
  if (!files_.options.columns.empty() && found.text.sources[identity].fallback) {
    fail(errc::bad_argument, "The identity column {} cannot have a DEFAULT. Leave it out of the list.",
         quoted_excerpt(columns[identity].name));
  }
  found.text.sources[identity] = {};
  return found;
}

file_format chunk_reader::find_format(const std::string& row_end,
                                      const std::vector<column_definition>& columns) const {
  const load_options& options = files_.options;
  if (blocks_) return {blocks_->format_for(columns)};
  if (options.values.rules != loader_rules::sixty)
    return {declared_format(pending(), row_end, options, columns)};
  return recognize_format(pending(), skipped_, row_end, options, columns);
}

void chunk_reader::find_spelling(file_format& found) {
  text_format& format = found.text;
  const std::size_t preamble = found.preamble;
  mark_evidence marks;
  order_evidence dates;
  const auto add_numbers = [&](const sampled_record& record) {
    for_each_field(record, format, columns_, &sql_type::is_number,
                   [&](const auto& number) { marks.add(number, record.line); });
  };
  const auto add_dates = [&](const sampled_record& record) {
    for_each_field(record, format, columns_, &sql_type::is_temporal,
                   [&](const auto& date) { dates.add(date); });
    return dates.is_open();
  };
  std::uint64_t last_line = 0;
  for (const auto& record : found.rows) {
    add_numbers(record);
    add_dates(record);
    last_line = record.line;
  }
  if (format.values.decimals == decimal_mark::unknown) {
    if (marks.is_slight(format.cut.delimiter)) {
      look_ahead(format, preamble, [&](const sampled_record& record) {
        if (record.line > last_line) add_numbers(record);
        last_line = std::max(last_line, record.line);
        return marks.is_slight(format.cut.delimiter);
      });
    }
    marks.settle(format);
    marks.check_against(earlier_marks_);
    earlier_marks_.remember(marks);
  }
  if (format.values.dates != date_order::unknown) return;
  // In a file that is sorted by date, the first thirteenth of a month can be far down.
  if (dates.is_open()) look_ahead(format, preamble, add_dates);
  format.values.dates = dates.order();
}

void chunk_reader::look_ahead(const text_format& format, std::size_t preamble,
                              const std::function<bool(const sampled_record&)>& visit) {
  bool goes_on = true;
  const auto search = [&](const text_sample& rows) {
    for_each_record(rows, format.cut, [&](const sampled_record& record) {
      goes_on = visit(record);
      return goes_on;
    });
  };
  if (at_end_ || files_.inputs[file_].is_pipe()) {
    // A pipe can be read only once, so what is searched has to wait in memory.
    constexpr std::size_t most_held = 64 * mebibyte;
    bool ends_file = false;
    for (std::size_t size = mebibyte; size <= most_held && goes_on && !ends_file; size *= 8) {
      const std::string ahead = at_end_ ? "" : peek(source_, size);
      ends_file = ahead.size() < size;
      search({std::string(pending_.view().substr(preamble)) + ahead, ends_file,
              line_ + count_lines(pending_.view().substr(0, preamble), format.cut)});
    }
    return;
  }
  const std::uint64_t bytes_read = files_.progress->bytes;
  load_files again{{files_.inputs[file_]}, files_.options, files_.progress, files_.window};
  // Any order and any mark keep it from looking ahead in turn.
  again.options.values.dates = date_order::ymd;
  again.options.values.decimals = decimal_mark::point;
  chunk_reader ahead(again, columns_, mebibyte, identity_column_);
  while (const auto chunk = goes_on ? ahead.next_of_file() : std::nullopt) {
    search({chunk->text.view, true, chunk->start.line});
  }
  files_.progress->bytes = bytes_read;
}

void chunk_reader::fill_rows(std::size_t size) {
  const load_options& options = files_.options;
  fill(size + ending_size(options));
  const bool may_be_padded = options.values.rules == loader_rules::sixty &&
                             !options.keeps_empty_rows.has_value() && !format_->skips_empty_rows &&
                             format_->field_count > 1;
  while (may_be_padded && !at_end_ && pending_.size() < max_row_size && ends_in_empty_rows(pending_.view())) {
    fill(2 * pending_.size());
  }
  if (at_end_ && !left_out_) {
    const std::size_t length = length_of_rows(pending(), !has_begun_, *format_, options, columns_);
    left_out_ = pending_.size() - length;
    pending_.resize(length);
    if (may_be_padded) padding_ = padding_size(pending_.view());
  }
  if (padding_ == 0 || padding_ < pending_.size()) return;
  // They are sent all the same, to be counted.
  auto skipping = std::make_shared<text_format>(*format_);
  skipping->skips_empty_rows = true;
  format_ = std::move(skipping);
  padding_ = 0;
}

void chunk_reader::skip_lines(const dialect& cut) {
  // dwloader takes its files as one stream, so only the first has a header, unless another repeats it.
  if (file_ > 0 && files_.options.values.rules == loader_rules::dwloader &&
      !pending_.view().starts_with(first_skipped_)) {
    return;
  }
  for (std::uint64_t left = files_.options.skip.value_or(0); left > 0 && pending_.size() > 0;) {
    // All that cannot be the start of a line end.
    const std::size_t searched = at_end_ ? pending_.size() : pending_.size() - cut.row_end.size();
    std::size_t end = 0;
    while (left > 0 && end < searched) {
      const auto found = end_of_line(pending_.view(), end, cut);
      end = found.value_or(searched);
      if (found) --left;
    }
    skipped_ = pending_.view().substr(0, end);
    if (first_skipped_.empty()) first_skipped_ = pending_.view().substr(0, end);
    take(end, cut);
    fill(sample_size);
  }
}

std::string chunk_reader::row_end_after_skipped(const std::string& row_end) const {
  if (row_end != "\r\n" || !skipped_.ends_with('\n') || skipped_.ends_with(row_end)) return row_end;
  const dialect cut = files_.options.cut_by(files_.options.delimiter.value_or(","), "\n");
  if (!is_sound(cut)) return cut.row_end;
  const auto above = sample_records({skipped_}, cut);
  const auto below = sample_records(pending(), cut);
  if (above.empty() || below.empty() || below[0].has_fields(above.back().fields.size())) return cut.row_end;
  fail(errc::bad_file,
       "Its line {}, the last to be skipped, ends in LF alone, and others end in CR LF. If both end rows, "
       "give {}. If the "
       "line feed is part of the header, remove it.",
       line_ - 1,
       files_.options.values.rules == loader_rules::dwloader ? "-r 0x0a" : "ROWTERMINATOR = '0x0A'");
}

void chunk_reader::fill(std::size_t size) {
  if (!at_end_) pending_.reserve(size);
  while (!at_end_ && pending_.size() < size) {
    const std::size_t got = source_->read(pending_.data() + pending_.size(), size - pending_.size());
    pending_.resize(pending_.size() + got);
    at_end_ = got == 0;
  }
}

shared_bytes chunk_reader::take(std::size_t size, const dialect& cut) {
  // Whichever part is smaller is copied, but a small file does not take a whole chunk's room with it.
  byte_buffer taken;
  if (size < std::max(pending_.size() / 2, chunk_size_ / 8)) {
    taken.append(pending_.view().substr(0, size));
    std::memmove(pending_.data(), pending_.data() + size, pending_.size() - size);
    pending_.resize(pending_.size() - size);
  } else {
    taken.append(pending_.view().substr(size));
    std::swap(taken, pending_);
    taken.resize(size);
  }
  std::memset(taken.data() + size, 0, byte_buffer::slack);  // The slack is sent too.
  line_ += count_lines(taken.view(), cut);
  return share(std::move(taken));
}

std::optional<file_chunk> chunk_reader::next_of_blocks() {
  const std::uint64_t first = blocks_->rows_given();
  byte_buffer blocks = blocks_->next(*format_, columns_, chunk_size_);
  if (blocks.size() == 0) return std::nullopt;
  file_chunk chunk{{file_, first + 1},      format_, share(std::move(blocks)), {}, rows_before_,
                   chunk_form::field_blocks};
  rows_before_ += blocks_->rows_given() - first;
  return chunk;
}

std::optional<file_chunk> chunk_reader::next_of_file() {
  if (!source_ && !blocks_) open();
  if (blocks_) return next_of_blocks();
  std::size_t length = 0;
  for (std::size_t size = chunk_size_; length == 0; size = std::min<std::size_t>(2 * size, max_row_size)) {
    fill_rows(size);
    if (pending_.size() == 0) return std::nullopt;
    const std::size_t rows_size = pending_.size() - padding_;
    const std::string_view text = pending_.view().substr(0, std::min(size, rows_size));
    const bool is_last = at_end_ && text.size() == rows_size;
    length = is_last && !ends_at_cut_ ? text.size() : whole_records_length(text, format_->cut);
    // Each piece so proves where the next one starts, given that its own start was right.
    if (is_last && length < text.size()) fail_cut_amiss();
    if (length == 0 && size == max_row_size) {
      if (files_.inputs[file_].is_later_piece()) fail_cut_amiss();
      fail(errc::bad_row,
           "The row at line {} is longer than the limit of {}. Look there for a quote that is never closed.",
           line_, readable_size(max_row_size));
    }
  }
  auto place = source_->place();
  if (place && !place->file) place.reset();
  if (place) place->offset -= pending_.size() + left_out_.value_or(0);
  file_chunk chunk{{file_, line_}, format_, take(length, format_->cut), std::move(place), rows_before_};
  // Lines are rows nearly enough, except where a load is of many small files.
  const bool is_small_file = !std::exchange(has_begun_, true) && pending_.size() == 0 && length < sample_size;
  rows_before_ += is_small_file ? count_records(chunk.text.view, *format_) : line_ - chunk.start.line;
  return chunk;
}

}  // namespace sixty::text
