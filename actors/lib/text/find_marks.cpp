#include "actors/lib/text/find_marks.hpp"

#include <algorithm>
#include <array>
#include <cstring>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "actors/lib/text/find_marks.cpp"
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sixty::text::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t stride = 64;
constexpr hn::CappedTag<std::uint8_t, stride> bytes;

/// A bit for each of the 64 bytes at `text` that lies in [least, most].
HWY_INLINE std::uint64_t matching(const char* text, std::uint8_t least, std::uint8_t most) {
  std::uint64_t bits = 0;
  for (std::size_t at = 0; at < stride; at += hn::Lanes(bytes)) {
    const auto loaded = hn::LoadU(bytes, reinterpret_cast<const std::uint8_t*>(text) + at);
    const auto mask =
        least == most ? hn::Eq(loaded, hn::Set(bytes, least))
                      : hn::Eq(hn::Min(hn::Max(loaded, hn::Set(bytes, least)), hn::Set(bytes, most)), loaded);
    std::uint64_t part = 0;
    hn::StoreMaskBits(bytes, mask, reinterpret_cast<std::uint8_t*>(&part));
    bits |= part << at;
  }
  return bits;
}

HWY_INLINE std::uint64_t matching(const char* text, char byte) { return matching(text, byte, byte); }

/// Writes positions a dozen at a time, whether or not there are so many: that is cheaper than a branch for
/// each.
HWY_INLINE void write_positions(std::uint64_t bits, std::uint32_t base, std::uint32_t* to) {
  do {
#pragma GCC unroll 12
    for (int i = 0; i < 12; ++i, bits &= bits - 1) {
      to[i] = base + hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | 1ULL << 63);
    }
    to += 12;
  } while (bits != 0);
}

found_marks find_marks_here(std::string_view text, char delimiter, std::uint32_t* positions) {
  found_marks found;
  std::uint64_t all_quotes = 0;
  std::uint64_t all_high = 0;
  std::array<char, stride> tail{};
  for (std::size_t at = 0; at < text.size(); at += stride) {
    const char* next = text.data() + at;
    std::uint64_t present = ~0ULL;
    if (const std::size_t left = text.size() - at; left < stride) {
      next = static_cast<const char*>(std::memcpy(tail.data(), next, left));
      present = (1ULL << left) - 1;
    }
    const std::uint64_t breaks = matching(next, '\n') | matching(next, '\r');
    const std::uint64_t quotes = matching(next, '"');
    const std::uint64_t marks = (breaks | quotes | matching(next, delimiter)) & present;
    write_positions(marks, static_cast<std::uint32_t>(at), positions + found.count);
    found.count += hwy::PopCount(marks);
    found.line_breaks += hwy::PopCount(breaks);
    all_quotes |= quotes;
    all_high |= matching(next, 0x80, 0xFF);
  }
  found.any_quote = all_quotes != 0;
  found.all_ascii = all_high == 0;
  return found;
}

std::size_t count_byte_here(std::string_view text, char byte) {
  std::size_t count = 0;
  for (; text.size() >= stride; text.remove_prefix(stride)) {
    count += hwy::PopCount(matching(text.data(), byte));
  }
  for (const char c : text) count += c == byte ? 1 : 0;
  return count;
}

}  // namespace sixty::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sixty::text {

HWY_EXPORT(find_marks_here);
HWY_EXPORT(count_byte_here);

found_marks find_marks(std::string_view text, char delimiter, std::uint32_t* positions) {
  return HWY_DYNAMIC_DISPATCH(find_marks_here)(text, delimiter, positions);
}

std::size_t count_byte(std::string_view text, char byte) {
  return HWY_DYNAMIC_DISPATCH(count_byte_here)(text, byte);
}

}  // namespace sixty::text
#endif
