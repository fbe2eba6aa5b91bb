#include "runtime/tds/packets.hpp"

#include <unicode/ustring.h>

#include <array>

#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::tds {

void fail_malformed(std::string_view what) {
  fail(errc::bad_message, "A TDS message is malformed at {}.", what);
}

std::string from_utf16(std::string_view bytes) {
  if (bytes.size() % 2 != 0) fail_malformed("a text's length");
  std::u16string units(bytes.size() / 2, 0);
  std::ranges::copy(bytes, reinterpret_cast<char*>(units.data()));
  std::string text(3 * units.size(), 0);
  std::int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strToUTF8(text.data(), static_cast<std::int32_t>(text.size()), &length, units.data(),
              static_cast<std::int32_t>(units.size()), &status);
  if (status > U_ZERO_ERROR) {
    fail(errc::bad_argument,
         "A text has half of a surrogate pair, which is no character. Send it as varbinary.");
  }
  text.resize(length);
  return text;
}

void append_utf16(std::string& bytes, std::string_view text) {
  if (has_surrogates(text)) {
    const std::string halves = in_halves(text);
    for (std::string_view rest = halves; !rest.empty();) {
      const char32_t unit = take_character(rest);
      bytes.append({static_cast<char>(unit), static_cast<char>(unit >> 8)});
    }
    return;
  }
  thread_local std::u16string units;
  units.resize(text.size());
  std::int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  u_strFromUTF8WithSub(units.data(), static_cast<std::int32_t>(units.size()), &length, text.data(),
                       static_cast<std::int32_t>(text.size()), 0xFFFD, nullptr, &status);
  bytes.append(reinterpret_cast<const char*>(units.data()), 2 * static_cast<std::size_t>(length));
}

message_reader::message_reader(byte_input input, std::size_t largest)
    : input_(std::move(input)), room_(largest) {
  read_packet();
  first_status_ = status_;
}

void message_reader::read_packet() {
  std::array<std::uint8_t, header_size> header{};
  input_(reinterpret_cast<char*>(header.data()), header.size());
  const auto type = static_cast<packet_type>(header[0]);
  const std::size_t size = header[2] * std::size_t{256} + header[3];
  if (size < header_size || (type_ != packet_type::none && type != type_))
    fail_malformed("a packet's header");
  if (size > room_) fail(errc::bad_message, "A TDS message is over the limit of its size.");
  type_ = type;
  status_ = header[1];
  room_ = room_ - size;
  buffer_.erase(0, std::exchange(taken_, 0));
  buffer_.resize(buffer_.size() + size - header_size);
  input_(buffer_.data() + buffer_.size() - (size - header_size), size - header_size);
}

bool message_reader::fill(std::size_t size) {
  while (buffer_.size() - taken_ < size && !has_last_packet()) read_packet();
  return buffer_.size() - taken_ >= size;
}

bool message_reader::at_end() { return !fill(1); }

std::string_view message_reader::take_rest() {
  fill(SIZE_MAX);
  return take(buffer_.size() - taken_);
}

std::uint8_t message_reader::peek() {
  const auto next = number<std::uint8_t>();
  --taken_;
  return next;
}

void message_reader::skip_rest() {
  while (!at_end()) taken_ = buffer_.size();
}

void packet_writer::send(packet_type type, bool is_last) {
  const std::size_t room = packet_size - header_size;
  std::string packets;
  std::string_view left = pending;
  const auto cut = [&](bool ends) {
    const std::string_view body = left.substr(0, room);
    packets += {static_cast<char>(type), static_cast<char>(ends)};
    append_number(packets, __builtin_bswap16(body.size() + header_size));
    append_number(packets, __builtin_bswap16(session));
    packets += {static_cast<char>(++sequence_), 0};
    packets += body;
    left.remove_prefix(body.size());
  };
  while (left.size() > room) cut(false);
  if (is_last) {
    cut(true);
    sequence_ = 0;
  }
  pending.erase(0, pending.size() - left.size());
  if (!packets.empty()) output_(packets);
}

}  // namespace sixty::tds
