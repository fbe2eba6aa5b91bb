#include "actors/lib/text/file_format.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "actors/lib/text/header_guess.hpp"
#include "actors/lib/text/like_results.hpp"
#include "actors/lib/text/record_scanner.hpp"
#include "actors/lib/values/from_text.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

/// One way to read the sample.
class reading {
 public:
  reading(const text_sample& sample, dialect cut, const std::vector<column_definition>& columns)
      : cut_(std::move(cut)), columns_(&columns), sample_(sample), records_(sample_records(sample, cut_)) {
    for (std::size_t i = 0; i < columns.size(); ++i) positions_[name_key(trim(columns[i].name))] = i;
  }

  /// A header is the first record, or one that names every column a few lines down.
  void find_header(std::string_view null_token) {
    const std::size_t searched = std::min(records_.size(), columns_->size() > 1 ? most_title_lines + 1 : 1);
    for (std::size_t i = 0; i < searched && !header_; ++i) {
      if (known_names_in(records_[i]) >= columns_->size()) header_ = i;
    }
    if (!header_ && has_unnamed_columns() && std::ranges::all_of(records_[0].fields, [&](const auto& name) {
          return name.empty() || position_of(name);
        })) {
      header_ = 0;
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

  /// Once the header has been skipped, the next line is a row whatever it holds.
  void find_header_under(std::string_view skipped) {
    skipped_ = sample_records({skipped}, cut_);
    if (std::ranges::any_of(skipped_, [&](const auto& record) { return names_every_column(record); })) return;
    if (columns_->size() > 1 && !records_.empty() && names_every_column(records_[0])) header_ = 0;
  }

  bool has_line_of_names() const {
    return std::ranges::any_of(records_, [&](const auto& record) { return names_every_column(record); });
  }

  // Each is greater for the reading that fits the table better, and counts only if those before it are equal.
  std::size_t names_in_header() const {
    return header_ && is_mostly_names(records_[*header_]) ? known_names_in(records_[*header_]) : 0;
  }
  std::size_t well_shaped_records() const {
    const std::size_t fields = field_count();
    return std::ranges::count_if(records_, [&](const auto& record) { return record.has_fields(fields); });
  }
  std::size_t possible_rows() const {
    return std::ranges::count_if(records_, [&](const auto& record) { return could_be_row(record); });
  }

  /// Whether it has fields to tell apart, and some record has the right number of them.
  bool cuts_rows() const { return field_count() > 1 && well_shaped_records() > 0; }
  std::size_t fields_in_first_record() const { return records_.empty() ? 0 : records_[0].fields.size(); }
  const std::string& delimiter() const { return cut_.delimiter; }

  bool has_spaced_header() const {
    if (field_count() < 2) return false;
    if (header_) return is_spaced_header(records_[*header_]);
    return !skipped_.empty() && skipped_.back().has_fields(field_count()) &&
           is_spaced_header(skipped_.back());
  }

  file_format format(const load_options& options) && {
    const auto above = std::span(records_).first(header_.value_or(0));
    if (!std::ranges::all_of(above, [&](const auto& record) { return is_title(record); })) {
      fail_below_rows(records_[*header_]);
    }
    if (!options.skip) check_for_other_headers(options);
    const bool keeps_empty_rows = options.keeps_empty_rows.value_or(is_like_results(options));
    file_format found{{cut_, static_cast<std::uint32_t>(field_count()), column_sources(), options.null_token,
                       options.values, false, !keeps_empty_rows},
                      header_ ? records_[*header_].end : 0,
                      std::move(records_)};
    if (!header_) return found;
    // As many rows follow as the header and the titles took the places of.
    const std::size_t end = found.rows.back().end;
    const text_sample rest{sample_.text.substr(end), sample_.ends_file, found.rows.back().last_line + 1};
    std::ranges::move(sample_records(rest, cut_, *header_ + 1), std::back_inserter(found.rows));
    found.rows.erase(found.rows.begin(), found.rows.begin() + *header_ + 1);
    return found;
  }

 private:
  static std::vector<std::string> names_in(const sampled_record& record) {
    std::vector<std::string> names;
    names.reserve(record.fields.size());
    for (const auto& field : record.fields) names.emplace_back(trim(field));
    if (names.size() > 1 && names.back().empty() && !record.may_have_unnamed_columns()) names.pop_back();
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

  bool has_unnamed_columns() const {
    return !records_.empty() && records_[0].may_have_unnamed_columns() &&
           is_cut_like_results(sample_, cut_, records_);
  }

  bool is_title(const sampled_record& record) const {
    return !has_typed_value(record) &&
           (record.is_lone_text() || (!record.has_fields(columns_->size()) && !could_be_row(record)));
  }

  bool is_malformed(const sampled_record& record, std::size_t field) const {
    value ignored;
    return values::read_field(record.fields[field], (*columns_)[field].type, {}, ignored) ==
           values::text_fault::malformed;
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
      auto position = position_of(names[i]);
      if (names[i].empty() && has_unnamed_columns()) position = place_of_unnamed(names, i);
      if (!position) fail_unknown(names[i]);
      if (std::exchange(sources[*position].field, i) != column_source::absent) {
        fail(errc::bad_file, "Its header names {} twice. Correct the header.", quoted_excerpt(names[i]));
      }
    }
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (sources[i].field != column_source::absent) continue;
      sources[i].fallback = (*columns_)[i].initial;
      if (!sources[i].fallback && !(*columns_)[i].nullable) {
        fail(errc::bad_file,
             "Its header lacks the column {}, which is NOT NULL. Add it to the file, or give it a default.",
             quoted_excerpt((*columns_)[i].name));
      }
    }
    return sources;
  }

  /// A column with no name goes by its position, as long as the named ones do too.
  std::size_t place_of_unnamed(const std::vector<std::string>& names, std::size_t field) const {
    if (names.size() == columns_->size() &&
        std::ranges::none_of(names, [&](const auto& name) { return position_of(name) == field; })) {
      return field;
    }
    fail(errc::bad_file,
         "Field {} of its header has no name. Write the column's name there, or give it one with AS in the "
         "query.",
         field + 1);
  }

  [[noreturn]] void fail_unknown(const std::string& name) const {
    std::vector<std::string> known;
    known.reserve(columns_->size());
    for (const auto& column : *columns_) known.push_back(column.name);
    const sampled_record& header = records_[*header_];
    fail(errc::bad_file, "Its header names {}, and the table has no such column.{} {}", quoted_excerpt(name),
         suggestion(name, known),
         header.has_fields(columns_->size()) ? fmt::format("To take the fields in the table's order, use "
                                                           "--skip {}, or --skip {} if the line is a row.",
                                                           header.last_line, header.line - 1)
                                             : "Correct the header, or add the column to the table.");
  }

  [[noreturn]] static void fail_below_rows(const sampled_record& header) {
    fail(errc::bad_file,
         "It has a header below lines that may be rows, on line {}. Remove the header if they are rows, or "
         "give --skip {} if they are not.",
         header.line, header.line - 1);
  }

  /// Text columns would take a header as a row.
  void check_for_other_headers(const load_options& options) const {
    const bool has_one_field = field_count() < 2;
    for (const auto& record : std::span(records_).subspan(header_ ? *header_ + 1 : 0)) {
      if (has_one_field || !names_every_column(record) || !could_be_row(record)) continue;
      if (!header_) fail_below_rows(record);
      if (repeats_header(record)) {
        const auto sources = column_sources();
        const bool is_in_order = std::ranges::is_sorted(sources, {}, &column_source::field);
        fail_repeated_header(
            record,
            fmt::format("{}give --skip {}", is_in_order ? "" : "put the fields in the table's order and ",
                        records_[*header_].last_line));
      }
    }
    if (header_) return;
    auto rest = std::span(records_);
    while (rest.size() > 1 && columns_->size() > 1 && rest[0].is_lone_text()) rest = rest.subspan(1);
    if (rest.empty() || !rest[0].has_fields(columns_->size())) return;
    // If it cannot be a row it is a bad one, which may be tolerated.
    const bool matters = could_be_row(rest[0]) || (columns_->size() > 1 && options.rejects.tolerance() == 0);
    if (matters && (has_unnamed_number() || looks_like_header(rest, options.null_token.value_or("")))) {
      fail_unsure_of_header(rest[0], records_[0], cut_);
    }
  }

  /// Results have `""` above a column that is not text only as its name.
  bool has_unnamed_number() const {
    if (!has_unnamed_columns() || has_typed_field(records_[0])) return false;
    for (std::size_t i = 0; i < std::min(columns_->size(), records_[0].fields.size()); ++i) {
      if (records_[0].fields[i].empty() && !(*columns_)[i].type.is_text()) return true;
    }
    return false;
  }

  /// Names as short as A and B are common values too, so they count only if spelt as in the header.
  bool repeats_header(const sampled_record& record) const {
    const auto names = names_in(record);
    return std::ranges::is_permutation(names, names_in(records_[*header_])) ||
           std::ranges::any_of(names, [](const auto& name) { return name.size() > 2; });
  }

  bool names_every_column(const sampled_record& record) const {
    return record.fields.size() >= columns_->size() && position_of(std::string(trim(record.fields[0]))) &&
           known_names_in(record) >= columns_->size();
  }

  /// Whether `sixty sql` could have written it. A line of only delimiters is then a row of NULLs, where in a
  /// spreadsheet's file it is an empty row.
  bool is_like_results(const load_options& options) const {
    const bool has_plain_header = header_ ? records_[*header_].line == 1 : options.skip == 1;
    return has_plain_header && options.null_token == "" && options.skip_last.value_or(0) == 0 &&
           is_cut_like_results(sample_, cut_, records_) &&
           has_rows_like_results(sample_, std::span(records_).subspan(header_ ? 1 : 0), column_sources(),
                                 *columns_);
  }

  dialect cut_;
  const std::vector<column_definition>* columns_;
  text_sample sample_;
  std::vector<sampled_record> records_;
  std::vector<sampled_record> skipped_;
  std::map<std::string, std::size_t> positions_;
  std::optional<std::size_t> header_;
};

reading& best_of(std::vector<reading>& readings) {
  for (const auto fit : {&reading::names_in_header, &reading::well_shaped_records, &reading::possible_rows}) {
    if (readings.size() == 1) break;
    std::vector<std::size_t> fits(readings.size());
    std::ranges::transform(readings, fits.begin(), fit);
    for (std::size_t i = readings.size(), best = std::ranges::max(fits); i-- > 0;) {
      if (fits[i] < best) readings.erase(readings.begin() + i);
    }
  }
  reading* best = readings.data();
  for (reading& other : std::span(readings).subspan(1)) {
    if (best->cuts_rows()) {
      fail(errc::bad_file,
           "Both {} and {} cut it into rows that fit the table. Name the delimiter with --delimiter.",
           quoted_excerpt(best->delimiter()), quoted_excerpt(other.delimiter()));
    }
    // None fits. The error says most under the one that the file seems to use.
    if (best->well_shaped_records() == 0 && other.fields_in_first_record() > best->fields_in_first_record()) {
      best = &other;
    }
  }
  return *best;
}

}  // namespace

