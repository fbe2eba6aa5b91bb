#include "actors/loader/file_format.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <span>

#include "actors/loader/header_guess.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/values/unicode.hpp"

namespace sixty {
namespace {

/// One way to read the sample.
class reading {
 public:
  reading(std::string_view sample, bool is_whole_file, dialect cut,
          const std::vector<column_definition>& columns)
      : cut_(std::move(cut)), columns_(&columns), records_(sample_records(sample, is_whole_file, cut_)) {
    for (std::size_t i = 0; i < columns.size(); ++i) positions_[name_key(trim(columns[i].name))] = i;
  }

  /// A header is the first record, or one that names every column a few lines down.
  void find_header(std::string_view null_token) {
    const std::size_t searched = std::min(records_.size(), columns_->size() > 1 ? most_title_lines + 1 : 1);
    for (std::size_t i = 0; i < searched && !header_; ++i) {
      if (known_names_in(records_[i]) >= columns_->size()) header_ = i;
    }
    if (header_ || records_.empty() || known_names_in(records_[0]) == 0) return;
    // A line with a number or a date in its place is a row, unless it is unlike the rest. One with a stray
    // name or two is a header only if it has the table's shape: under the wrong delimiter, any word can be a
    // field.
    const bool has_only_names = known_names_in(records_[0]) == names_in(records_[0]).size();
    const bool has_shape = is_mostly_names(records_[0]) || records_[0].has_fields(columns_->size());
    if (has_only_names ||
        (has_shape && (!has_typed_value(records_[0]) || stands_out(records_, null_token)))) {
      header_ = 0;
    }
  }

  /// Greater for the reading that fits the table better.
  std::tuple<std::size_t, std::ptrdiff_t, std::ptrdiff_t> fit() const {
    return {
        header_ && is_mostly_names(records_[*header_]) ? known_names_in(records_[*header_]) : 0,
        std::ranges::count_if(records_, [&](const auto& record) { return record.has_fields(field_count()); }),
        std::ranges::count_if(records_, [&](const auto& record) { return could_be_row(record); })};
  }

  /// Whether it has fields to tell apart, and some record has the right number of them.
  bool cuts_rows() const { return field_count() > 1 && std::get<1>(fit()) > 0; }
  std::size_t fields_in_first_record() const { return records_.empty() ? 0 : records_[0].fields.size(); }
  const std::string& delimiter() const { return cut_.delimiter; }

  /// As in "id, name, amount".
  bool has_spaced_header() const {
    if (!header_ || field_count() < 2) return false;
    return std::ranges::all_of(std::span(records_[*header_].fields).subspan(1),
                               [](const auto& field) { return field.starts_with(' '); });
  }

  file_format format(const load_options& options) const {
    const auto above = std::span(records_).first(header_.value_or(0));
    if (!std::ranges::all_of(above, [&](const auto& record) { return is_title(record); })) {
      fail(errc::bad_file,
           "It has a header below lines that may be rows. Remove the header, or skip it and them with "
           "--skip.");
    }
    file_format found{{cut_, static_cast<std::uint32_t>(field_count()), column_sources(), options.null_token,
                       options.values, false, !options.keeps_empty_rows},
                      header_ ? records_[*header_].end : 0};
    found.text.is_spaced = !options.delimiter && has_spaced_header();
    if (options.values.decimals == decimal_mark::unknown) {
      found.text.values.decimals = evident_mark(found.text);
    }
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

  std::size_t known_names_in(const sampled_record& record) const {
    return std::ranges::count_if(names_in(record),
                                 [&](const auto& name) { return position_of(name).has_value(); });
  }

  bool is_mostly_names(const sampled_record& record) const {
    return 2 * known_names_in(record) > names_in(record).size();
  }

  /// Spreadsheets fill a title's line with empty fields.
  bool is_title(const sampled_record& record) const {
    const bool is_lone_text = std::all_of(record.fields.begin() + 1, record.fields.end(),
                                          [](const auto& field) { return field.empty(); });
    return !has_typed_value(record) &&
           (is_lone_text || (!record.has_fields(columns_->size()) && !could_be_row(record)));
  }

  bool is_malformed(const sampled_record& record, std::size_t field) const {
    value ignored;
    return read_field(record.fields[field], (*columns_)[field].type, {}, ignored) == text_fault::malformed;
  }

  bool has_typed_value(const sampled_record& record) const {
    for (std::size_t i = 0; i < std::min(columns_->size(), record.fields.size()); ++i) {
      const sql_type& type = (*columns_)[i].type;
      if ((type.is_number() || type.is_temporal()) && !is_malformed(record, i)) return true;
    }
    return false;
  }

  bool could_be_row(const sampled_record& record) const {
    for (std::size_t i = 0; i < std::min(columns_->size(), record.fields.size()); ++i) {
      if (record.fields[i].empty() ? !(*columns_)[i].nullable : is_malformed(record, i)) return false;
    }
    return true;
  }

  std::size_t field_count() const { return header_ ? names_in(records_[*header_]).size() : columns_->size(); }

  std::vector<column_source> column_sources() const {
    std::vector<column_source> sources(columns_->size());
    for (std::size_t i = 0; i < sources.size() && !header_; ++i) {
      sources[i].field = static_cast<std::int32_t>(i);
    }
    if (!header_) return sources;
    const auto names = names_in(records_[*header_]);
    for (std::size_t i = 0; i < names.size(); ++i) {
      const auto position = position_of(names[i]);
      if (!position) fail_unknown(names[i]);
      if (std::exchange(sources[*position].field, i) != column_source::absent) {
        fail(errc::bad_file, "Its header names {} twice. Correct the header.", quoted_excerpt(names[i]));
      }
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].field != column_source::absent) continue;
      sources[i].fallback = (*columns_)[i].initial;
      if (!sources[i].fallback && !(*columns_)[i].nullable) {
        fail(errc::bad_file, "Its header lacks the column {}, which is NOT NULL.",
             quoted_excerpt((*columns_)[i].name));
      }
    }
    return sources;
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

