#include "actors/lib/text/record_scanner.hpp"

#include <algorithm>
#include <cstring>

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

constexpr std::size_t block_size = 32 * kibibyte;

/// Follows a window's marks through quoted and unquoted fields. A plain dialect has no escape and is not
/// spaced, and pays for neither.
template <bool is_plain>
class record_cutter {
 public:
  record_cutter(std::string_view window, const dialect& cut, std::vector<record_span>& records,
                std::vector<field_span>& fields)
      : window_(window), cut_(cut), records_(records), fields_(fields) {}

  void visit(std::uint32_t at) {
    if (at < resume_at_) return;
    if (in_quotes_) {
      if (has(cut_.quote, at)) quote_inside(at);
    } else if (has(cut_.row_end, at)) {
      end_record(at, at + cut_.row_end.size());
    } else if (has(cut_.delimiter, at)) {
      std::uint32_t next = at + cut_.delimiter.size();
      if (!is_plain && cut_.is_spaced && window_.substr(next).starts_with(' ')) ++next;
      end_field(at, next);
    } else if (at == field_.begin && !field_.quoted && has(cut_.quote, at)) {
      in_quotes_ = field_.quoted = true;
      resume_at_ = field_.begin += cut_.quote.size();
    }
  }

  /// Ends a last record that has no line end.
  void finish() {
    if (record_.begin == window_.size()) return;
    if (in_quotes_) {
      field_.end = window_.size();
      note(quote_fault::never_closed);
    }
    end_record(window_.size(), window_.size());
  }

  std::size_t consumed() const { return record_.begin; }

 private:
  bool has(std::string_view mark, std::size_t at) const {
    return !mark.empty() && window_[at] == mark[0] &&
           (mark.size() == 1 || window_.substr(at).starts_with(mark));
  }

  void quote_inside(std::uint32_t at) {
    resume_at_ = at + cut_.quote.size();
    if (!is_plain && !cut_.escape.empty()) {
      const std::string_view before = window_.substr(field_.begin, at - field_.begin);
      field_.has_escapes = true;
      if ((before.size() - trim_end(before, cut_.escape[0]).size()) % 2 == 1) return;
    }
    if (resume_at_ < window_.size() && has(cut_.quote, resume_at_)) {
      field_.has_escapes = true;
      resume_at_ += cut_.quote.size();
    } else {
      in_quotes_ = false;
      field_.end = at;
    }
  }

  /// Ends each field but the last. A short record has too few, and a long one has one too many.
  void cut_by_width(std::uint32_t end) {
    for (const std::uint32_t width : cut_.widths) {
      const std::uint32_t next =
          field_.begin + text_prefix(window_.substr(field_.begin, end - field_.begin), width).size();
      if (next == end) return;
      end_field(next, next);
    }
  }

  void note(quote_fault fault) {
    if (record_.fault != quote_fault::none) return;
    record_.fault = fault;
    record_.faulty_field = record_.field_count + 1;
  }

  void end_field(std::uint32_t end, std::uint32_t next) {
    if (field_.quoted && field_.end + cut_.quote.size() < end) note(quote_fault::text_after_close);
    if (record_.field_count++ < record_scanner::max_fields) {
      // Member by member, since reading the whole just after its parts were written would stall.
      field_span& kept = fields_.emplace_back();
      kept.begin = field_.begin;
      kept.end = field_.quoted ? field_.end : end;
      kept.quoted = field_.quoted;
      kept.has_escapes = field_.quoted && field_.has_escapes;
    }
    field_ = {.begin = next};
    resume_at_ = next;
  }

  void end_record(std::uint32_t end, std::uint32_t next) {
    if (end > field_.begin && cut_.row_end == "\n" && window_[end - 1] == '\r') --end;
    cut_by_width(end);
    end_field(end, next);
    record_.end = end;
    records_.push_back(record_);
    record_ = {.begin = next, .first_field = static_cast<std::uint32_t>(fields_.size())};
  }

  std::string_view window_;
  const dialect& cut_;
  std::vector<record_span>& records_;
  std::vector<field_span>& fields_;
  record_span record_;
  field_span field_;
  std::uint32_t resume_at_ = 0;
  bool in_quotes_ = false;
};

/// Whether the vector scan finds all of its marks.
bool is_usual(const dialect& cut) {
  return (cut.row_end == "\n" || cut.row_end == "\r" || cut.row_end == "\r\n") &&
         (cut.quote.empty() || cut.quote[0] == '"');
}

/// Whether one byte parts its fields, and a line feed ends its rows.
bool is_simple(const dialect& cut) {
  return is_usual(cut) && !cut.is_spaced && cut.delimiter.size() == 1 && cut.line_end() == "\n";
}

