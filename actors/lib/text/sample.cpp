#include "actors/lib/text/sample.hpp"

#include <algorithm>

#include "actors/lib/text/record_scanner.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {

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
      next.last_line =
          next.line + count_lines(scanner.block().substr(record.begin, record.end - record.begin), cut);
      if (scanner.is_empty_row(record)) continue;
      next.end = i + 1 < records.size() ? block_start + records[i + 1].begin : scanner.consumed();
      next.is_sound = record.fault == quote_fault::none;
      next.fields.clear();
      next.has_empty_string = next.has_needless_quotes = false;
      for (const auto& field : scanner.fields_of(record)) {
        const std::string& text = next.fields.emplace_back(scanner.text_of(field));
        if (!field.quoted) continue;
        next.has_empty_string |= text.empty();
        next.has_needless_quotes =
            next.has_needless_quotes || (!text.empty() && text.find_first_of(",\"\r\n") == std::string::npos);
      }
      if (!visit(next)) return;
    }
  }
}

std::vector<sampled_record> sample_records(const text_sample& sample, const dialect& cut) {
  constexpr std::size_t most_sampled_records = 1000;
  std::vector<sampled_record> sampled;
  for_each_record(sample, cut, [&](const sampled_record& record) {
    sampled.push_back(record);
    return sampled.size() < most_sampled_records;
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
