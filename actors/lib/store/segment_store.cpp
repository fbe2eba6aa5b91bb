#include "actors/lib/store/segment_store.hpp"

#include <fcntl.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>

#include "actors/lib/os/fault_point.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

std::optional<job_id> job_that_wrote(const std::string& name) {
  job_id job = 0;
  if (!name.starts_with('j') || !(name.ends_with(".parquet") || name.ends_with(".pack"))) return std::nullopt;
  if (std::from_chars(name.data() + 1, name.data() + name.size(), job).ec != std::errc()) return std::nullopt;
  return job;
}

std::uint64_t checksum_of(const os::file& source) {
  XXH3_state_t state;
  XXH3_INITSTATE(&state);
  XXH3_64bits_reset(&state);
  byte_buffer piece(mebibyte / 4);
  std::uint64_t offset = 0;
  while (const std::size_t got = source.read_at(offset, piece.data(), mebibyte / 4)) {
    XXH3_64bits_update(&state, piece.data(), got);
    offset += got;
  }
  return XXH3_64bits_digest(&state);
}

}  // namespace

void fail_segment(const segment_file& segment, std::string_view state) {
  fail(errc::damaged_segment,
       "The segment {} of distribution {} is {}. Put the file back from a backup, or drop the table and load "
       "it again.",
       segment.name, segment.distribution, state);
}

void check_segment(const fs::path& path, const segment_file& expected) {
  if (!fs::exists(path)) fail_segment(expected, "missing");
  check_checksum(checksum_of(os::file(path, O_RDONLY)), expected);
}

void check_checksum(std::uint64_t found, const segment_file& expected) {
  if (found == expected.checksum) return;
  fail_segment(expected, "damaged: its checksum is not the one it was written with");
}

std::string segment_store::name_for(const flow_id& flow, distribution_id distribution,
                                    std::uint32_t ordinal) {
  return fmt::format("j{}-s{}-d{}-{}.parquet", flow.job, flow.step, distribution, ordinal);
}

std::uint64_t hash_of_name(std::string_view name) { return XXH3_64bits(name.data(), name.size()); }

bool is_left_behind(const std::string& name, const sweep& live) {
  const auto job = job_that_wrote(name);
  return job && *job < live.first_live_job && !std::ranges::binary_search(live.keep, hash_of_name(name));
}

void collect_garbage(const fs::path& folder, const sweep& live) {
  std::vector<std::string> garbage = live.dead;
  if (live.first_live_job > 0 && fs::exists(folder)) {
    for (const auto& entry : fs::directory_iterator(folder)) {
      const std::string name = entry.path().filename();
      if (is_left_behind(name, live)) garbage.push_back(name);
    }
  }
  for (const auto& name : garbage) {
    const fs::path path = folder / fs::path(name).filename();
    if (fs::remove(path)) os::fault_point("garbage-file-deleted");
  }
}

}  // namespace sixty::storage
