#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sixty::storage {

enum class record_kind : std::uint8_t { takeover, changes, whole };

/// One object of a commit log. It is stored as "60l", the format's version, the kind, three zero bytes, the
/// three numbers, the payload, and the XXH3 of all that.
struct log_record {
  record_kind kind = record_kind::takeover;
  std::uint64_t writer = 0;
  std::int64_t time = 0;
  /// The checksum of the record before. In a checkpoint, it is that of the last record that it covers.
  std::uint64_t previous = 0;
  std::string_view payload;

  std::string stored() const;
  /// It refers to `stored`. Throws with that name if it is damaged, or of a newer format.
  static log_record read(std::string_view stored, const std::string& name);
  static std::uint64_t checksum_in(std::string_view stored);
};

}  // namespace sixty::storage
