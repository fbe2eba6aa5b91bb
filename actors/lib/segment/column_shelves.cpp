#include "actors/lib/segment/column_shelves.hpp"

#include <algorithm>

namespace sixty::parquet {
namespace {

/// When its bytes were last read, on average, by a sample of its columns. 0 if most have been dropped.
double typical_reading(const shelf& held) {
  constexpr std::size_t most_samples = 61;
  const std::size_t stride = held.slots.size() / most_samples + 1;
  double weighted = 0;
  double sampled = 1;
  for (std::size_t i = 0; i < held.slots.size(); i += stride) {
    weighted += static_cast<double>(held.slots[i]->last_read) * static_cast<double>(held.slots[i]->bytes);
    sampled += static_cast<double>(held.slots[i]->bytes);
  }
  const bool is_mostly_gone = held.bytes_kept < (held.memory->size() - held.memory->room()) / 2;
  return is_mostly_gone ? 0 : weighted / sampled;
}

/// Large enough that little is wasted at its end, and small enough that dropping one is no great loss.
std::size_t slab_size_for(std::uint64_t most_bytes) {
  const std::uint64_t most =
      most_bytes < 16 * slab::huge_page ? most_bytes / 16 : std::max(most_bytes / 64, slab::huge_page);
  return std::bit_floor(std::clamp(most, 64 * kibibyte, 8 * slab::huge_page));
}

}  // namespace

void column_shelves::set_limit(std::uint64_t most_bytes) {
  most_bytes_ = most_bytes;
  if (bytes_held_ <= most_bytes_) return;
  std::vector<std::pair<double, const shelf*>> by_age;
  by_age.reserve(shelves_.size());
  for (const auto& each : shelves_) by_age.emplace_back(typical_reading(*each), each.get());
  std::ranges::sort(by_age);
  for (auto next = by_age.begin(); bytes_held_ > most_bytes_; ++next) drop(*next->second);
}

column_shelves::room column_shelves::admit(column_slot& slot, std::size_t size) {
  shelf* home = find_room(size, std::exchange(slot.last_read, ++clock_));
  if (home == nullptr) return {};
  home->slots.push_back(&slot);
  home->bytes_kept += size;
  slot.home = home;
  slot.bytes = size;
  return {home->memory, home->memory->take(size)};
}

shelf* column_shelves::find_room(std::size_t size, std::uint64_t last_read) {
  if (filling_ != nullptr && filling_->memory->room() >= size) return filling_;
  const std::size_t usual = slab_size_for(most_bytes_);
  const std::size_t wanted = size > usual / 2 ? size : usual;
  if (wanted > most_bytes_) return nullptr;
  for (int refusals = 0; bytes_held_ + wanted > most_bytes_;) {
    const shelf& victim = *shelves_[next_victim_++ % shelves_.size()];
    if (typical_reading(victim) < std::max(static_cast<double>(last_read), 0.5)) {
      drop(victim);
    } else if (++refusals == 4) {
      return nullptr;
    }
  }
  shelf* added = shelves_.emplace_back(std::make_unique<shelf>(shelf{std::make_shared<slab>(wanted)})).get();
  bytes_held_ += added->memory->size();
  if (wanted == usual) filling_ = added;
  return added;
}

void column_shelves::drop(column_slot& slot) {
  shelf* home = std::exchange(slot.home, nullptr);
  if (home == nullptr) return;
  slot.column.reset();
  home->bytes_kept -= slot.bytes;
  std::erase(home->slots, &slot);
  if (home->slots.empty()) drop(*home);
}

void column_shelves::drop(const shelf& victim) {
  dropped_.push_back(victim.memory);
  bytes_held_ -= victim.memory->size();
  for (column_slot* slot : victim.slots) {
    slot->home = nullptr;
    slot->column.reset();
  }
  if (filling_ == &victim) filling_ = nullptr;
  shelves_.erase(std::ranges::find(shelves_, &victim, &std::unique_ptr<shelf>::get));
}

}  // namespace sixty::parquet
