#include "actors/lib/segment/leaf_reader.hpp"

namespace sixty::parquet {
namespace {

void take_levels(hybrid_decoder& runs, std::uint32_t limit, std::span<std::uint8_t> to) {
  if (limit == 0) return;
  if (runs.skip_run_of(limit, to.size())) {
    std::ranges::fill(to, limit);
    return;
  }
  runs.read(to.size(), [&](std::span<const std::uint32_t> levels, std::size_t place) {
    require_below(levels, limit + 1);
    std::ranges::copy(levels, &to[place]);
  });
}

}  // namespace

leaf_reader::leaf_reader(const os::readable& source, const schema_element& leaf,
                         const chunk_location& location, level_limits levels, std::size_t read_ahead)
    : pages_(source, location, levels, read_ahead), limits_(levels), values_(leaf) {}

void leaf_reader::read_levels() {
  if (page_left_ == 0) {
    const data_page page = pages_.next();
    page_left_ = page.value_count;
    definition_runs_ = hybrid_decoder(page.definitions, std::bit_width(limits_.definition));
    repetition_runs_ = hybrid_decoder(page.repetitions, std::bit_width(limits_.repetition));
    values_.start(page, pages_);
  }
  levels_held_ = std::min(page_left_, piece_size);
  page_left_ -= levels_held_;
  next_ = cells_held_ = 0;
  take_levels(definition_runs_, limits_.definition, {definitions_.data(), levels_held_});
  take_levels(repetition_runs_, limits_.repetition, {repetitions_.data(), levels_held_});
}

void leaf_reader::refill() {
  if (next_ == levels_held_) read_levels();
  const auto defined = static_cast<std::uint8_t>(limits_.definition);
  const std::size_t present =
      std::count(definitions_.data() + next_, definitions_.data() + levels_held_, defined);
  // The values go to the end of the piece, and are then moved forward to their entries.
  const std::size_t first = levels_held_ - present;
  const std::size_t end = first + (present > 0 ? values_.read({&cells_[first], present}) : 0);
  cells_held_ = end;
  may_have_nulls_ = first != next_;
  if (!may_have_nulls_) return;
  std::size_t from = first;
  for (cells_held_ = next_; cells_held_ < levels_held_; ++cells_held_) {
    const bool has_value = definitions_[cells_held_] == defined;
    if (has_value && from == end) break;
    cells_[cells_held_] = has_value ? cells_[from++] : cell();
  }
}

}  // namespace sixty::parquet
