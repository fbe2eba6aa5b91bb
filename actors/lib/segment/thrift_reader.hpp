#pragma once

#include <limits>

#include "actors/lib/segment/byte_cursor.hpp"

namespace sixty::parquet {

/// Reads Thrift's compact protocol. It stands at one value at a time, and skips those that no one takes.
class thrift_reader {
 public:
  explicit thrift_reader(std::string_view bytes) : in_(bytes) {}

  std::string_view rest() const { return in_.rest(); }

  bool boolean() {
    expect(pending_ == is_true || pending_ == is_false);
    return std::exchange(pending_, none) == is_true;
  }
  std::int64_t integer() {
    expect(pending_ >= i8 && pending_ <= i64);
    return std::exchange(pending_, none) == i8 ? in_.take<std::int8_t>() : in_.zigzag();
  }
  /// An integer that is not negative.
  std::uint64_t size(std::int64_t most = std::numeric_limits<std::int64_t>::max()) {
    const std::int64_t number = integer();
    require(number >= 0 && number <= most, "its metadata has an impossible number");
    return number;
  }
  std::uint32_t size32() { return size(std::numeric_limits<std::int32_t>::max()); }
  template <class Enum>
  Enum choice() {
    return static_cast<Enum>(size(std::numeric_limits<std::uint8_t>::max()));
  }
  std::string_view binary() {
    expect(std::exchange(pending_, none) == bytes);
    return in_.take(in_.varint());
  }

  /// Calls `visit` with the id of each field of a structure.
  template <class Visitor>
  void fields(const Visitor& visit) {
    expect(std::exchange(pending_, none) == structure);
    std::int16_t id = 0;
    while (const auto header = in_.take<std::uint8_t>()) {
      id = static_cast<std::int16_t>(header >> 4 != 0 ? id + (header >> 4) : in_.zigzag());
      pending_ = header & 15;
      visit(id);
      skip();
    }
  }

  /// Calls `visit` at each element of a list.
  template <class Visitor>
  void elements(const Visitor& visit) {
    expect(pending_ == list || pending_ == set);
    pending_ = none;
    const auto header = in_.take<std::uint8_t>();
    for (std::uint64_t left = header >> 4 == 15 ? in_.varint() : header >> 4; left > 0; --left) {
      stand_at_element(header & 15);
      visit();
      skip();
    }
  }

 private:
  enum : std::uint8_t {
    none,
    is_true,
    is_false,
    i8,
    i16,
    i32,
    i64,
    real,
    bytes,
    list,
    set,
    map,
    structure,
    uuid
  };
  static constexpr int most_depth = 32;

  static void expect(bool holds) { require(holds, "its metadata is malformed"); }

  /// Every element takes a byte or more, so no list is longer than the file.
  void stand_at_element(std::uint8_t kind) {
    expect(kind != none);
    pending_ = kind == is_true || kind == is_false ? std::uint8_t{i8} : kind;
  }

  void skip() {
    if (pending_ > is_false) skip_value();
    pending_ = none;
  }

  [[gnu::noinline]] void skip_value() {
    expect(++depth_ < most_depth);
    switch (pending_) {
      case real: in_.take(8); break;
      case uuid: in_.take(16); break;
      case bytes: binary(); break;
      case list:
      case set: elements([] {}); break;
      case map: skip_map(); break;
      case structure: fields([](int /*id*/) {}); break;
      default: integer();
    }
    --depth_;
  }

  void skip_map() {
    std::uint64_t left = in_.varint();
    const std::uint8_t kinds = left > 0 ? in_.take<std::uint8_t>() : 0;
    for (; left > 0; --left) {
      stand_at_element(kinds >> 4);
      skip();
      stand_at_element(kinds & 15);
      skip();
    }
  }

  byte_cursor in_;
  std::uint8_t pending_ = structure;
  int depth_ = 0;
};

}  // namespace sixty::parquet
