#include "actors/lib/segment/decoders.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::parquet {
namespace {

void unpack_singly(const char* packed, unsigned width, std::size_t count, std::uint32_t* to) {
  const std::uint64_t mask = (std::uint64_t{1} << width) - 1;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < count; ++i) {
    to[i] = load<std::uint64_t>(packed + i * width / 8) >> i * width % 8 & mask;
  }
}

void unpack_wide(const char* packed, unsigned width, std::size_t count, std::uint64_t* to) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width);
  for (std::size_t i = 0; i < count; ++i) {
    to[i] = static_cast<std::uint64_t>(load<uint128>(packed + i * width / 8) >> i * width % 8) & mask;
  }
}

#ifdef __x86_64__
/// Eight numbers take `width` bytes. Each half of a vector gets the bytes of four, and each lane picks four
/// bytes and shifts them. A number wider than this may straddle five.
constexpr unsigned widest_picked = 26;

struct lane_plan {
  std::array<std::uint32_t, 8> picks;
  std::array<std::uint32_t, 8> shifts;
};

constexpr auto lane_plans = [] {
  std::array<lane_plan, widest_picked + 1> plans{};
  for (unsigned width = 0; width <= widest_picked; ++width) {
    for (unsigned lane = 0; lane < 8; ++lane) {
      const unsigned first_byte = lane * width / 8 - (lane < 4 ? 0 : width / 2);
      plans[width].picks[lane] = first_byte * 0x01010101 + 0x03020100;
      plans[width].shifts[lane] = lane * width % 8;
    }
  }
  return plans;
}();

[[gnu::target("avx2,bmi2")]] void unpack_with_avx2(const char* packed, unsigned width, std::size_t count,
                                                   std::uint32_t* to) {
  if (width > widest_picked) return unpack_singly(packed, width, count, to);
  const __m256i picks = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lane_plans[width].picks.data()));
  const __m256i shifts =
      _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lane_plans[width].shifts.data()));
  const __m256i mask = _mm256_set1_epi32((1 << width) - 1);
  for (std::size_t i = 0; i < count; i += 8, packed += width) {
    const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(packed + width / 2),
                                              reinterpret_cast<const __m128i*>(packed));
    const __m256i numbers = _mm256_srlv_epi32(_mm256_shuffle_epi8(bytes, picks), shifts);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + i), _mm256_and_si256(numbers, mask));
  }
}
#endif

}  // namespace

bit_unpacker best_bit_unpacker() {
#ifdef __x86_64__
  if (vectors::has_avx2()) return unpack_with_avx2;
#endif
  return unpack_singly;
}

void require_below(std::span<const std::uint32_t> numbers, std::size_t limit) {
  const std::uint32_t greatest = vectors::vectorized([=] {
    std::uint32_t found = 0;
    for (const std::uint32_t next : numbers) found = std::max(found, next);
    return found;
  });
  require(numbers.empty() || greatest < limit, "a code or a level is out of range");
}

hybrid_decoder::hybrid_decoder(std::string_view runs, unsigned width) : in_(runs), width_(width) {
  require(width <= 32, "codes are too wide");
}

hybrid_decoder hybrid_decoder::of_codes(std::string_view bytes) {
  if (bytes.empty()) return {};
  return {bytes.substr(1), static_cast<std::uint8_t>(bytes[0])};
}

hybrid_decoder hybrid_decoder::of_bits(std::string_view bytes) {
  hybrid_decoder bits({}, 1);
  bits.packed_ = bytes.data();
  bits.run_left_ = bytes.size() * 8;
  return bits;
}

void hybrid_decoder::start_run() {
  while (run_left_ == 0) {
    const std::uint64_t header = in_.varint();
    run_left_ = std::min<std::uint64_t>(header >> 1, UINT32_MAX);
    if (header % 2 == 0) {
      packed_ = nullptr;
      const char* number = in_.take((width_ + 7) / 8).data();
      repeated_ = load<std::uint32_t>(number) & ((std::uint64_t{1} << (width_ + 7) / 8 * 8) - 1);
      continue;
    }
    // Some writers leave off the padding of the last run.
    const std::string_view packed = in_.take_up_to(run_left_ * width_);
    packed_ = packed.data();
    run_left_ = width_ == 0 ? run_left_ * 8 : packed.size() * 8 / width_;
  }
}

void hybrid_decoder::refill() {
  start_run();
  given_ = 0;
  held_ = std::min<std::uint64_t>(run_left_, piece_.size());
  run_left_ -= held_;
  if (packed_ == nullptr) {
    std::fill_n(piece_.begin(), held_, repeated_);
    return;
  }
  unpack_(packed_, width_, held_, piece_.data());
  packed_ += held_ * width_ / 8;
}

bool hybrid_decoder::skip_run_of(std::uint32_t number, std::size_t count) {
  if (given_ < held_) return false;
  start_run();
  if (packed_ != nullptr || repeated_ != number || run_left_ < count) return false;
  run_left_ -= count;
  return true;
}

delta_decoder::delta_decoder(std::string_view bytes) : in_(bytes) {
  if (bytes.empty()) return;
  const std::uint64_t block_size = in_.varint();
  miniblocks_ = in_.varint();
  require(miniblocks_ > 0 && block_size >= miniblocks_ && block_size <= INT32_MAX &&
              block_size % (miniblocks_ * 8) == 0,
          "differences come in blocks of an impossible size");
  miniblock_size_ = block_size / miniblocks_;
  left_ = in_.varint();
  last_ = in_.zigzag();
  // The first number is given as a difference of 0 from itself.
  held_ = left_ > 0 ? 1 : 0;
  left_ -= held_;
}

void delta_decoder::start_miniblock() {
  require(left_ > 0, "a page has too few values");
  if (widths_.rest().empty()) {
    least_delta_ = in_.zigzag();
    widths_ = byte_cursor(in_.take(miniblocks_));
  }
  width_ = widths_.take<std::uint8_t>();
  miniblock_left_ = std::min(left_, miniblock_size_);
  left_ -= miniblock_left_;
  const std::string_view packed = in_.take_up_to(miniblock_size_ / 8 * width_);
  require(width_ <= 64 && miniblock_left_ * width_ <= packed.size() * 8, "differences are malformed");
  packed_ = packed.data();
}

void delta_decoder::refill() {
  if (miniblock_left_ == 0) start_miniblock();
  given_ = 0;
  held_ = std::min<std::uint64_t>(miniblock_left_, piece_.size());
  miniblock_left_ -= held_;
  if (width_ > 32) {
    unpack_wide(packed_, width_, held_, wide_piece_.data());
  } else {
    unpack_(packed_, width_, held_, piece_.data());
  }
  packed_ += held_ * width_ / 8;
}

std::string_view delta_decoder::following() const {
  delta_decoder ahead = *this;
  while (ahead.left_ > 0) ahead.start_miniblock();
  return ahead.in_.rest();
}

}  // namespace sixty::parquet
