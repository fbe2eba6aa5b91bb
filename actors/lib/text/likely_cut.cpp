#include "actors/lib/text/likely_cut.hpp"

#include "actors/lib/text/record_scanner.hpp"
#include "messages/base/error.hpp"

namespace sixty::text {
namespace {

/// How many of the records that the text starts with, if it does, no careful writer would have written.
std::size_t count_odd_records(std::string_view text, const text_format& format) {
  std::size_t count = 0;
  for (record_scanner scanner(text, format.cut, false); scanner.next_block();) {
    for (const record_span& record : scanner.records()) {
      bool is_odd = record.fault != quote_fault::none ||
                    (record.field_count != format.field_count &&
                     record.field_count != format.field_count + 1 && !scanner.is_blank(record));
      for (const field_span& field : scanner.fields_of(record)) {
        is_odd |= !field.quoted && scanner.raw_text(field).find(format.cut.quote) != std::string_view::npos;
      }
      count += is_odd ? 1 : 0;
    }
  }
  return count;
}

/// Where the record ends, if the text starts within its quotes.
std::optional<std::size_t> end_from_within_quotes(std::string_view text, const dialect& cut) {
  byte_buffer opened;
  opened.append(cut.quote);
  opened.append(text);
  record_scanner scanner(opened.view(), cut, false);
  if (!scanner.next_block() || scanner.records()[0].fault != quote_fault::none) return std::nullopt;
  return (scanner.records().size() > 1 ? scanner.records()[1].begin : scanner.consumed()) - cut.quote.size();
}

}  // namespace

std::uint64_t likely_cut(const os::readable& file, std::uint64_t offset, const text_format& format) {
  constexpr std::size_t longest_field_sought = 4 * mebibyte;
  const dialect& cut = format.cut;
  const std::uint64_t start = offset - std::min(offset, cut.row_end.size());
  byte_buffer window;
  for (std::size_t size = 64 * kibibyte;; size *= 8) {
    window.resize(size);
    window.resize(file.read_at(start, window.data(), size));
    const bool can_grow = window.size() == size;
    const std::size_t row_end = window.view().find(cut.row_end);
    if (row_end == std::string_view::npos) {
      if (!can_grow) return start + window.size();
      if (size >= max_row_size) fail_cut_amiss();
      continue;
    }
    // That either ends a record, or is within quotes.
    const std::string_view after = window.view().substr(row_end + cut.row_end.size());
    const std::uint64_t place = start + row_end + cut.row_end.size();
    const std::size_t odd = cut.quote.empty() ? 0 : count_odd_records(after, format);
    if (odd == 0) return place;
    if (const auto end = end_from_within_quotes(after, cut)) {
      return place + (count_odd_records(after.substr(*end), format) < odd ? *end : 0);
    }
    if (!can_grow || size >= longest_field_sought) return place;
  }
}

void fail_cut_amiss() {
  fail(errc::cut_amiss,
       "It has a line break within quotes where it was cut, so it has to be read from its start.");
}

}  // namespace sixty::text
