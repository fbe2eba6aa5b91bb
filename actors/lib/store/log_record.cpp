#include "actors/lib/store/log_record.hpp"

#include <xxhash.h>

#include "messages/base/bytes.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

constexpr std::string_view magic = "60l";
constexpr char version = 1;
constexpr std::size_t header_size = 32;
constexpr std::size_t checksum_size = sizeof(std::uint64_t);

}  // namespace

std::string log_record::stored() const {
  std::string bytes(header_size + payload.size() + checksum_size, '\0');
  magic.copy(bytes.data(), magic.size());
  bytes[3] = version;
  bytes[4] = static_cast<char>(kind);
  store(bytes.data(), 1, writer);
  store(bytes.data(), 2, time);
  store(bytes.data(), 3, previous);
  payload.copy(bytes.data() + header_size, payload.size());
  const std::size_t end = bytes.size() - checksum_size;
  store(bytes.data() + end, 0, XXH3_64bits(bytes.data(), end));
  return bytes;
}

std::uint64_t log_record::checksum_in(std::string_view stored) {
  return load<std::uint64_t>(stored.data() + stored.size() - checksum_size);
}

log_record log_record::read(std::string_view stored, const std::string& name) {
  if (stored.size() < header_size + checksum_size || !stored.starts_with(magic) ||
      checksum_in(stored) != XXH3_64bits(stored.data(), stored.size() - checksum_size)) {
    fail(errc::bad_data_folder,
         "{} is damaged. Put it back from a copy, or use `sixty restore --at` with an earlier time.", name);
  }
  if (stored[3] != version) fail(errc::bad_data_folder, "A newer sixty wrote {}. Upgrade this one.", name);
  return {static_cast<record_kind>(stored[4]), load<std::uint64_t>(stored.data(), 1),
          load<std::int64_t>(stored.data(), 2), load<std::uint64_t>(stored.data(), 3),
          stored.substr(header_size, stored.size() - header_size - checksum_size)};
}

}  // namespace sixty::storage
