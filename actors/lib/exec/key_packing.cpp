#include "actors/lib/exec/key_packing.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <ranges>

namespace sixty::exec {
namespace {

using vectors::column;
using vectors::value_range;

template <class Visitor>
void with_values(const column& part, const Visitor& visit) {
  switch (part.held) {
    case layout::u8: return visit(part.as<std::uint8_t>());
    case layout::i16: return visit(part.as<std::int16_t>());
    case layout::i32: return visit(part.as<std::int32_t>());
    default: return visit(part.as<std::int64_t>());
  }
}

/// `earlier` is 0 for a word's first field, and otherwise all ones.
template <class Code>
void add_codes(std::uint64_t* words, std::uint64_t earlier, std::size_t rows, Code code_at) {
  vectors::vectorized([=] {
    for (std::size_t row = 0; row < rows; ++row) words[row] = (words[row] & earlier) | code_at(row);
  });
}

}  // namespace

void key_packing::field::widen(int more_bits) {
  const auto span = static_cast<std::uint64_t>(int128{seen->greatest} - seen->least);
  bits = std::clamp(bits + more_bits, static_cast<int>(std::bit_width(span)), 64);
  // The spare codes go on both sides, though what has never been negative seldom becomes so.
  const bool may_be_negative = seen->least < 0 || bits == 64;
  const std::int64_t lowest = may_be_negative ? std::numeric_limits<std::int64_t>::min() : 0;
  const int128 centred = int128{seen->least} - (mask() - span) / 2;
  least = bits == 64 ? lowest : static_cast<std::int64_t>(std::max<int128>(centred, lowest));
}

std::optional<key_packing> key_packing::make_room(std::span<const column> parts, std::size_t rows,
                                                  bool trusts_ranges) {
  // Past this the keys are hashed anyway, so spare bits cost little and save repacking.
  constexpr int most_thrifty_bits = 28;
  std::optional<key_packing> earlier;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    field& own = fields_[i];
    value_range needed = *range_of(parts[i]);
    const bool is_known =
        parts[i].is_constant || (trusts_ranges && parts[i].range) || (own.seen && own.holds(needed));
    if (!is_known) needed = *measure_range(parts[i], rows);
    if (needed.least > needed.greatest) continue;
    const bool is_first = !own.seen;
    if (!is_first)
      needed = {std::min(needed.least, own.seen->least), std::max(needed.greatest, own.seen->greatest)};
    const bool fits = !is_first && own.holds(needed);
    if (!fits && !earlier) earlier = *this;
    own.seen = needed;
    if (fits) continue;
    if (is_first) own.filler = needed.least;
    const int headroom = bits_ > most_thrifty_bits && own.bits > 0 ? 2 : 1;
    own.widen(is_first ? 0 : headroom);
  }
  if (earlier) place_fields();
  return earlier;
}

void key_packing::place_fields() {
  std::vector<int> used{0};
  bits_ = 0;
  for (field& own : fields_ | std::views::reverse) {
    own.word = std::ranges::find_if(used, [&](int taken) { return taken + own.bits <= 64; }) - used.begin();
    if (own.word == used.size()) used.push_back(0);
    own.shift = own.bits == 0 ? 0 : used[own.word];
    used[own.word] += own.bits;
    bits_ += own.bits;
  }
  words_ = used.size();
}

void key_packing::pack(std::span<const column> parts, std::size_t rows, std::uint64_t* packed) const {
  if (bits_ == 0) std::fill_n(packed, rows, 0);
  for (std::size_t i = parts.size(); i-- > 0;) {
    const field& own = fields_[i];
    if (own.bits == 0) continue;
    std::uint64_t* words = packed + own.word * vectors::chunk_rows;
    const std::uint64_t earlier = own.shift == 0 ? 0 : ~std::uint64_t{0};
    const auto code_of = [least = static_cast<std::uint64_t>(own.least), mask = own.mask(),
                          shift = static_cast<std::uint64_t>(own.shift)](std::uint64_t number) {
      return ((number - least) & mask) << shift;
    };
    if (parts[i].is_constant) {
      add_codes(words, earlier, rows, [code = code_of(0)](std::size_t) { return code; });
      continue;
    }
    with_values(parts[i], [&, nulls = parts[i].nulls, filler = own.filler](const auto* values) {
      if (nulls == nullptr)
        return add_codes(words, earlier, rows, [=](std::size_t row) { return code_of(values[row]); });
      add_codes(words, earlier, rows, [=](std::size_t row) {
        const std::int64_t absent = -std::int64_t{nulls[row]};
        return code_of((values[row] & ~absent) | (filler & absent));
      });
    });
  }
}

void key_packing::drop_outsiders(std::span<const column> parts, std::size_t rows, std::uint32_t* ids) const {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const field& own = fields_[i];
    if (own.holds(*range_of(parts[i]))) continue;
    if (parts[i].is_constant) {
      std::fill_n(ids, rows, no_id);
      return;
    }
    with_values(parts[i], [&, nulls = parts[i].nulls]<class T>(const T* values) {
      using limits = std::numeric_limits<T>;
      const int128 top = int128{own.least} + own.mask();
      const bool holds_none = own.least > limits::max() || top < limits::min();
      const T least = holds_none ? 1 : static_cast<T>(std::max<int128>(own.least, limits::min()));
      const T greatest = holds_none ? 0 : static_cast<T>(std::min<int128>(top, limits::max()));
      vectors::vectorized([=] {
        const auto is_outside = [=](T number) -> std::uint32_t {
          return (number < least) | (number > greatest);
        };
        for (std::size_t row = 0; nulls == nullptr && row < rows; ++row) ids[row] |= -is_outside(values[row]);
        for (std::size_t row = 0; nulls != nullptr && row < rows; ++row) {
          ids[row] |= -(is_outside(values[row]) & (nulls[row] ^ 1U));
        }
      });
    });
  }
}

void key_packing::unpack(std::size_t part, const std::uint64_t* words, std::size_t count,
                         std::int64_t* values) const {
  const field& own = fields_[part];
  vectors::vectorized(
      [=, least = static_cast<std::uint64_t>(own.least), mask = own.mask(), shift = own.shift] {
        for (std::size_t i = 0; i < count; ++i)
          values[i] = static_cast<std::int64_t>((words[i] >> shift & mask) + least);
      });
}

void key_packing::repack(std::size_t part, const key_packing& earlier, const std::uint64_t* from,
                         std::size_t count, std::uint64_t* to) const {
  const field& was = earlier.fields_[part];
  const field& now = fields_[part];
  if (now.bits == 0) return;
  const std::uint64_t change = now.code_of(now.filler) - was.code_of(was.filler);
  add_codes(to, ~std::uint64_t{0}, count,
            [=, mask = was.mask(), down = was.shift, up = now.shift](std::size_t i) {
              return ((from[i] >> down & mask) + change) << up;
            });
}

}  // namespace sixty::exec
