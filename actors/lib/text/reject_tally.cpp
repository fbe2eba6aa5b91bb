#include "actors/lib/text/reject_tally.hpp"

#include <fmt/format.h>

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {

void reject_tally::add(file_position chunk, const std::vector<bad_row>& rows) {
  for (const auto& row : rows) {
    const file_position at{chunk.file, row.line};
    if (!first_ || at < first_->first) first_ = {at, row};
    if (row.is_fatal && policy_.tolerance() > 0 && (!fatal_ || at < fatal_->first)) fatal_ = {at, row};
    if (policy_.most_percent) unsettled_[chunk].lines.push_back(row.line - chunk.line);
  }
  count_ += rows.size();
  is_over_limit_ |= count_ > policy_.tolerance();
}

void reject_tally::chunk_done(file_position chunk, std::uint64_t good_rows) {
  if (policy_.most_percent) unsettled_[chunk].good_rows = good_rows;
}

void reject_tally::check_share(std::uint64_t rows_read) {
  is_over_limit_ |=
      100 * static_cast<double>(rejects_settled_) > *policy_.most_percent * static_cast<double>(rows_read);
}

void reject_tally::settle(file_position end) {
  while (!unsettled_.empty() && unsettled_.begin()->first < end) {
    const auto [lines, good_rows] = std::move(unsettled_.extract(unsettled_.begin()).mapped());
    const std::uint64_t first_row = std::exchange(rows_settled_, rows_settled_ + good_rows + lines.size());
    const std::uint64_t interval = policy_.interval > 0 ? policy_.interval : ~std::uint64_t{0} / 2;
    auto next = lines.begin();
    for (std::uint64_t check = (first_row / interval + 1) * interval; check <= rows_settled_;
         check += interval) {
      for (; next != lines.end() && first_row + *next < check; ++next) ++rejects_settled_;
      check_share(check);
    }
    rejects_settled_ += lines.end() - next;
  }
}

void reject_tally::settle_all() {
  if (!policy_.most_percent) return;
  settle({~std::size_t{0}});
  check_share(rows_settled_);
}

std::string describe(const bad_row& row, const std::string& file) {
  return fmt::format("{}{}.\n  At: {}, line {}{}.\n  {}", row.problem,
                     row.column.empty() ? "" : fmt::format(" (column {})", printable(row.column)),
                     shown_name(file), row.line, row.field > 0 ? fmt::format(", field {}", row.field) : "",
                     row.advice);
}

std::string describe_excess(const reject_policy& policy, loader_rules rules) {
  constexpr std::array flags{"--max-rejects", "-rv", "MAXERRORS"};
  return fmt::format(
      "\n  More rows were rejected than {} allows, which is {}.{}", flags.at(static_cast<std::size_t>(rules)),
      policy.most_percent ? fmt::format("{}%", *policy.most_percent) : with_commas(policy.most_rows),
      policy.path.empty() ? ""
                          : fmt::format(" Those found so far are in {}.", printable(policy.shown_path())));
}

std::string reject_tally::describe(const std::vector<input_file>& files) const {
  const auto& [at, row] = fatal_ ? *fatal_ : first_.value();
  const bool tells_excess = !fatal_ && is_over_limit_ && policy_.tolerance() > 0;
  return text::describe(row, files.at(at.file).name) + (tells_excess ? describe_excess(policy_, rules_) : "");
}

}  // namespace sixty::text
