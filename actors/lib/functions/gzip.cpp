#include "actors/lib/functions/gzip.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>

#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/value.hpp"

namespace sixty::functions {
namespace {

std::uint8_t* as_buffer(const char* bytes) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(bytes));
}

void check_size(std::size_t bytes) {
  if (bytes > max_value_size) {
    fail(errc::overflow, "A value would be longer than the limit of {}.", readable_size(max_value_size));
  }
}

}  // namespace

std::string gzip(std::string_view bytes) {
  if (bytes.empty()) return {};
  // Enough for blocks that are only stored.
  std::string packed(bytes.size() + bytes.size() / 1000 + ISAL_DEF_MAX_HDR_SIZE, '\0');
  const auto stream = std::make_unique_for_overwrite<isal_zstream>();
  isal_deflate_stateless_init(stream.get());
  stream->level = 1;
  stream->gzip_flag = IGZIP_GZIP;
  stream->end_of_stream = 1;
  stream->next_in = as_buffer(bytes.data());
  stream->avail_in = bytes.size();
  stream->next_out = as_buffer(packed.data());
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) fail(errc::internal, "COMPRESS ran out of room.");
  packed.resize(stream->total_out);
  check_size(packed.size());
  return packed;
}

std::string gunzip(std::string_view bytes) {
  if (bytes.empty()) return {};
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_GZIP;
  state->next_in = as_buffer(bytes.data());
  state->avail_in = bytes.size();
  std::string whole;
  while (state->block_state != ISAL_BLOCK_FINISH) {
    const std::size_t filled = whole.size();
    whole.resize(filled + std::max(filled / 2, bytes.size()));
    state->next_out = as_buffer(whole.data() + filled);
    state->avail_out = whole.size() - filled;
    const int outcome = isal_inflate(state.get());
    const bool is_cut_off = state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH;
    if (outcome != ISAL_DECOMP_OK || is_cut_off) {
      fail(errc::not_compressed, "DECOMPRESS was given bytes that are not in gzip's format, or are damaged.");
    }
    whole.resize(whole.size() - state->avail_out);
    check_size(whole.size());
  }
  return whole;
}

}  // namespace sixty::functions
