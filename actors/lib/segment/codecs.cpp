#include "actors/lib/segment/codecs.hpp"

#include <brotli/decode.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <span>

#include "actors/lib/segment/byte_cursor.hpp"

namespace sixty::parquet {
namespace {

// Each codec gives the bytes that it wrote, or one of these.
constexpr std::int64_t malformed = -1;
constexpr std::int64_t needs_room = -2;

std::int64_t from_snappy(std::string_view stored, std::span<char> to) {
  std::size_t size = to.size();
  if (snappy_uncompress(stored.data(), stored.size(), to.data(), &size) != SNAPPY_OK) return malformed;
  return static_cast<std::int64_t>(size);
}

std::int64_t from_lz4(std::string_view stored, std::span<char> to) {
  const int size = LZ4_decompress_safe(stored.data(), to.data(), static_cast<int>(stored.size()),
                                       static_cast<int>(to.size()));
  return size < 0 ? malformed : size;
}

/// Hadoop puts two sizes before each block. Some writers name this codec and put none.
std::int64_t from_hadoop_lz4(std::string_view stored, std::span<char> to) {
  byte_cursor in(stored);
  std::size_t filled = 0;
  while (in.rest().size() >= 8) {
    const std::size_t size = __builtin_bswap32(in.take<std::uint32_t>());
    const std::string_view block = in.take_up_to(__builtin_bswap32(in.take<std::uint32_t>()));
    if (size > to.size() - filled || std::cmp_not_equal(from_lz4(block, to.subspan(filled, size)), size))
      break;
    filled += size;
  }
  return filled == to.size() ? std::ssize(to) : from_lz4(stored, to);
}

std::int64_t from_zstd(std::string_view stored, std::span<char> to) {
  const std::size_t size = ZSTD_decompress(to.data(), to.size(), stored.data(), stored.size());
  if (ZSTD_isError(size) == 0) return static_cast<std::int64_t>(size);
  if (ZSTD_getErrorCode(size) == ZSTD_error_memory_allocation) throw std::bad_alloc();
  return ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall ? needs_room : malformed;
}

/// A page may have several members, and may have zlib's wrapping in place of gzip's.
std::int64_t from_gzip(std::string_view stored, std::span<char> to) {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  std::size_t filled = 0;
  while (!stored.empty() && filled < to.size()) {
    isal_inflate_init(state.get());
    state->crc_flag = stored.starts_with('\x1f') ? ISAL_GZIP : ISAL_ZLIB;
    state->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(stored.data()));
    state->avail_in = stored.size();
    state->next_out = reinterpret_cast<std::uint8_t*>(&to[filled]);
    state->avail_out = to.size() - filled;
    if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return malformed;
    if (state->block_state != ISAL_BLOCK_FINISH) return state->avail_out == 0 ? needs_room : malformed;
    filled = to.size() - state->avail_out;
    stored.remove_prefix(stored.size() - state->avail_in);
  }
  return static_cast<std::int64_t>(filled);
}

std::int64_t from_brotli(std::string_view stored, std::span<char> to) {
  const std::unique_ptr<BrotliDecoderState, void (*)(BrotliDecoderState*)> state(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  if (!state) throw std::bad_alloc();
  std::size_t left = stored.size();
  std::size_t room = to.size();
  const auto* next_in = reinterpret_cast<const std::uint8_t*>(stored.data());
  auto* next_out = reinterpret_cast<std::uint8_t*>(to.data());
  switch (BrotliDecoderDecompressStream(state.get(), &left, &next_in, &room, &next_out, nullptr)) {
    case BROTLI_DECODER_RESULT_SUCCESS: return static_cast<std::int64_t>(to.size() - room);
    case BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT: return needs_room;
    default: return malformed;
  }
}

std::int64_t run_codec(codec compression, std::string_view stored, std::span<char> to) {
  switch (compression) {
    case codec::none: return static_cast<std::int64_t>(stored.copy(to.data(), to.size()));
    case codec::snappy: return from_snappy(stored, to);
    case codec::gzip: return from_gzip(stored, to);
    case codec::brotli: return from_brotli(stored, to);
    case codec::lz4_hadoop: return from_hadoop_lz4(stored, to);
    case codec::zstd: return from_zstd(stored, to);
    case codec::lz4_raw: return from_lz4(stored, to);
    case codec::lzo:
      fail(errc::bad_file,
           "It is compressed with LZO, which sixty cannot read. Write it again with Snappy or zstd.");
  }
  fail_damaged("it names an unknown codec");
}

}  // namespace

void decompress(codec compression, std::string_view stored, std::size_t size, byte_buffer& out) {
  // Snappy and LZ4, which cannot tell that they need room, never shrink anything by more than this.
  constexpr std::size_t first_ratio = 256;
  const std::size_t start = out.size();
  std::size_t room = std::min(size, (stored.size() + 1) * first_ratio);
  std::int64_t written = 0;
  while (size > 0) {
    out.resize(start);
    written = run_codec(compression, stored, {out.extend(room), room});
    if (room == size || (written != needs_room && std::cmp_not_equal(written, room))) break;
    room = std::min(size, room * 4);
  }
  require(std::cmp_equal(written, size), "a page does not decompress");
}

}  // namespace sixty::parquet