std::vector<std::string> usual_delimiters() { return {",", ";", "\t", "|"}; }

std::optional<std::string> take_declared_delimiter(text_sample& sample, std::string_view row_end) {
  const std::string_view line =
      sample.text.substr(0, std::min(sample.text.find(row_end), sample.text.size() - 1) + 1);
  const std::string_view words = trim(line, "\"\r\n");
  if (words.size() != 5 || !same_word(words.substr(0, 4), "sep=")) return std::nullopt;
  sample.text.remove_prefix(line.size());
  ++sample.first_line;
  return std::string(words.substr(4));
}

std::string row_end_of(std::string_view sample, const load_options& options) {
  std::string given = options.row_end.value_or("");
  if (!given.empty() && !given.ends_with("\r\n")) return given;
  // Line breaks inside quotes may be of any kind, so only those outside count.
  bool in_quotes = false;
  bool any_return = false;
  bool any_feed = false;
  char previous = '\n';
  for (const char c : sample) {
    const bool may_start_field = !is_digit(previous) && !is_ascii_letter(previous) && previous != ' ';
    if (options.quote.size() == 1 && c == options.quote[0]) in_quotes = !in_quotes && may_start_field;
    if (c == '\n' && !in_quotes) {
      if (given.empty()) return "\n";
      if (previous == '\r') return given;
      any_feed = true;
    }
    any_return |= c == '\r' && !in_quotes;
    previous = c;
  }
  // CR LF is dwloader's and COPY INTO's default, and a file that has none was not meant as one long row.
  return given.substr(0, given.size() - 2) + (any_return && !any_feed ? "\r" : "\n");
}

