#include "actors/loader/file_format.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "actors/common/record_scanner.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

constexpr std::size_t most_sampled_records = 1000;
constexpr std::size_t most_title_lines = 10;

struct sampled_record {
  std::vector<std::string> fields;
  /// The offset of what follows it.
  std::size_t end = 0;

  bool has_fields(std::size_t count) const {
    return fields.size() == count || (fields.size() == count + 1 && fields.back().empty());
  }
};

/// The sample's records that are not blank.
std::vector<sampled_record> sample_records(std::string_view sample, bool is_whole_file, const dialect& cut) {
  std::vector<sampled_record> sampled;
  record_scanner scanner(sample, cut, is_whole_file);
  while (sampled.size() < most_sampled_records && scanner.next_block()) {
    const auto& records = scanner.records();
    const std::size_t block_start = scanner.consumed() - scanner.block().size();
    for (std::size_t i = 0; i < records.size() && sampled.size() < most_sampled_records; ++i) {
      if (scanner.is_blank(records[i])) continue;
      auto& next = sampled.emplace_back();
      next.end = i + 1 < records.size() ? block_start + records[i + 1].begin : scanner.consumed();
      for (const auto& field : scanner.fields_of(records[i])) next.fields.push_back(scanner.text_of(field));
    }
  }
  return sampled;
}

/// One way to read the sample.
class reading {
 public:
  reading(std::string_view sample, bool is_whole_file, dialect cut,
          const std::vector<column_definition>& columns)
      : cut_(std::move(cut)), columns_(&columns), records_(sample_records(sample, is_whole_file, cut_)) {
    for (std::size_t i = 0; i < columns.size(); ++i) positions_[name_key(trim(columns[i].name))] = i;
  }

  /// A header is the first record, or follows lines that cannot be rows.
  void find_header() {
    for (std::size_t i = 0; i < std::min(records_.size(), most_title_lines) && !header_; ++i) {
      const auto names = names_in(records_[i]);
      const auto known = static_cast<std::size_t>(
          std::ranges::count_if(names, [&](const auto& name) { return position_of(name).has_value(); }));
      // Under a title, only a full header will do: what is above it is dropped.
      if (i == 0 ? 2 * known > names.size() &&
                       (names.size() > 1 || columns_->size() == 1 || all_have_one_field())
                 : known == columns_->size()) {
        header_ = i;
      } else if (!is_title(records_[i])) {
        break;
      }
    }
  }

  /// Greater for the reading that fits the table better.
  auto fit() const {
    const auto fitting =
        std::ranges::count_if(records_, [&](const auto& record) { return record.has_fields(field_count()); });
    const auto convertible =
        std::ranges::count_if(records_, [&](const auto& record) { return could_be_row(record); });
    return std::tuple(header_ ? field_count() : 0, fitting, convertible,
                      records_.empty() ? 0 : records_[0].fields.size());
  }

  file_format format(const load_options& options) const {
    file_format found{{cut_, static_cast<std::uint32_t>(field_count()), field_of_column(), options.null_token,
                       options.values},
                      header_ ? records_[*header_].end : 0};
    if (options.values.decimals == decimal_mark::unknown)
      found.text.values.decimals = evident_mark(found.text);
    return found;
  }

 private:
  static std::vector<std::string> names_in(const sampled_record& record) {
    std::vector<std::string> names;
    names.reserve(record.fields.size());
    for (const auto& field : record.fields) names.emplace_back(trim(field));
    if (names.size() > 1 && names.back().empty()) names.pop_back();
    return names;
  }

  std::optional<std::size_t> position_of(const std::string& name) const {
    const auto found = positions_.find(name_key(name));
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }

  bool all_have_one_field() const {
    return std::ranges::all_of(records_, [](const auto& record) { return record.fields.size() == 1; });
  }

  /// Spreadsheets fill a title's line with empty fields.
  bool is_title(const sampled_record& record) const {
    const bool lone_text = std::all_of(record.fields.begin() + 1, record.fields.end(),
                                       [](const auto& field) { return field.empty(); });
    return columns_->size() > 1 &&
           (!record.has_fields(columns_->size()) || (lone_text && !could_be_row(record)) ||
            (lone_text && record.fields[0].empty()));
  }

  bool could_be_row(const sampled_record& record) const {
    value ignored;
    for (std::size_t i = 0; i < std::min(columns_->size(), record.fields.size()); ++i) {
      const bool is_null = record.fields[i].empty();
      if (is_null ? !(*columns_)[i].nullable
                  : read_field(record.fields[i], (*columns_)[i].type, {}, ignored) == text_fault::malformed) {
        return false;
      }
    }
    return true;
  }