std::optional<quoted_cut> quoted_cut_of(const dialect& cut) {
  if (!is_simple(cut) || cut.quote != "\"" || !cut.escape.empty()) return std::nullopt;
  return quoted_cut{cut.delimiter[0], cut.row_end.size() > 1};
}

found_marks find_unusual_marks(std::string_view text, const dialect& cut, std::uint32_t* positions) {
  found_marks found{.any_quote = true, .all_ascii = is_ascii(text)};
  for (std::uint32_t at = 0; at < text.size(); ++at) {
    if (text[at] == cut.delimiter[0] || text[at] == cut.row_end[0] || text[at] == cut.quote[0]) {
      positions[found.count++] = at;
    }
  }
  return found;
}

bool has_text(std::string_view window, std::uint32_t begin, std::uint32_t end, char delimiter) {
  while (begin < end && (window[begin] == delimiter || static_cast<unsigned char>(window[begin]) <= ' ')) {
    ++begin;
  }
  return begin < end;
}

}  // namespace

bool record_scanner::next_block() {
  start_ += std::exchange(size_, 0);
  const std::string_view rest = text_.substr(start_);
  // The window doubles until it holds a whole record.
  for (std::size_t window_size = block_size; !rest.empty(); window_size *= 2) {
    const std::string_view window = rest.substr(0, window_size);
    if (const std::size_t needed = window.size() + 128; needed > capacity_) {
      positions_ = std::make_unique_for_overwrite<std::uint32_t[]>(capacity_ = needed);
      positions_[0] = -1;
    }
    cut_window(window, is_whole_ && window.size() == rest.size());
    if (size_ > 0 || window.size() == rest.size()) break;
  }
  return size_ > 0;
}

void record_scanner::cut_window(std::string_view window, bool ends_text) {
  // A block is likely to have quotes if the one before had them.
  const bool expects_quotes = std::exchange(grid_, {}).has_quotes;
  records_.clear();
  if (expects_quotes && cut_quoted_grid(window)) return;
  found_ = is_usual(cut_) ? find_marks(window, cut_.delimiter[0], marks())
                          : find_unusual_marks(window, cut_, marks());
  if (grid_width_ > 0 && !found_.any_quote && is_simple(cut_) && cut_grid(window)) return;
  if (grid_width_ > 0 && found_.any_quote && !expects_quotes && quoted_cut_of(cut_)) {
    if (cut_quoted_grid(window)) return;
    found_ = find_marks(window, cut_.delimiter[0], marks());
  }
  cut_records(window, ends_text);
}

bool record_scanner::cut_quoted_grid(std::string_view window) {
  unquoted_.resize(window.size() + byte_buffer::slack);
  const auto made = unquote(window, *quoted_cut_of(cut_), unquoted_.data(), marks());
  if (!made) return false;
  found_ = made->found;
  if (!cut_grid({unquoted_.data(), made->size})) return false;
  size_ = made->end_of_rows;
  return true;
}

bool record_scanner::cut_grid(std::string_view window) {
  const std::uint32_t* ends = marks();
  std::size_t stride = 1;
  while (stride <= found_.count && window[ends[stride - 1]] != '\n') ++stride;
  if (stride > found_.count) return false;
  // A carriage return and a surplus delimiter each count as one more field, which has to be empty.
  const std::size_t returns = stride > 1 && window[ends[stride - 2]] == '\r' ? 1 : 0;
  if (returns + 1 < cut_.row_end.size() || stride < grid_width_ + returns ||
      stride > grid_width_ + returns + 1) {
    return false;
  }
  const std::size_t surplus = stride - grid_width_;

  const std::size_t rows = found_.count / stride;
  std::size_t breaks = rows * (1 + returns);
  for (std::size_t i = rows * stride; i < found_.count; ++i) breaks += window[ends[i]] == '\r' ? 1 : 0;
  bool regular = breaks == found_.line_breaks;
  for (std::size_t last = stride - 1; last < rows * stride; last += stride) {
    // A record of nothing but marks and blanks may be an empty row.
    const std::uint32_t begin = *(ends + last - stride) + 1;
    regular &= window[ends[last]] == '\n' &&
               (stride == 1 + returns || has_text(window, begin, ends[last], cut_.delimiter[0])) &&
               ends[last] - ends[last - surplus] == surplus &&
               (returns == 0 || window[ends[last - 1]] == '\r');
  }
  if (!regular) return false;
  grid_ = {window.data(), ends, stride, rows, found_.any_quote};
  size_ = ends[rows * stride - 1] + 1;
  return true;
}

void record_scanner::cut_records(std::string_view window, bool ends_text) {
  fields_.clear();
  const auto run = [&](auto cutter) {
    for (const std::uint32_t at : std::span(marks(), found_.count)) cutter.visit(at);
    if (ends_text) cutter.finish();
    size_ = cutter.consumed();
  };
  if (cut_.escape.empty() && !cut_.is_spaced) {
    run(record_cutter<true>(window, cut_, records_, fields_));
  } else {
    run(record_cutter<false>(window, cut_, records_, fields_));
  }
}

