#include "actors/lib/text/decoders.hpp"

#include <isa-l/igzip_lib.h>
#include <unicode/ucnv.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/plan/load_options.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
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

  /// Makes `input_` at least half a buffer long, unless the source ends first.
  void top_up() {
    if (input_.size() >= buffer_.size() / 2) return;
    std::size_t filled = input_.size();
    std::memmove(buffer_.data(), input_.data(), filled);
    for (std::size_t got = 1; got > 0 && filled < buffer_.size() / 2; filled += got) {
      got = source_->read(buffer_.data() + filled, buffer_.size() - filled);
    }
    input_ = {buffer_.data(), filled};
  }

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
    if (state_.block_state == ISAL_BLOCK_FINISH || !std::exchange(has_started_, true)) {
      // Another member may follow, or the zeros with which some tools fill their last block.
      input_.remove_prefix(std::min(input_.find_first_not_of('\0'), input_.size()));
      if (input_.empty()) return 0;
      isal_inflate_reset(&state_);
      top_up();  // ISA-L needs a member's header in one buffer.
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
  bool has_started_ = false;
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
    if (ZSTD_getErrorCode(outcome) == ZSTD_error_frameParameter_windowTooLarge) {
      fail(errc::bad_file,
           "It needs a zstd window of more than 128 MiB. Unpack it with `zstd -d --long=31`.");
    }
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
  transcoder(source_ptr source, std::string encoding, loader_rules rules)
      : decoder(std::move(source)),
        encoding_(std::move(encoding)),
        rules_(rules),
        from_(open_converter(encoding_)) {}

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
      fail(errc::bad_file, "It is not valid {} near byte {}. Name its encoding with {}.", encoding_, offset_,
           encoding_option(rules_, "NAME"));
    }
    return out - to;
  }

  std::string encoding_;
  loader_rules rules_;
  converter_ptr from_;
  converter_ptr to_ = open_converter("UTF-8");
  std::array<UChar, 4096> pivot_{};
  UChar* pivot_source_ = pivot_.begin();
  UChar* pivot_target_ = pivot_.begin();
  std::uint64_t offset_ = 0;
};

/// How many of the units, each `width` bytes, are delimiters, digits or line ends in that byte order.
std::size_t count_plain_units(std::string_view text, std::size_t width, bool is_big_endian) {
  std::size_t count = 0;
  for (; text.size() >= width; text.remove_prefix(width)) {
    const std::string_view unit = text.substr(0, width);
    const char low = is_big_endian ? unit.back() : unit.front();
    // Letters are left out, since U+4E00 in one order is an N in the other.
    const bool is_plain = (low >= '\t' && low < 'A') || low == '|';
    if (is_plain && std::cmp_equal(std::ranges::count(unit, '\0'), width - 1)) ++count;
  }
  return count;
}

/// ICU takes UTF-16 with no mark as big-endian, which Windows never writes.
std::string with_byte_order(source_ptr& source, const std::string& encoding, loader_rules rules) {
  UErrorCode status = U_ZERO_ERROR;
  std::string name = ucnv_getName(open_converter(encoding).get(), &status);
  const std::string family = name.substr(0, 6);
  if (family != "UTF-16" && family != "UTF-32") return encoding;
  const std::string start = peek(source, 4 * kibibyte);
  const std::size_t width = family == "UTF-16" ? 2 : 4;
  const std::size_t little = count_plain_units(start, width, false);
  const std::size_t big = count_plain_units(start, width, true);
  if (start.find('\0') == std::string::npos && start.find('\n') != std::string::npos &&
      is_utf8(start.substr(0, start.rfind('\n')))) {
    fail(errc::bad_file, "It is not {}. It looks like UTF-8, for which give {}.", family,
         encoding_option(rules, "utf-8"));
  }
  std::string shown = family + (big > little ? "BE" : "LE");
  if (name != family + "LE" && name != family + "BE") return shown;
  if (name != shown && std::min(little, big) == 0 && little != big) {
    fail(errc::bad_file, "It has the other byte order than {}. Give {}.", name,
         encoding_option(rules, shown));
  }
  return name;
}

}  // namespace

source_ptr decompressed(source_ptr source) {
  const std::string start = peek(source, 4);
  if (start.starts_with("\x1F\x8B")) return std::make_unique<gzip_decoder>(std::move(source));
  // pzstd opens with one of the frames that a reader skips.
  const bool is_skippable = start.size() == 4 && (load<std::uint32_t>(start.data()) &
                                                  ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
  if (start == "\x28\xB5\x2F\xFD" || is_skippable) return std::make_unique<zstd_decoder>(std::move(source));
  return source;
}

source_ptr as_utf8(source_ptr source, const std::string& encoding, loader_rules rules) {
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
  const std::string ordered = has_mark ? name : with_byte_order(source, name, rules);
  return std::make_unique<transcoder>(std::move(source), ordered, rules);
}

void check_is_text(std::string_view sample, loader_rules rules) {
  const std::string_view start = sample.substr(0, 4 * kibibyte);
  const bool is_unicode = is_utf8(start.substr(0, start.rfind('\n')));
  if (sample.starts_with("PAR1") && !is_unicode) {
    fail(errc::bad_file,
         "It is Parquet, which can be read only from a file of its own that is not compressed again.{}",
         rules == loader_rules::copy_into ? " Give FILE_TYPE = 'PARQUET'." : "");
  }
  if (sample.starts_with("PK\x03\x04") || sample.starts_with("\xD0\xCF\x11\xE0")) {
    fail(errc::bad_file, "It is a zip archive or a workbook. Unpack it, or save it as CSV.");
  }
  constexpr std::size_t tar_mark_offset = 257;
  const bool is_tar = sample.find('\0') < tar_mark_offset && sample.size() > tar_mark_offset &&
                      sample.substr(tar_mark_offset).starts_with("ustar");
  const bool is_bzip2 =
      sample.size() > 10 && sample.starts_with("BZh") && sample.substr(4).starts_with("1AY&SY");
  if (is_tar || is_bzip2 || sample.starts_with("\3757zXZ") || sample.starts_with("7z\xBC\xAF") ||
      sample.starts_with("\x04\x22\x4D\x18") || sample.starts_with("\x1F\x8B")) {
    fail(errc::bad_file,
         "It is an archive, or is compressed other than once with gzip or zstd. Unpack it first.");
  }
  if (start.size() < 4) return;
  const bool starts_wide = (start[0] == 0 && start[2] == 0) || (start[1] == 0 && start[3] == 0);
  const std::size_t wide_marks =
      std::max(count_plain_units(start, 2, false), count_plain_units(start, 2, true));
  const auto zeros = static_cast<std::size_t>(std::ranges::count(start, '\0'));
  const bool has_wide_lines = start.find(std::string_view("\n\0", 2)) != std::string_view::npos ||
                              start.find(std::string_view("\0\n", 2)) != std::string_view::npos;
  if (starts_wide || (has_wide_lines && wide_marks > 1 && (!is_unicode || 4 * zeros > start.size()))) {
    const bool is_wider = std::ranges::count(start.substr(0, 4), '\0') == 3;
    const std::string_view name = is_wider ? "utf-32" : "utf-16";
    fail(errc::bad_file, "It looks like {} with no byte order mark. If so, use {}.", ascii_upper(name),
         encoding_option(rules, name));
  }
}

}  // namespace sixty::text