  /// Only where every number that shows a mark shows the same one. A comma would turn 1.250 into a thousand
  /// and more, so a few odd values are not enough for that.
  decimal_mark evident_mark(const text_format& format) const {
    std::map<decimal_mark, int> seen;
    int with_doubtful_point = 0;
    for (std::size_t i = 0; i < columns_->size(); ++i) {
      const auto field = static_cast<std::size_t>(format.sources[i].field);
      for (const auto& record : std::span(records_).subspan(header_ ? *header_ + 1 : 0)) {
        if (!(*columns_)[i].type.is_number() || field >= record.fields.size()) continue;
        const decimal_mark mark = evident_decimal_mark(record.fields[field]);
        if (mark != decimal_mark::unknown) {
          ++seen[mark];
        } else if (record.fields[field].find('.') != std::string::npos) {
          ++with_doubtful_point;
        }
      }
    }
    if (seen.size() != 1) return decimal_mark::unknown;
    const auto [mark, count] = *seen.begin();
    return mark == decimal_mark::point || count >= with_doubtful_point ? mark : decimal_mark::unknown;
  }

  dialect cut_;
  const std::vector<column_definition>* columns_;
  std::vector<sampled_record> records_;
  std::map<std::string, std::size_t> positions_;
  std::optional<std::size_t> header_;
};

const reading& best_of(const std::vector<reading>& readings) {
  const reading* best = &*std::ranges::max_element(readings, {}, &reading::fit);
  for (const reading& other : readings) {
    if (&other == best || other.fit() != best->fit()) continue;
    if (best->cuts_rows()) {
      fail(errc::bad_file,
           "Both {} and {} cut it into rows that fit the table. Name the delimiter with --delimiter.",
           quoted_excerpt(best->delimiter()), quoted_excerpt(other.delimiter()));
    }
    // None fits. The error says most under the one that the file seems to use.
    if (std::get<1>(best->fit()) == 0 && other.fields_in_first_record() > best->fields_in_first_record()) {
      best = &other;
    }
  }
  return *best;
}

}  // namespace

std::optional<std::string> take_declared_delimiter(std::string_view& sample, std::string_view row_end) {
  const std::string_view line = sample.substr(0, std::min(sample.find(row_end), sample.size() - 1) + 1);
  const std::string_view words = trim(line, "\"\r\n");
  if (words.size() != 5 || !same_word(words.substr(0, 4), "sep=")) return std::nullopt;
  sample.remove_prefix(line.size());
  return std::string(words.substr(4));
}

std::string row_end_of(std::string_view sample, const load_options& options) {
  // CR LF is dwloader's and COPY INTO's default, and a file that has none was not meant as one long row.
  if (options.row_end && (*options.row_end != "\r\n" || sample.find("\r\n") != std::string_view::npos)) {
    return *options.row_end;
  }
  // Line breaks inside quotes may be of any kind, so only those outside count.
  bool in_quotes = false;
  bool any_return = false;
  char previous = '\n';
  for (const char c : sample) {
    const bool may_start_field = !is_digit(previous) && !is_ascii_letter(previous) && previous != ' ';
    if (c == '"' && options.quote == "\"") in_quotes = !in_quotes && may_start_field;
    if (c == '\n' && !in_quotes) return "\n";
    any_return |= c == '\r' && !in_quotes;
    previous = c;
  }
  return any_return ? "\r" : "\n";
}

void check_is_text(std::string_view sample) {
  if (sample.starts_with("PAR1") && !is_utf8(sample.substr(0, sample.rfind('\n')))) {
    fail(errc::bad_file,
         "It is Parquet, which can be read only from a file of its own that is not compressed again.");
  }
  if (sample.starts_with("PK\x03\x04")) {
    fail(errc::bad_file, "It is a zip archive or a workbook. Unpack it, or save it as CSV.");
  }
  if (sample.size() >= 4 && ((sample[0] == 0 && sample[2] == 0) || (sample[1] == 0 && sample[3] == 0))) {
    fail(errc::bad_file, "It looks like UTF-16 with no byte order mark. If so, use --encoding utf-16{}.",
         sample[0] == 0 ? "be" : "le");
  }
}

file_format recognize_format(std::string_view sample, bool is_whole_file, const std::string& row_end,
                             const load_options& options, const std::vector<column_definition>& columns) {
  const std::size_t size = sample.size();
  const auto declared = options.skip ? std::nullopt : take_declared_delimiter(sample, row_end);
  std::vector<std::string> delimiters{",", ";", "\t", "|"};
  // For one column, commas are likelier to be data, so a delimiter that text does not have comes first.
  if (columns.size() == 1) delimiters.insert(delimiters.begin(), "\x1F");
  if (const auto given = options.delimiter ? options.delimiter : declared) delimiters = {*given};
  const auto read_with = [&](const std::string& delimiter) {
    reading made(sample, is_whole_file, dialect{delimiter, row_end}, columns);
    if (!options.skip) made.find_header(options.null_token.value_or(""));
    return made;
  };
  std::vector<reading> readings;
  for (const auto& delimiter : delimiters) {
    reading& plain = readings.emplace_back(read_with(delimiter));
    if (options.delimiter || !plain.has_spaced_header()) continue;
    if (reading spaced = read_with(delimiter + " "); spaced.fit() >= plain.fit()) plain = std::move(spaced);
  }
  file_format found = best_of(readings).format(options);
  found.preamble += size - sample.size();
  return found;
}

}  // namespace sixty