std::span<const field_span> record_scanner::fields_of(const record_span& record) const {
  return std::span(fields_).subspan(record.first_field, std::min(record.field_count, max_fields));
}

std::string record_scanner::text_of(const field_span& field) const {
  if (!field.has_escapes) return std::string(raw_text(field));
  if (cut_.escape.empty()) return replace_all(raw_text(field), cut_.quote + cut_.quote, cut_.quote);
  std::string text;
  for (std::string_view rest = raw_text(field); !rest.empty(); rest.remove_prefix(1)) {
    const bool may_escape = rest.starts_with(cut_.escape) || rest.starts_with(cut_.quote);
    if (may_escape && rest.size() > 1 && (rest[1] == rest[0] || rest[1] == cut_.quote[0]))
      rest.remove_prefix(1);
    text += rest[0];
  }
  return text;
}

void record_scanner::gather(std::span<const record_span* const> records, std::size_t field,
                            std::vector<field_text>& to) {
  to.resize(records.size());
  unquoted_.resize(0);
  for (std::size_t row = 0; row < records.size(); ++row) {
    const field_span& span = fields_[records[row]->first_field + field];
    to[row] = {raw_text(span), span.quoted};
    if (!span.has_escapes) continue;
    unquoted_.reserve(size_);
    const std::size_t start = unquoted_.size();
    unquoted_.append(text_of(span));
    to[row].text = unquoted_.view().substr(start);
  }
}

std::size_t record_scanner::lines_before(std::size_t offset) const {
  return count_lines({grid_.rows > 0 ? grid_.text : block().data(), offset}, cut_);
}

bool record_scanner::is_blank(const record_span& record) const {
  const field_span& first = fields_[record.first_field];
  return record.field_count == 1 && !first.quoted && trim(raw_text(first)).empty();
}

bool record_scanner::is_empty_row(const record_span& record) const {
  return std::ranges::all_of(fields_of(record), [&](const field_span& field) {
    return !field.quoted && trim(raw_text(field)).empty();
  });
}

std::size_t grid_width_of(const text_format& format) {
  return format.cut.widths.empty() && format.field_count > 1 ? format.field_count : 0;
}

std::size_t count_lines(std::string_view text, const dialect& cut) {
  const std::string_view end = cut.line_end();
  if (end.size() == 1) return count_byte(text, end[0]);
  std::size_t count = 0;
  for (auto at = text.find(end); at != std::string_view::npos; at = text.find(end, at + end.size())) ++count;
  return count;
}

std::size_t count_records(std::string_view text, const text_format& format) {
  std::size_t count = 0;
  for (record_scanner scanner(text, format.cut, true, grid_width_of(format)); scanner.next_block();) {
    count += scanner.grid().rows + std::ranges::count_if(scanner.records(), [&](const auto& each) {
               return !scanner.is_blank(each);
             });
  }
  return count;
}

std::size_t whole_records_length(std::string_view text, const dialect& cut) {
  if (is_usual(cut) && (cut.quote.empty() || text.find('"') == std::string_view::npos)) {
    const std::size_t last = text.rfind(cut.row_end);
    return last == std::string_view::npos ? 0 : last + cut.row_end.size();
  }
  if (const auto quoted = quoted_cut_of(cut)) {
    if (const auto end = end_of_quoted_rows(text, *quoted)) return *end;
  }
  record_scanner scanner(text, cut, false);
  while (scanner.next_block()) {
  }
  return scanner.consumed();
}

bool is_sound(const dialect& cut) {
  constexpr std::size_t longest_mark = 16;
  const auto clash = [](const std::string& mark, const std::string& other) {
    return !mark.empty() && !other.empty() && mark.find(other) != std::string::npos;
  };
  return !cut.row_end.empty() && cut.delimiter.empty() != cut.widths.empty() &&
         (cut.widths.empty() || cut.quote.empty()) &&
         (cut.escape.empty() ||
          (cut.escape.size() == 1 && cut.quote.size() == 1 && cut.escape != cut.quote)) &&
         std::max({cut.delimiter.size(), cut.row_end.size(), cut.quote.size()}) <= longest_mark &&
         !clash(cut.delimiter, cut.quote) && !clash(cut.quote, cut.delimiter) &&
         !clash(cut.row_end, cut.quote) && !clash(cut.delimiter, cut.row_end) &&
         !clash(cut.quote, cut.row_end) &&
         (!is_usual(cut) || (cut.delimiter + cut.quote).find_first_of("\r\n") == std::string::npos);
}

}  // namespace sixty::text
