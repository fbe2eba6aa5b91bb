#include "actors/loader/decoders.hpp"

#include <isa-l/igzip_lib.h>
#include <unicode/ucnv.h>
#include <zstd.h>

#include <array>
#include <vector>

#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"

namespace sixty {
namespace {

/// Feeds a streaming decoder from another source.
class decoder : public byte_source {
 public:
  std::size_t read(char* to, std::size_t size) final {
    while (true) {
      if (input_.empty() && !at_end_) {
        input_ = {buffer_.data(), source_->read(buffer_.data(), buffer_.size())};
        at_end_ = input_.empty();
      }
      if (const std::size_t made = decode(to, size); made > 0 || at_end_) return made;
    }
  }

 protected:
  explicit decoder(source_ptr source) : source_(std::move(source)) {}
  /// Uses up some of `input_`. At the end of the source, it throws rather than give 0 in mid-stream.
  virtual std::size_t decode(char* to, std::size_t size) = 0;

  [[noreturn]] static void fail_damaged(std::string_view format) {
    fail(errc::bad_file, "Its {} data is damaged or cut off. Copy or compress it again.", format);
  }

  std::string_view input_;
  bool at_end_ = false;

 private:
  source_ptr source_;
  std::vector<char> buffer_ = std::vector<char>(256 * kibibyte);
};

class gzip_decoder : public decoder {
 public:
  explicit gzip_decoder(source_ptr source) : decoder(std::move(source)) { isal_inflate_init(&state_); }

 private:
  std::size_t decode(char* to, std::size_t size) override {
    if (state_.block_state == ISAL_BLOCK_FINISH) {
      // Another member may follow, or the zeros with which some tools fill their last block.
      input_.remove_prefix(std::min(input_.find_first_not_of('\0'), input_.size()));
      if (input_.empty()) return 0;
      isal_inflate_reset(&state_);
    }
    state_.crc_flag = ISAL_GZIP;
    state_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(input_.data()));
    state_.avail_in = input_.size();
    state_.next_out = reinterpret_cast<std::uint8_t*>(to);
    state_.avail_out = size;
    if (isal_inflate(&state_) != ISAL_DECOMP_OK) fail_damaged("gzip");
    input_.remove_prefix(input_.size() - state_.avail_in);
    if (at_end_ && state_.avail_out == size && state_.block_state != ISAL_BLOCK_FINISH) fail_damaged("gzip");
    return size - state_.avail_out;
  }

  inflate_state state_{};
};

class zstd_decoder : public decoder {
 public:
  explicit zstd_decoder(source_ptr source) : decoder(std::move(source)) {}

 private:
  std::size_t decode(char* to, std::size_t size) override {
    if (input_.empty() && !in_frame_) return 0;
    ZSTD_inBuffer in{input_.data(), input_.size(), 0};
    ZSTD_outBuffer out{to, size, 0};
    const std::size_t outcome = ZSTD_decompressStream(state_.get(), &out, &in);
    input_.remove_prefix(in.pos);
    in_frame_ = outcome != 0;
    if (ZSTD_isError(outcome) != 0 || (at_end_ && out.pos == 0 && in_frame_)) fail_damaged("zstd");
    return out.pos;
  }

  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> state_{ZSTD_createDCtx(), ZSTD_freeDCtx};
  bool in_frame_ = false;
};

using converter_ptr = std::unique_ptr<UConverter, decltype(&ucnv_close)>;

converter_ptr open_converter(const std::string& encoding) {
  UErrorCode status = U_ZERO_ERROR;
  converter_ptr opened(ucnv_open(encoding.c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(opened.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  if (U_FAILURE(status) != 0) {
    fail(errc::bad_file, "'{}' is not an encoding. Try windows-1252 or utf-16le.", encoding);
  }
  return opened;
}

class transcoder : public decoder {
 public:
  transcoder(source_ptr source, std::string encoding)
      : decoder(std::move(source)), encoding_(std::move(encoding)), from_(open_converter(encoding_)) {}

 private:
  std::size_t decode(char* to, std::size_t size) override {
    UErrorCode status = U_ZERO_ERROR;
    char* out = to;
    const char* in = input_.data();
    ucnv_convertEx(to_.get(), from_.get(), &out, to + size, &in, in + input_.size(), pivot_.begin(),
                   &pivot_source_, &pivot_target_, pivot_.end(), 0, at_end_ ? 1 : 0, &status);
    offset_ += in - input_.data();
    input_.remove_prefix(in - input_.data());
    if (U_FAILURE(status) != 0 && status != U_BUFFER_OVERFLOW_ERROR) {
      fail(errc::bad_file, "It is not valid {} near byte {}. Name its encoding with --encoding.", encoding_,
           offset_);
    }
    return out - to;
  }

  std::string encoding_;
  converter_ptr from_;
  converter_ptr to_ = open_converter("UTF-8");
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_source_ = pivot_.begin();
  UChar* pivot_target_ = pivot_.begin();
  std::uint64_t offset_ = 0;
};

}  // namespace

source_ptr decompressed(source_ptr source) {
  const std::string start = peek(source, 4);
  if (start.starts_with("\x1F\x8B")) return std::make_unique<gzip_decoder>(std::move(source));
  if (start == "\x28\xB5\x2F\xFD") return std::make_unique<zstd_decoder>(std::move(source));
  return source;
}

source_ptr as_utf8(source_ptr source, const std::string& encoding) {
  std::string start = peek(source, 4);
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_size = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(start.data(), static_cast<std::int32_t>(start.size()), &mark_size, &status);
  const bool has_mark =
      marked != nullptr && static_cast<unsigned char>(start[0]) != '+';  // "+/v8" is UTF-7's mark.
  if (has_mark) source->read(start.data(), mark_size);
  const std::string name = has_mark ? marked : encoding;
  if (ucnv_compareNames(name.c_str(), "UTF-8") == 0) return source;
  return std::make_unique<transcoder>(std::move(source), name);
}

}  // namespace sixty
