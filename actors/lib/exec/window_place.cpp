#include "actors/lib/exec/window_place.hpp"

#include <algorithm>

#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::exec {
namespace {

using vectors::array_in;

/// It takes no branch, since partitions of a few rows would make every guess wrong.
std::int64_t choose(bool takes_first, std::int64_t first, std::int64_t second) {
  return second ^ ((first ^ second) & -static_cast<std::int64_t>(takes_first));
}

}  // namespace

void window_place::restart() {
  page_ = {};
  partitions_.last_end = peers_.last_end = 0;
}

bool window_place::advance() {
  if (page_.end() >= all_.size()) return false;
  page_ = all_.page_from(page_.end());
  all_.show(page_, rows_);
  partitions_.has_begins = partitions_.has_ends = peers_.has_begins = peers_.has_ends = false;
  return true;
}

const std::int64_t* window_place::begins_of(stretches& level) const {
  auto* __restrict begins = array_in<std::int64_t>(level.begins, count());
  if (std::exchange(level.has_begins, true)) return begins;
  std::int64_t begin = level.last_begin;
  for (std::int64_t row = first(), i = 0; row < page_.end(); ++row, ++i) {
    begins[i] = begin = choose(page_.marks[i] >= level.starts_at, row, begin);
  }
  level.last_begin = begin;
  return begins;
}

std::int64_t window_place::next_mark(vectors::row_mark least) {
  for (std::int64_t row = page_.end(); row < all_.size();) {
    const sorted_rows::page later = all_.page_around(row);
    const std::uint8_t* end = later.marks + later.count;
    const auto* found =
        std::find_if(later.marks + (row - later.first), end, [=](auto mark) { return mark >= least; });
    row = later.first + (found - later.marks);
    if (found != end) return row;
  }
  return all_.size();
}

const std::int64_t* window_place::ends_of(stretches& level) {
  auto* __restrict ends = array_in<std::int64_t>(level.ends, count());
  if (std::exchange(level.has_ends, true)) return ends;
  if (level.last_end < page_.end()) level.last_end = next_mark(level.starts_at);
  std::int64_t end = level.last_end;
  for (std::int64_t row = page_.end() - 1, i = row - first(); i >= 0; --row, --i) {
    ends[i] = end;
    end = choose(page_.marks[i] >= level.starts_at, row, end);
  }
  return ends;
}

window_place::spans window_place::frames(const physical::frame& bounds) {
  if (!bounds.counts_rows || (!bounds.start && !bounds.end)) {
    return {begins_of(bounds.start ? peers_ : partitions_), ends_of(bounds.end ? peers_ : partitions_)};
  }
  const std::int64_t size = all_.size();
  auto* begins = array_in<std::int64_t>(frame_begins_, count());
  auto* ends = array_in<std::int64_t>(frame_ends_, count());
  vectors::vectorized([=, within = partitions(), count = static_cast<std::int64_t>(count()),
                       start = first() + std::clamp(bounds.start.value_or(-size), -size, size),
                       end = first() + std::clamp(bounds.end.value_or(size), -size, size) + 1] {
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t least = within.begin[i];
      const std::int64_t most = within.end[i];
      const std::int64_t begin = std::min(std::max(start + i, least), most);
      begins[i] = begin;
      ends[i] = std::min(std::max(end + i, begin), most);
    }
  });
  return {begins, ends};
}

}  // namespace sixty::exec
