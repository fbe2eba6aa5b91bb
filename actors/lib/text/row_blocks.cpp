#include "actors/lib/text/row_blocks.hpp"

namespace sixty::text {

bool row_blocks::is_row(const record_span& record) const {
  const field_span& last = scanner_.fields_of(record).back();
  const bool has_surplus = record.field_count == field_count() + 1 && last.begin == last.end;
  return record.fault == quote_fault::none && (record.field_count == field_count() || has_surplus) &&
         record.field_count <= record_scanner::max_fields && !scanner_.is_empty_row(record);
}

bool row_blocks::next() {
  records_.clear();
  do {
    line_ += count_lines(scanner_.block(), format_.cut);
    if (!scanner_.next_block()) return false;
    for (const record_span& record : scanner_.records()) {
      if (is_row(record)) records_.push_back(&record);
    }
  } while (rows() == 0);
  return true;
}

std::span<const field_text> row_blocks::fields(std::size_t field) {
  const auto copy = [&](const auto from) {
    fields_.resize(from.size());
    field_text* to = fields_.data();
    for (std::size_t row = 0; row < from.size(); ++row) to[row] = from[row];
  };
  if (const record_grid& grid = scanner_.grid(); grid.rows == 0) {
    scanner_.gather(records_, field, fields_);
  } else if (grid.has_quotes) {
    copy(grid_fields<true>(grid, field));
  } else {
    copy(grid_fields<false>(grid, field));
  }
  return fields_;
}

sampled_record row_blocks::record(std::size_t row) const {
  const record_grid& grid = scanner_.grid();
  sampled_record made{
      .line = line_ + scanner_.lines_before(grid.rows > 0 ? grid.start_of(row) : records_[row]->begin)};
  made.last_line = made.line;
  made.fields.reserve(field_count());
  for (std::size_t field = 0; field < field_count(); ++field) {
    made.fields.push_back(grid.rows > 0 ? std::string(grid_fields<true>(grid, field)[row].text)
                                        : scanner_.text_of(scanner_.fields_of(*records_[row])[field]));
    made.last_line += count_lines(made.fields.back(), format_.cut);
  }
  return made;
}

}  // namespace sixty::text
