#include "actors/dms/router.hpp"

#include <algorithm>
#include <span>

#include "actors/lib/values/hash.hpp"
#include "actors/lib/values/text_hash.hpp"

namespace sixty {
namespace {

void hash_column(const column_view& column, const sql_type& type, bool is_first,
                 std::span<std::uint64_t> hashes) {
  const auto fold = [&](const auto& hash_of) {
    for (std::size_t row = 0; row < hashes.size(); ++row) {
      const std::uint64_t hash = column.is_null(row) ? values::null_hash : hash_of(row);
      hashes[row] = is_first ? hash : values::combine_hashes(hashes[row], hash);
    }
  };
  if (type.is_exact() && type.scale == 0 && column.held != layout::i128) {
    with_element_type(column.held, [&]<class T>(T) {
      fold([&](std::size_t row) {
        return values::hash_integer(static_cast<std::int64_t>(load<T>(column.values.data(), row)));
      });
    });
  } else if (type.is_text()) {
    std::vector<std::string_view> texts(hashes.size());
    for (std::size_t row = 0; row < texts.size(); ++row) texts[row] = column.bytes_at(row);
    std::vector<std::uint64_t> own(hashes.size());
    values::hash_texts(texts, own.data());
    fold([&](std::size_t row) { return own[row]; });
  } else {
    value key;
    fold([&](std::size_t row) {
      column.read(row, key);
      return values::hash_value(key, type);
    });
  }
}

/// For each row, its distribution less one. One past the last stands for all of the targets.
std::vector<std::uint32_t> destinations(const batch& rows, const std::vector<column_definition>& columns,
                                        const routing& how, std::uint32_t distributions,
                                        std::uint64_t first_turn) {
  std::vector<std::uint32_t> chosen(rows.rows);
  if (how.kind == routing_kind::round_robin) {
    auto turn = static_cast<std::uint32_t>(first_turn % distributions);
    for (auto& next : chosen) next = std::exchange(turn, turn + 1 == distributions ? 0 : turn + 1);
  } else if (how.kind == routing_kind::hash) {
    std::vector<std::uint64_t> hashes(rows.rows);
    for (std::size_t i = 0; i < how.keys.size(); ++i) {
      hash_column(rows.columns.at(how.keys[i]), columns.at(how.keys[i]).type, i == 0, hashes);
    }
    std::ranges::transform(hashes, chosen.begin(),
                           [&](auto hash) { return values::distribution_of(hash, distributions) - 1; });
    for (std::size_t row = 0; how.heavy_hash && row < hashes.size(); ++row) {
      if (hashes[row] == *how.heavy_hash) {
        chosen[row] = how.copies_heavy ? distributions : how.targets[first_turn++ % how.targets.size()] - 1;
      }
    }
  }
  return chosen;
}

/// Some of the source's rows, on their way into one buffer.
struct part {
  distribution_id to = 0;
  std::uint32_t rows = 0;
  byte_buffer bytes;
  std::vector<column_view> columns;
};

struct row_place {
  std::uint32_t part = 0;
  std::uint32_t row = 0;
};

/// Deals rows out to parts a column at a time. Reading in order and writing to a few dozen open ends stays
/// within the first-level cache, which having each part pick out its rows does not.
class scatterer {
 public:
  scatterer(const batch& source, const std::vector<std::uint32_t>& chosen, std::uint32_t distributions,
            std::uint64_t most_rows)
      : source_(source), places_(source.rows) {
    std::vector<row_place> open(distributions, {0, static_cast<std::uint32_t>(most_rows)});
    for (std::size_t row = 0; row < places_.size(); ++row) {
      row_place& next = open[chosen[row]];
      if (next.row == most_rows) {
        next = {static_cast<std::uint32_t>(parts_.size()), 0};
        parts_.push_back({chosen[row] + 1});
      }
      places_[row] = next;
      parts_[next.part].rows = ++next.row;
    }
  }

