#include "actors/lib/schema/view_coverage.hpp"

#include <algorithm>
#include <random>
#include <unordered_map>

#include <xxhash.h>

#include "actors/lib/values/hash.hpp"

namespace sixty::schema {
namespace {

constexpr std::uint64_t most_rows_left_to_readers = 32'768;
/// A deleted row costs the work of its whole part, and a reader adds all the parts up.
constexpr std::uint64_t rows_of_a_part = 8'000'000;
constexpr std::uint64_t parts_of_a_large_table = 16;

/// It stands for the segment's live rows.
std::uint64_t hash_of(const segment& stored) {
  const std::uint64_t of_file = XXH3_64bits(stored.file.name.data(), stored.file.name.size());
  if (!stored.deleted) return of_file;
  const std::vector<std::uint8_t>& bits = stored.deleted->bits;
  const auto last = std::find_if(bits.rbegin(), bits.rend(), [](std::uint8_t byte) { return byte != 0; });
  return XXH3_64bits_withSeed(bits.data(), bits.rend() - last, of_file);
}

std::uint64_t hash_of_others(const std::vector<table_ptr>& tables, std::uint32_t leader) {
  std::uint64_t all = 0;
  for (std::uint32_t place = 0; place < tables.size(); ++place) {
    if (place == leader) continue;
    // A restart may list the segments in another order.
    std::uint64_t of_table = 0;
    for (const auto& each : tables[place]->segments) of_table += hash_of(*each);
    all = values::combine_hashes(all, of_table);
  }
  return all;
}

}  // namespace

view_coverage::view_coverage(const materialization& view, const snapshot& catalog,
                             std::optional<std::uint64_t> definition)
    : storage(table_with_id(catalog, view.storage)) {
  for (const object_id id : view.tables) tables.push_back(table_with_id(catalog, id));
  // The largest leads, unless parts that divide another still hold.
  leader = std::ranges::max_element(tables, {}, &table_version::rows) - tables.begin();
  if (!storage->parts.empty()) {
    const view_part& newest = *storage->parts.back();
    if (newest.leader != leader && newest.others == hash_of_others(tables, newest.leader))
      leader = newest.leader;
  }
  const std::uint64_t others = hash_of_others(tables, leader);
  const segment_list& segments = tables.at(leader)->segments;
  std::unordered_map<std::uint64_t, std::size_t> unclaimed;
  for (std::size_t place = 0; place < segments.size(); ++place) unclaimed[hash_of(*segments[place])] = place;
  std::vector<bool> is_covered(segments.size());
  for (const auto& part : storage->parts) {
    const bool holds =
        part->leader == leader && part->others == others &&
        definition.value_or(part->definition) == part->definition &&
        std::ranges::all_of(part->sources, [&](std::uint64_t each) { return unclaimed.contains(each); });
    if (!holds) {
      outdated.push_back(part->id);
      continue;
    }
    for (const std::uint64_t each : part->sources) is_covered[unclaimed.extract(each).mapped()] = true;
    holding.push_back(part);
  }
  for (std::size_t place = 0; place < segments.size(); ++place) {
    if (!is_covered[place]) uncovered_rows += uncovered.emplace_back(segments[place])->live_rows();
  }
}

bool view_coverage::is_behind() const {
  return uncovered_rows > std::min(most_rows_left_to_readers, tables[leader]->rows / parts_of_a_large_table);
}

segment_list view_coverage::segments_of(const part_list& parts) const {
  std::set<std::string_view> names;
  for (const auto& part : parts) names.insert(part->segments.begin(), part->segments.end());
  segment_list found;
  std::ranges::copy_if(storage->segments, std::back_inserter(found),
                       [&](const segment_ptr& each) { return names.contains(each->file.name); });
  return found;
}

view_coverage::fold view_coverage::next_fold(std::uint64_t definition) const {
  const std::uint64_t most_rows = std::max(rows_of_a_part, tables[leader]->rows / parts_of_a_large_table);
  std::random_device chance;
  fold next{.made = {std::uniform_int_distribution<std::int64_t>()(chance),
                     definition,
                     leader,
                     {},
                     hash_of_others(tables, leader)}};
  view_part& made = next.made;
  for (const auto& each : uncovered) {
    if (made.source_rows >= most_rows) break;
    next.segments.push_back(each);
    made.sources.push_back(hash_of(*each));
    made.source_rows += each->live_rows();
  }
  // Sizes at least double from the newest part to the oldest, so there are few.
  for (auto part = holding.rbegin(); part != holding.rend(); ++part) {
    const std::uint64_t rows = (*part)->source_rows;
    if (rows > 2 * made.source_rows || rows + made.source_rows > most_rows) continue;
    next.absorbed.push_back(*part);
    made.sources.insert(made.sources.end(), (*part)->sources.begin(), (*part)->sources.end());
    made.source_rows += rows;
  }
  return next;
}

std::vector<const object_rule*> views_over(const std::set<object_id>& tables, const snapshot& catalog) {
  const auto is_listed = [&](object_id id) { return tables.contains(id); };
  std::vector<const object_rule*> found;
  for (const auto& [key, database] : catalog.databases) {
    for (const auto& [id, rule] : database.rules->objects) {
      const auto& view = rule.materialized;
      if (view && view->is_enabled &&
          (is_listed(view->storage) || std::ranges::any_of(view->tables, is_listed)))
        found.push_back(&rule);
    }
  }
  return found;
}

}  // namespace sixty::schema
