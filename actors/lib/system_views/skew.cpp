#include "actors/lib/system_views/skew.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "actors/lib/schema/table_totals.hpp"
#include "actors/lib/values/calendar.hpp"
#include "actors/lib/values/hash.hpp"
#include "actors/lib/values/to_text.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::system_views {

namespace {

constexpr std::uint64_t least_rows_for_alarm = 10'000;
constexpr std::size_t most_values_named = 5;

std::optional<std::int64_t> time_to_reach(double limit, std::int64_t earlier, double before,
                                          std::int64_t later, double now) {
  constexpr double century = 36'525.0 * values::ticks_per_day;
  if (now >= limit) return later;
  const double wait = (limit - now) / (now - before) * static_cast<double>(later - earlier);
  return now > before && wait < century ? std::optional(later + static_cast<std::int64_t>(wait))
                                        : std::nullopt;
}

/// The key's commonest value in each crowded distribution, where it is a good part of the crowd.
std::vector<std::string> heavy_values(const table_version& table, const spread& held) {
  const table_definition& defined = table.definition;
  const std::uint64_t mean = table.rows / held.rows.size();
  std::vector<table_version> shares(held.rows.size(), table_version(defined));
  for (const auto& each : table.segments) schema::add_segment(shares.at(each->file.distribution - 1), each);
  std::ranges::stable_sort(shares, std::greater(), &table_version::rows);
  std::vector<std::string> named;
  for (const auto& share : std::span(shares).first(std::min(shares.size(), most_values_named))) {
    std::vector<std::string> parts;
    std::uint64_t rows = share.rows;
    for (const std::int32_t id : defined.hash_columns) {
      const column_statistics& column = share.statistics[defined.position_of(id)];
      const sql_type& type = defined.columns[defined.position_of(id)].type;
      rows = std::min(rows, column.commonest_rows);
      const std::string text = rows > 0 ? values::to_text(column.commonest_value(type.held_as()), type) : "";
      parts.push_back(fmt::format("{} = {}", defined.columns[defined.position_of(id)].name,
                                  type.is_number() ? text : quoted_excerpt(text)));
    }
    if (10 * share.rows > 11 * mean && 10 * rows > mean) {
      named.push_back(fmt::format("about {} with {}", counted(rows, "row"), join(parts, " and ")));
    }
  }
  return named;
}

}  // namespace

spread::spread(const table_version& table, std::uint32_t distributions)
    : rows(distributions), bytes(distributions) {
  add(table);
}

spread::spread(const snapshot& view) : rows(view.distributions), bytes(view.distributions) {
  for (const auto& [key, database] : view.databases) {
    for (const auto& each : objects_of(database)) {
      if (each.table != nullptr && each.id > 0) add(*each.table);
    }
  }
}

void spread::add(const table_version& table) {
  if (table.definition.distribution == distribution_kind::replicate) return;
  for (const auto& each : table.segments) {
    rows.at(each->file.distribution - 1) += each->live_rows();
    bytes.at(each->file.distribution - 1) += each->own_bytes();
  }
}

skew_sample spread::sample(object_id table, std::int64_t taken) const {
  return {table,
          taken,
          std::reduce(rows.begin(), rows.end()),
          std::reduce(bytes.begin(), bytes.end()),
          std::ranges::max(rows),
          std::ranges::max(bytes),
          static_cast<std::uint32_t>(rows.size() - std::ranges::count(rows, 0))};
}

waste::waste(const skew_sample& sample, std::uint32_t distributions)
    : rows(sample.max_rows * distributions - sample.rows),
      bytes(sample.max_bytes * distributions - sample.bytes) {
  const double mean = static_cast<double>(sample.rows) / distributions;
  percent = sample.rows == 0
                ? 0
                : std::round(1e4 * static_cast<double>(rows) / static_cast<double>(rows + sample.rows)) / 100;
  is_skewed = sample.rows >= least_rows_for_alarm &&
              static_cast<double>(sample.max_rows) > 1.1 * mean + 4 * std::sqrt(mean);
}

