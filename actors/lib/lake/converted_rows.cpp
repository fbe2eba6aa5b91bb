#include "actors/lib/lake/converted_rows.hpp"

#include <numeric>

#include "actors/lib/values/to_text.hpp"

namespace sixty::lake {
namespace {

/// What USE_TYPE_DEFAULT makes of an empty field.
std::optional<std::string> default_of(const sql_type& type) {
  if (type.is_text()) return "";
  if (type.is_number()) return "0";
  if (type.is_temporal()) return type.id == type_id::time ? "00:00:00" : "19000101";
  return std::nullopt;
}

}  // namespace

converted_rows::converted_rows(scan_setting& scan, const file_piece& piece,
                               const std::vector<std::size_t>& wanted, bool counts)
    : scan_(scan), piece_(piece), counts_(counts), positions_(wanted), given_(wanted) {
  if (scan.checks_all_columns() || wanted.empty()) {
    positions_.resize(scan.checks_all_columns() ? scan.files.columns.size() : 1);
    std::iota(positions_.begin(), positions_.end(), 0);
  } else {
    std::iota(given_.begin(), given_.end(), 0);
  }
  for (const std::size_t position : positions_) columns_.push_back(scan.files.columns[position]);
}

text_format converted_rows::narrowed(text_format format) const {
  const std::vector<column_source> all = std::exchange(format.sources, {});
  for (std::size_t i = 0; i < positions_.size(); ++i) {
    column_source& source = format.sources.emplace_back(all[positions_[i]]);
    if (scan_.files.format.uses_type_defaults && source.field != column_source::absent)
      source.fallback = default_of(columns_[i].type);
  }
  return format;
}

void converted_rows::start(text::file_chunk chunk) {
  converter_.reset();
  chunk_ = std::move(chunk);
  converter_.emplace(chunk_.text.view, chunk_.start.line, *chunk_.format, columns_,
                     scan_.files.rule.tolerates_rejects() ? UINT64_MAX : 0, chunk_.form,
                     columns_.size() == scan_.files.columns.size());
}

std::optional<batch> converted_rows::next() {
  while (converter_ && !converter_->at_end()) {
    const std::optional<batch> rows = converter_->next_batch(mebibyte);
    auto rejects = converter_->take_rejects();
    const bool ends_scan =
        !scan_.files.rule.tolerates_rejects() || std::ranges::any_of(rejects, &bad_row::is_fatal);
    if (!rejects.empty() && (counts_ || ends_scan)) scan_.rejects.add(piece_, std::move(rejects));
    if (!rows) continue;
    if (counts_) scan_.rejects.add_good_rows(rows->rows);
    batch given{rows->rows, {}, rows->owner};
    for (const std::size_t place : given_) given.columns.push_back(rows->columns[place]);
    return given;
  }
  return std::nullopt;
}

}  // namespace sixty::lake
