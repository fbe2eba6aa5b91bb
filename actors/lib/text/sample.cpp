#include "actors/lib/text/sample.hpp"

#include <algorithm>

#include "actors/lib/text/record_scanner.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

/// The strings of the record before are used again.
void copy_fields(const record_scanner& scanner, const record_span& record, sampled_record& to) {
  const auto fields = scanner.fields_of(record);
  to.is_sound = record.fault == quote_fault::none;
  to.has_empty_string = to.has_needless_quotes = false;
  to.fields.resize(fields.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    std::string& text = to.fields[i];
    if (fields[i].has_escapes) {
      text = scanner.text_of(fields[i]);
    } else {
      text = scanner.raw_text(fields[i]);
    }
    if (!fields[i].quoted) continue;
    const auto needs_quotes = [](char c) { return c == ',' || c == '"' || c == '\r' || c == '\n'; };
    to.has_empty_string |= text.empty();
    to.has_needless_quotes =
        to.has_needless_quotes || (!text.empty() && std::ranges::none_of(text, needs_quotes));
  }
}

}  // namespace

bool sampled_record::is_lone_text() const {
  return !may_have_unnamed_columns() &&
         std::all_of(fields.begin() + 1, fields.end(), std::mem_fn(&std::string::empty));
}

void for_each_record(const text_sample& sample, const dialect& cut,
                     const std::function<bool(const sampled_record&)>& visit) {
  sampled_record next{.last_line = sample.first_line - 1};
  for (record_scanner scanner(sample.text, cut, sample.ends_file); scanner.next_block();) {
    const auto& records = scanner.records();
    const std::size_t block_start = scanner.consumed() - scanner.block().size();
    for (std::size_t i = 0; i < records.size(); ++i) {
      const record_span& record = records[i];
      next.line = next.last_line + 1;
      // Only quotes, or a row end that is not the line's, let a record span lines.
      const bool may_span = cut.row_end != cut.line_end() ||
                            std::ranges::any_of(scanner.fields_of(record), &field_span::quoted) ||
                            record.field_count > record_scanner::max_fields;
      next.last_line =
          next.line +
          (may_span ? count_lines(scanner.block().substr(record.begin, record.end - record.begin), cut) : 0);
      if (scanner.is_empty_row(record)) continue;
      next.end = i + 1 < records.size() ? block_start + records[i + 1].begin : scanner.consumed();
      copy_fields(scanner, record, next);
      if (!visit(next)) return;
    }
  }
}

std::vector<sampled_record> sample_records(const text_sample& sample, const dialect& cut, std::size_t most) {
  std::vector<sampled_record> sampled;
  for_each_record(sample, cut, [&](const sampled_record& record) {
    sampled.push_back(record);
    return sampled.size() < most;
  });
  return sampled;
}

void fail_unsure_of_header(const sampled_record& record, const sampled_record& first, const dialect& cut) {
  fail(errc::bad_file,
       "Its line {}, {}, could be a header or a row. Give --skip {} if it is a header, or --skip {} if it is "
       "{}.",
       record.line, quoted_excerpt(join(record.fields, cut.delimiter)), record.last_line, record.line - 1,
       first.line == record.line
           ? "a row"
           : fmt::format("the first row, or --skip {} if the lines above it are rows too", first.line - 1));
}

void fail_repeated_header(const sampled_record& record, std::string_view remedy) {
  fail(errc::bad_file,
       "Its line {} repeats the header. Remove it, or load each file on its own. If it is a row, {}.",
       record.line, remedy);
}

}  // namespace sixty::text
