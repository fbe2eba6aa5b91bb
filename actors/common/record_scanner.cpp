#include "actors/common/record_scanner.hpp"

#include <algorithm>
#include <cstring>

#include "messages/base/words.hpp"

namespace sixty {
namespace {

constexpr std::size_t block_size = 32 * kibibyte;

/// Follows a window's marks through quoted and unquoted fields.
class record_cutter {
 public:
  record_cutter(std::string_view window, const dialect& cut, std::vector<record_span>& records,
                std::vector<field_span>& fields)
      : window_(window), cut_(cut), records_(records), fields_(fields) {}

  void visit(std::uint32_t at) {
    if (at < resume_at_) return;
    const char mark = window_[at];
    if (in_quotes_) {
      if (mark == '"') quote_inside(at);
    } else if (mark == cut_.line_end) {
      end_record(at, at + 1);
    } else if (mark == cut_.delimiter[0]) {
      if (cut_.delimiter.size() == 1 || window_.substr(at).starts_with(cut_.delimiter)) {
        end_field(at, at + cut_.delimiter.size());
      }
    } else if (mark == '"' && at == field_.begin && !field_.quoted) {
      in_quotes_ = field_.quoted = true;
      ++field_.begin;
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
  void quote_inside(std::uint32_t at) {
    if (at + 1 < window_.size() && window_[at + 1] == '"') {
      field_.has_doubled_quotes = true;
      resume_at_ = at + 2;
    } else {
      in_quotes_ = false;
      field_.end = at;
    }
  }

  void note(quote_fault fault) {
    if (record_.fault != quote_fault::none) return;
    record_.fault = fault;
    record_.faulty_field = record_.field_count + 1;
  }

  void end_field(std::uint32_t end, std::uint32_t next) {
    if (!field_.quoted) {
      field_.end = end;
    } else if (field_.end + 1 < end) {
      note(quote_fault::text_after_close);
    }
    if (record_.field_count++ < record_scanner::max_fields) fields_.push_back(field_);
    field_ = {.begin = next};
    resume_at_ = next;
  }

  void end_record(std::uint32_t end, std::uint32_t next) {
    end_field(end > field_.begin && window_[end - 1] == '\r' ? end - 1 : end, next);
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
    found_ = find_marks(window, cut_.delimiter[0], marks());
    grid_ = {};
    records_.clear();
    if (!cut_grid(window)) cut_records(window, is_whole_ && window.size() == rest.size());
    if (size_ > 0 || window.size() == rest.size()) break;
  }
  return size_ > 0;
}

bool record_scanner::cut_grid(std::string_view window) {
  if (grid_fields_ == 0 || found_.any_quote || cut_.delimiter.size() != 1 || cut_.line_end != '\n') {
    return false;
  }
  const std::uint32_t* ends = marks();
  std::size_t stride = 1;
  while (stride <= found_.count && window[ends[stride - 1]] != '\n') ++stride;
  if (stride > found_.count) return false;
  // A carriage return and a surplus delimiter each count as one more field, which has to be empty.
  const std::size_t returns = stride > 1 && window[ends[stride - 2]] == '\r' ? 1 : 0;
  if (stride < grid_fields_ + returns || stride > grid_fields_ + returns + 1) return false;
  const std::size_t surplus = stride - grid_fields_;

  const std::size_t rows = found_.count / stride;
  std::size_t breaks = rows * (1 + returns);
  for (std::size_t i = rows * stride; i < found_.count; ++i) breaks += window[ends[i]] == '\r' ? 1 : 0;
  bool regular = breaks == found_.line_breaks;
  for (std::size_t last = stride - 1; last < rows * stride; last += stride) {
    regular &= window[ends[last]] == '\n' && ends[last] - ends[last - surplus] == surplus &&
               (returns == 0 || window[ends[last - 1]] == '\r');
  }
  if (!regular) return false;
  grid_ = {ends, stride, rows};
  size_ = ends[rows * stride - 1] + 1;
  return true;
}

void record_scanner::cut_records(std::string_view window, bool ends_text) {
  fields_.clear();
  record_cutter cutter(window, cut_, records_, fields_);
  for (const std::uint32_t at : std::span(marks(), found_.count)) cutter.visit(at);
  if (ends_text) cutter.finish();
  size_ = cutter.consumed();
}

std::span<const field_span> record_scanner::fields_of(const record_span& record) const {
  return std::span(fields_).subspan(record.first_field, std::min(record.field_count, max_fields));
}

std::string record_scanner::text_of(const field_span& field) const {
  return field.has_doubled_quotes ? replace_all(raw_text(field), "\"\"", "\"") : std::string(raw_text(field));
}

bool record_scanner::is_blank(const record_span& record) const {
  const field_span& first = fields_[record.first_field];
  return record.field_count == 1 && !first.quoted && trim(raw_text(first)).empty();
}

std::size_t whole_records_length(std::string_view text, const dialect& cut) {
  if (text.find('"') == std::string_view::npos) return text.rfind(cut.line_end) + 1;
  record_scanner scanner(text, cut, false);
  while (scanner.next_block()) {
  }
  return scanner.consumed();
}

}  // namespace sixty