  std::vector<part> scatter() {
    std::vector<std::vector<std::uint32_t>> text_sizes;
    text_sizes.reserve(source_.columns.size());
    for (const auto& column : source_.columns) text_sizes.push_back(text_size_of_each_part(column));
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      std::size_t size = 0;
      for (std::size_t c = 0; c < source_.columns.size(); ++c) {
        const column_view& column = source_.columns[c];
        size += parts_[p].rows * (width_of(column.held) + (column.nulls.empty() ? 0 : 1));
        if (column.held == layout::bytes) size += sizeof(std::uint32_t) + text_sizes[c][p];
      }
      parts_[p].bytes.reserve(size);
      parts_[p].columns.resize(source_.columns.size());
    }
    for (std::size_t c = 0; c < source_.columns.size(); ++c) scatter_column(c, text_sizes[c]);
    return std::move(parts_);
  }

 private:
  std::vector<std::uint32_t> text_size_of_each_part(const column_view& column) const {
    if (column.held != layout::bytes) return {};
    std::vector<std::uint32_t> sizes(parts_.size());
    for (std::size_t row = 0; row < places_.size(); ++row) {
      sizes[places_[row].part] += column.bytes_at(row).size();
    }
    return sizes;
  }

  /// Adds one of a column's arrays to every part, and gives where each starts.
  template <class SizeOf>
  std::vector<char*> extend(std::size_t column, std::string_view column_view::* array,
                            const SizeOf& size_of) {
    std::vector<char*> starts(parts_.size());
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      starts[p] = parts_[p].bytes.extend(size_of(p));
      parts_[p].columns[column].*array = {starts[p], size_of(p)};
    }
    return starts;
  }

  template <class T>
  void scatter_array(std::size_t column, std::string_view column_view::* array) {
    const auto starts = extend(column, array, [&](std::size_t p) { return parts_[p].rows * sizeof(T); });
    char* const* to = starts.data();
    const char* from = (source_.columns[column].*array).data();
    for (const row_place place : std::span(places_)) {
      store(to[place.part], place.row, load<T>(from));
      from += sizeof(T);
    }
  }

  void scatter_column(std::size_t position, const std::vector<std::uint32_t>& text_sizes) {
    const column_view column = source_.columns[position];  // A copy cannot be aliased by the stores.
    for (auto& each : parts_) each.columns[position].held = column.held;
    if (!column.nulls.empty()) scatter_array<char>(position, &column_view::nulls);
    if (column.held != layout::bytes) {
      with_element_type(column.held, [&]<class T>(T) { scatter_array<T>(position, &column_view::values); });
      return;
    }
    const auto offset_starts = extend(position, &column_view::values, [&](std::size_t p) {
      return (parts_[p].rows + 1) * sizeof(std::uint32_t);
    });
    const auto text_starts =
        extend(position, &column_view::text, [&](std::size_t p) { return text_sizes[p]; });
    for (char* first : offset_starts) store(first, 0, std::uint32_t{0});
    char* const* offsets = offset_starts.data();
    char* const* texts = text_starts.data();
    std::size_t row = 0;
    for (const row_place place : std::span(places_)) {
      const std::string_view next = column.bytes_at(row++);
      const auto end = load<std::uint32_t>(offsets[place.part], place.row);
      store(offsets[place.part], place.row + 1, static_cast<std::uint32_t>(end + next.size()));
      copy_with_slack(texts[place.part] + end, next.data(), next.size());
    }
  }

  const batch& source_;
  std::vector<row_place> places_;
  std::vector<part> parts_;
};

}  // namespace

std::vector<routed_batch> route(const batch& rows, const std::vector<column_definition>& columns,
                                const routing& how, std::uint32_t distributions, std::uint64_t batch_size,
                                std::uint64_t first_turn) {
  std::vector<routed_batch> routed;
  if (how.kind == routing_kind::copy && rows.size() <= batch_size) {
    for (const distribution_id target : how.targets) routed.push_back({target, rows});
    return routed;
  }
  const std::uint64_t most_rows =
      std::clamp<std::uint64_t>(batch_size * rows.rows / rows.size(), 1, rows.rows);
  const auto chosen = destinations(rows, columns, how, distributions, first_turn);
  for (auto& each : scatterer(rows, chosen, distributions + 1, most_rows).scatter()) {
    batch made{each.rows, std::move(each.columns), share(std::move(each.bytes)).owner};
    if (how.kind == routing_kind::copy || each.to > distributions) {
      for (const distribution_id target : how.targets) routed.push_back({target, made});
    } else {
      routed.push_back({each.to, std::move(made)});
    }
  }
  return routed;
}

}  // namespace sixty
