#include "actors/lib/lake/external_rejects.hpp"

#include <algorithm>
#include "actors/lib/lake/list_files.hpp"
#include "actors/lib/text/reject_tally.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::lake {
namespace {

/// The converter's advice names COPY INTO's options.
std::string describe(bad_row row, const std::string& file) {
  for (const auto& [of_copy, own] : {std::pair("FIELDTERMINATOR", "FIELD_TERMINATOR"),
                                     {"FIELDQUOTE", "STRING_DELIMITER"},
                                     {"FIRSTROW", "FIRST_ROW"},
                                     {"DATEFORMAT", "DATE_FORMAT"}}) {
    row.advice = replace_all(row.advice, of_copy, own);
  }
  return text::describe(row, file);
}

bool is_over_limit(const external_rule& rule, std::uint64_t rejects, std::uint64_t good_rows) {
  const auto count = static_cast<double>(rejects);
  return rule.rejects_by_percent ? 100 * count > rule.reject_value * (count + static_cast<double>(good_rows))
                                 : count > rule.reject_value;
}

}  // namespace

void check_rejects(const external_rule& rule, const scan_report& counted) {
  if (!is_over_limit(rule, counted.rejects, counted.rows)) return;
  fail(errc::bad_row, "{}\n  More rows were rejected than the table's REJECT_VALUE allows, which is {}{}.",
       counted.first_reject, rule.reject_value, rule.rejects_by_percent ? "%" : "");
}

external_rejects::external_rejects(const scanned_files& files, text::load_files reading,
                                   const std::string& node)
    : files_(files), reading_(std::move(reading)) {
  if (!files.rejects) return;
  reject_policy policy;
  name_rejects(policy, *files.rejects, "_" + node);
  kept_.emplace(std::move(policy), files.columns);
}

bool external_rejects::is_first_reading(std::size_t piece) {
  const std::scoped_lock lock(mutex_);
  return begun_.insert(piece).second;
}

// It also proves the piece's start, so that no row is blamed for a bad cut.
bad_row external_rejects::placed(const file_piece& piece, bad_row row) {
  if (piece.first == 0 || files_.format.is_parquet) return row;
  lines_before_.try_emplace({piece.object.key, 0}, 0);
  const auto [from, lines] = *std::prev(lines_before_.upper_bound({piece.object.key, piece.first}));
  std::uint64_t before = lines;
  if (from.second < piece.first) {
    text::load_files earlier = reading_;
    earlier.inputs = {file_piece{piece.store, piece.object, from.second, piece.first}};
    text::chunk_reader reader(std::move(earlier), files_.columns, mebibyte);
    while (reader.next()) {
    }
    before = lines_before_[{piece.object.key, piece.first}] = lines + reader.line() - 1;
  }
  row.line += before;
  return row;
}

void external_rejects::add(const file_piece& piece, std::vector<bad_row> rows) {
  const std::scoped_lock lock(mutex_);
  const auto place_of = [](const file_piece& in, const bad_row& row) {
    return std::tie(in.object.key, in.first, row.line);
  };
  if (!first_ || place_of(piece, rows[0]) < place_of(first_->first, first_->second))
    first_ = {piece, rows[0]};
  count_ += rows.size();
  const auto fatal = std::ranges::find(rows, true, &bad_row::is_fatal);
  if (fatal != rows.end()) fail(errc::bad_row, "{}", describe(placed(piece, *fatal), piece.name()));
  if (kept_) {
    for (auto& each : rows) each = placed(piece, std::move(each));
    kept_->add(piece.name(), rows);
  }
  const external_rule& rule = files_.rule;
  if (rule.tolerates_rejects() && (rule.rejects_by_percent || !is_over_limit(rule, count_, 0))) return;
  if (kept_) kept_->sync(text::cancellation_of(reading_.progress));
  check_rejects(rule,
                {.rejects = count_,
                 .first_reject = describe(placed(first_->first, first_->second), first_->first.name())});
}

scan_report external_rejects::finish() {
  const std::scoped_lock lock(mutex_);
  if (kept_) kept_->sync(text::cancellation_of(reading_.progress));
  scan_report report{.rows = good_rows_, .rejects = count_};
  if (!first_) return report;
  const auto& [piece, row] = *first_;
  report.first_place = {piece.object.key, piece.first};
  // Counting lines would double the cost of a scan that is most likely to succeed.
  const bool is_worth_placing =
      kept_ || piece.first == 0 || files_.format.is_parquet || is_over_limit(files_.rule, count_, good_rows_);
  report.first_reject =
      is_worth_placing
          ? describe(placed(piece, row), piece.name())
          : describe(row, fmt::format("{}, from byte {} on", piece.name(), with_commas(piece.first)));
  return report;
}

}  // namespace sixty::lake