skew_trend::skew_trend(std::span<const skew_sample> samples, std::uint32_t distributions,
                       std::uint64_t capacity) {
  const skew_sample& last = samples.back();
  while (samples.size() > 1 && (samples[0].rows < least_rows_for_alarm ||
                                last.taken - samples[1].taken > 30 * values::ticks_per_day)) {
    samples = samples.subspan(1);
  }
  const skew_sample& first = samples.front();
  const waste now(last, distributions);
  change = std::round(100 * (now.percent - waste(first, distributions).percent)) / 100;
  is_rising = now.is_skewed && change >= 2;
  if (capacity == 0) return;
  const auto project = [&](std::uint64_t skew_sample::* part, double shares) {
    return time_to_reach(static_cast<double>(capacity) * shares, first.taken,
                         static_cast<double>(first.*part), last.taken, static_cast<double>(last.*part));
  };
  full_at = project(&skew_sample::max_bytes, 1);
  full_at_if_even = project(&skew_sample::bytes, distributions);
}

std::string cause_of_skew(const table_version& table, std::uint32_t distributions) {
  const table_definition& defined = table.definition;
  if (defined.hash_columns.empty()) return "Deletes have left its rows uneven.";
  std::vector<std::string> names;
  std::uint64_t nulls = table.rows;
  double distinct = 1;
  for (const std::int32_t id : defined.hash_columns) {
    const column_statistics& column = table.statistics[defined.position_of(id)];
    names.push_back(defined.columns[defined.position_of(id)].name);
    nulls = std::min(nulls, column.nulls);
    distinct *= std::max(std::round(column.sketch.estimate()), 1.0);
  }
  const std::string key = join(names, ", ");
  std::vector<std::string> causes;
  if (distinct < 10.0 * distributions) {
    causes.push_back(fmt::format("{} has too few values for {}: about {:.0f}.", key,
                                 counted(distributions, "distribution"), distinct));
  }
  if (10 * nulls * distributions > table.rows) {
    causes.push_back(
        fmt::format("{} is NULL in {}, which all go to one distribution.", key, counted(nulls, "row")));
  }
  if (const auto heavy = heavy_values(table, spread(table, distributions)); !heavy.empty()) {
    causes.push_back(fmt::format("{} very common: there are {}.",
                                 heavy.size() == 1 ? "One value is" : "Some values are", join(heavy, ", ")));
  }
  return causes.empty() ? fmt::format("The values of {} are uneven, though none stands out.", key)
                        : join(causes, " ");
}

std::string describe_skew(const table_version& table, std::uint32_t distributions) {
  constexpr std::size_t most_named = 8;
  const table_definition& defined = table.definition;
  if (defined.distribution == distribution_kind::replicate) return "No skew: the table is replicated.";
  std::vector<std::pair<std::uint64_t, std::uint32_t>> shares(distributions);
  const spread held(table, distributions);
  for (std::uint32_t i = 0; i < distributions; ++i) shares[i] = {held.rows[i], i + 1};
  std::ranges::stable_sort(shares, std::greater(), [](const auto& share) { return share.first; });
  const double mean = static_cast<double>(table.rows) / distributions;
  std::string text = fmt::format("Skew: the fullest of {} holds {} of the table's {}, {:.2f} times the mean.",
                                 counted(distributions, "distribution"), with_commas(shares[0].first),
                                 counted(table.rows, "row"),
                                 table.rows == 0 ? 1 : static_cast<double>(shares[0].first) / mean);
  // Far more than chance gives, even in a small table.
  const double crowd = 1.5 * mean + 4 * std::sqrt(mean) + 20;
  std::erase_if(shares, [&](const auto& share) { return static_cast<double>(share.first) < crowd; });
  if (shares.empty() || defined.hash_columns.empty()) return text;
  std::vector<std::string> keys;
  keys.reserve(defined.hash_columns.size());
  for (const std::int32_t id : defined.hash_columns) {
    keys.push_back(defined.columns[defined.position_of(id)].name);
  }
  std::vector<std::string> named;
  for (const auto& [rows, id] : std::span(shares).first(std::min(shares.size(), most_named))) {
    named.push_back(fmt::format("{} ({})", id, counted(rows, "row")));
  }
  return fmt::format(
      "{}\nThe values of {} crowd {}: {}{}.\nQueries will wait for the fullest. A key with more values, or "
      "ROUND_ROBIN, would spread the rows.",
      text, join(keys, ", "), counted(shares.size(), "distribution"), join(named, ", "),
      shares.size() > most_named ? " and others" : "");
}

}  // namespace sixty::system_views