  std::size_t field_count() const { return header_ ? names_in(records_[*header_]).size() : columns_->size(); }

  std::vector<std::int32_t> field_of_column() const {
    std::vector<std::int32_t> fields(columns_->size(), text_format::absent);
    if (!header_) {
      std::iota(fields.begin(), fields.end(), 0);
      return fields;
    }
    const auto names = names_in(records_[*header_]);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto position = position_of(names[i]);
      if (!position) fail_unknown(names[i]);
      if (std::exchange(fields[*position], i) != text_format::absent) {
        fail(errc::bad_file, "Its header names {} twice. Correct the header.", quoted_excerpt(names[i]));
      }
    }
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i] == text_format::absent && !(*columns_)[i].nullable) {
        fail(errc::bad_file, "Its header lacks the column {}, which is NOT NULL.",
             quoted_excerpt((*columns_)[i].name));
      }
    }
    return fields;
  }

  [[noreturn]] void fail_unknown(const std::string& name) const {
    std::vector<std::string> known;
    known.reserve(columns_->size());
    for (const auto& column : *columns_) known.push_back(column.name);
    fail(errc::bad_file,
         "Its header names {}, and the table has no such column.{} To take the fields in the table's order, "
         "use "
         "--skip 1, or --skip 0 if the line is a row.",
         quoted_excerpt(name), suggestion(name, known));
  }

  /// Only where every number that shows a mark shows the same one.
  decimal_mark evident_mark(const text_format& format) const {
    std::map<decimal_mark, int> seen;
    for (std::size_t i = 0; i < columns_->size(); ++i) {
      const auto field = static_cast<std::size_t>(format.field_of_column[i]);
      for (const auto& record : records_) {
        if ((*columns_)[i].type.is_number() && field < record.fields.size())
          ++seen[evident_decimal_mark(record.fields[field])];
      }
    }
    seen.erase(decimal_mark::unknown);
    return seen.size() == 1 ? seen.begin()->first : decimal_mark::unknown;
  }

  dialect cut_;
  const std::vector<column_definition>* columns_;
  std::vector<sampled_record> records_;
  std::map<std::string, std::size_t> positions_;
  std::optional<std::size_t> header_;
};

/// The delimiter that a spreadsheet's first line, such as "sep=;", declares.
std::optional<std::string> declared_delimiter(std::string_view first_line) {
  first_line = trim(first_line, "\"\r\n");
  if (first_line.size() != 5 || !same_word(first_line.substr(0, 4), "sep=")) return std::nullopt;
  return std::string(first_line.substr(4));
}

}  // namespace

char line_end_of(std::string_view sample) {
  // Line breaks inside quotes may be of any kind, so only those outside count.
  bool in_quotes = false;
  bool any_return = false;
  for (const char c : sample) {
    in_quotes ^= c == '"';
    if (c == '\n' && !in_quotes) return '\n';
    any_return |= c == '\r' && !in_quotes;
  }
  return any_return ? '\r' : '\n';
}

file_format recognize_format(std::string_view sample, bool is_whole_file, char line_end,
                             const load_options& options, const std::vector<column_definition>& columns) {
  if (sample.starts_with("PAR1") && !is_utf8(sample.substr(0, sample.rfind('\n')))) {
    fail(errc::unsupported, "It is Parquet, and only delimited text can be loaded.");
  }
  if (sample.starts_with("PK\x03\x04"))
    fail(errc::bad_file, "It is a zip archive or a workbook. Unpack it, or save it as CSV.");
  if (sample.size() >= 4 && ((sample[0] == 0 && sample[2] == 0) || (sample[1] == 0 && sample[3] == 0))) {
    fail(errc::bad_file, "It looks like UTF-16 with no byte order mark. If so, use --encoding utf-16{}.",
         sample[0] == 0 ? "be" : "le");
  }

  const std::string_view first_line =
      sample.substr(0, std::min(sample.find(line_end), sample.size() - 1) + 1);
  const auto declared = options.skip ? std::nullopt : declared_delimiter(first_line);
  const std::size_t declaration = declared ? first_line.size() : 0;
  sample.remove_prefix(declaration);

  std::vector<std::string> delimiters{",", ";", "\t", "|"};
  if (const auto given = options.delimiter ? options.delimiter : declared) delimiters = {*given};
  std::optional<reading> best;
  for (const auto& delimiter : delimiters) {
    reading next(sample, is_whole_file, {delimiter, line_end}, columns);
    if (!options.skip) next.find_header();
    if (!best || next.fit() > best->fit()) best = std::move(next);
  }
  file_format found = best->format(options);
  found.preamble += declaration;
  return found;
}

}  // namespace sixty
