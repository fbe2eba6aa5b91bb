#include "actors/lib/segment/encodings.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "actors/lib/segment/thrift.hpp"

namespace sixty::parquet {
namespace {

constexpr unsigned widest_shifted = 56;

/// Packs `Group` numbers at a time, which shortens the chain of dependent shifts. `count` is a multiple of 8.
template <std::size_t Group, class U>
void pack_groups(char* to, const U* numbers, std::size_t count, unsigned width) {
  std::uint64_t pending = 0;
  unsigned used = 0;
  for (std::size_t i = 0; i < count; i += Group) {
    std::uint64_t joined = 0;
#pragma GCC unroll 8
    for (std::size_t k = 0; k < Group; ++k) joined |= std::uint64_t{numbers[i + k]} << (k * width);
    pending |= joined << used;
    store(to, 0, pending);
    used += Group * width;
    to += used / 8;
    pending >>= used & ~7U;
    used %= 8;
  }
}

template <class U>
void pack(byte_buffer& out, const U* numbers, std::size_t count, unsigned width) {
  char* to = out.extend(count * width / 8);
  if (width > widest_shifted) {
    std::memcpy(to, numbers, count * sizeof(U));
  } else if (width > widest_shifted / 2) {
    pack_groups<1>(to, numbers, count, width);
  } else if (width > widest_shifted / 4) {
    pack_groups<2>(to, numbers, count, width);
  } else if (width > widest_shifted / 8) {
    pack_groups<4>(to, numbers, count, width);
  } else if (width > 0) {
    pack_groups<8>(to, numbers, count, width);
  }
}

}  // namespace

void put_bit_packed(byte_buffer& out, std::span<const std::uint32_t> numbers, unsigned width) {
  const std::size_t whole = numbers.size() / 8 * 8;
  pack(out, numbers.data(), whole, width);
  if (whole == numbers.size()) return;
  std::array<std::uint32_t, 8> last{};
  std::ranges::copy(numbers.subspan(whole), last.begin());
  pack(out, last.data(), last.size(), width);
}

void put_packed_run_header(byte_buffer& out, std::size_t count) { put_varint(out, (count + 7) / 8 << 1 | 1); }

void put_packed_run(byte_buffer& out, std::span<const std::uint32_t> numbers, unsigned width) {
  put_packed_run_header(out, numbers.size());
  put_bit_packed(out, numbers, width);
}

void put_repeated_run(byte_buffer& out, std::size_t count, std::uint8_t number) {
  put_varint(out, count << 1);
  out.push(number);
}

template <class T>
void put_deltas(byte_buffer& out, std::span<const T> numbers) {
  using U = std::make_unsigned_t<T>;  // Differences wrap around, as the format intends.
  constexpr std::size_t block = 256;
  constexpr std::size_t miniblock = 64;
  put_varint(out, block);
  put_varint(out, block / miniblock);
  put_varint(out, numbers.size());
  put_zigzag(out, numbers.empty() ? 0 : numbers[0]);

  std::array<U, block> deltas{};
  for (std::size_t first = 1; first < numbers.size(); first += block) {
    const std::size_t count = std::min(block, numbers.size() - first);
    T least = std::numeric_limits<T>::max();
    for (std::size_t i = 0; i < count; ++i) {
      deltas[i] = static_cast<U>(numbers[first + i]) - static_cast<U>(numbers[first + i - 1]);
      least = std::min(least, static_cast<T>(deltas[i]));
    }
    std::fill(deltas.begin() + count, deltas.end(), static_cast<U>(least));
    put_zigzag(out, least);

    std::array<std::uint8_t, block / miniblock> widths{};
    for (std::size_t part = 0; part < widths.size(); ++part) {
      U bits = 0;
      for (std::size_t i = part * miniblock; i < (part + 1) * miniblock; ++i) {
        bits |= deltas[i] -= static_cast<U>(least);
      }
      const auto width = static_cast<unsigned>(std::bit_width(bits));
      widths[part] = width > widest_shifted ? 64 : width;
    }
    out.push(widths);
    for (std::size_t part = 0; part * miniblock < count; ++part) {
      pack(out, &deltas[part * miniblock], miniblock, widths[part]);
    }
  }
}

template void put_deltas(byte_buffer&, std::span<const std::int32_t>);
template void put_deltas(byte_buffer&, std::span<const std::int64_t>);

}  // namespace sixty::parquet