void check_marks(const dialect& cut) {
  if (is_sound(cut)) return;
  fail(errc::bad_file,
       "The field delimiter, the row delimiter and the quote have to differ, and be 16 bytes at most.");
}

file_format recognize_format(text_sample sample, std::string_view skipped, const std::string& row_end,
                             const load_options& options, const std::vector<column_definition>& columns) {
  const std::size_t size = sample.text.size();
  const auto declared = options.skip ? std::nullopt : take_declared_delimiter(sample, row_end);
  std::vector<std::string> delimiters = usual_delimiters();
  // For one column, commas are likelier to be data, so a delimiter that text does not have comes first.
  if (columns.size() == 1) delimiters.insert(delimiters.begin(), "\x1F");
  if (const auto given = options.delimiter ? options.delimiter : declared) delimiters = {*given};
  // Reading all of the sample in every way would take longer than loading a small file does.
  const text_sample first_line{sample.text.substr(0, sample.text.find(row_end.back()) + 1), false};
  const auto cuts_header = [&](const std::string& delimiter) {
    const dialect cut = options.cut_by(delimiter, row_end);
    return is_sound(cut) && reading(first_line, cut, columns).has_line_of_names();
  };
  if (delimiters.size() > 1 && columns.size() > 1) {
    if (const auto found = std::ranges::find_if(delimiters, cuts_header); found != delimiters.end()) {
      delimiters = {*found};
    }
  }
  const auto read_with = [&](const dialect& cut) {
    check_marks(cut);
    reading made(sample, cut, columns);
    if (!options.skip) {
      made.find_header(options.null_token.value_or(""));
    } else if (options.skip > 0) {
      made.find_header_under(skipped);
    }
    return made;
  };
  std::vector<reading> readings;
  for (const auto& delimiter : delimiters) {
    dialect cut = options.cut_by(delimiter, row_end);
    reading& plain = readings.emplace_back(read_with(cut));
    if (cut.is_spaced || !plain.has_spaced_header()) continue;
    cut.is_spaced = true;
    plain = read_with(cut);
  }
  file_format found = std::move(best_of(readings)).format(options);
  found.preamble += size - sample.text.size();
  return found;
}

}  // namespace sixty::text
