#pragma once

#include <string>

#include "messages/catalog/snapshot.hpp"
#include "messages/plan/history.hpp"

// How evenly rows lie, from the catalog alone.
namespace sixty::system_views {

/// What each distribution holds, from the first. A replicated table counts for none.
struct spread {
  spread(const table_version& table, std::uint32_t distributions);
  /// Of all tables but the temporary ones.
  explicit spread(const snapshot& view);

  skew_sample sample(object_id table, std::int64_t taken) const;

  std::vector<std::uint64_t> rows;
  std::vector<std::uint64_t> bytes;

 private:
  void add(const table_version& table);
};

/// The room that the distributions would have if all were as full as the fullest, less what they hold.
struct waste {
  waste(const skew_sample& sample, std::uint32_t distributions);

  std::uint64_t rows = 0;
  std::uint64_t bytes = 0;
  /// Of that room, by rows.
  double percent = 0;
  /// It is more than chance gives, in a table that is large enough to matter.
  bool is_skewed = false;
};

/// By the samples of the last thirty days, and the one before them.
struct skew_trend {
  /// The last sample is the present. `capacity` is a distribution's, in bytes, or 0.
  skew_trend(std::span<const skew_sample> samples, std::uint32_t distributions, std::uint64_t capacity);

  /// In points of the percentage.
  double change = 0;
  bool is_rising = false;
  /// When the fullest distribution would reach its capacity, and when all would if the rows were even.
  std::optional<std::int64_t> full_at;
  std::optional<std::int64_t> full_at_if_even;
};

/// Of a table that is skewed.
std::string cause_of_skew(const table_version& table, std::uint32_t distributions);
/// How evenly a table's rows are spread and, if its key's values crowd a few distributions, which those are.
std::string describe_skew(const table_version& table, std::uint32_t distributions);

}  // namespace sixty::system_views
