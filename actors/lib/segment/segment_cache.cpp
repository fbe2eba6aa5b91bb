#include "actors/lib/segment/segment_cache.hpp"

#include <fcntl.h>

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <unordered_map>

#include "actors/lib/segment/byte_cursor.hpp"
#include "actors/lib/segment/column_decoder.hpp"
#include "actors/lib/segment/column_shelves.hpp"
#include "actors/lib/store/segment_store.hpp"

namespace sixty::parquet {
namespace {

/// What the cache's segments share. The mutex guards their slots too, and is never held while decoding.
struct shared_memory {
  std::mutex mutex;
  std::condition_variable decoded;
  column_shelves shelves;
};

/// Holds the mutex, and afterwards unmaps what was dropped meanwhile.
class cache_lock {
 public:
  explicit cache_lock(shared_memory& shared) : shared_(shared), lock_(shared.mutex) {}
  ~cache_lock() {
    const auto dropped = shared_.shelves.take_dropped();
    lock_.unlock();
  }
  void wait_for_decoding() { shared_.decoded.wait(lock_); }

 private:
  shared_memory& shared_;
  std::unique_lock<std::mutex> lock_;
};

/// Lies in a slab if the cache keeps it, and otherwise on the heap, whose pages serve again and again.
struct owned_column : decoded_column {
  std::shared_ptr<slab> kept;
  byte_buffer passing;
};

/// The places of one file's columns.
class kept_columns {
 public:
  explicit kept_columns(shared_memory& shared) : shared_(shared) {}
  virtual ~kept_columns() = default;

  virtual std::size_t footer_bytes() const = 0;

  /// Under the lock. It can still be read, but keeps nothing.
  void retire() {
    is_retired_ = true;
    for (column_slot& slot : slots_) shared_.shelves.drop(slot);
  }

 protected:
  void make_places(std::size_t count) { slots_.resize(count); }
  std::size_t bytes_of_places() const {
    return kibibyte + slots_.size() * (sizeof(column_slot) + sizeof(owned_column));
  }

  bool is_in_memory(std::size_t place) const {
    const cache_lock lock(shared_);
    return slots_[place].column != nullptr;
  }

  template <class Decoder>
  std::shared_ptr<const vectors::column> read_at(std::size_t place, std::uint64_t rows, bool is_lookup,
                                                 const Decoder& decode) {
    column_slot& slot = slots_[place];
    if (auto found = find_or_claim(slot)) return found;
    try {
      const auto owned = std::make_shared<owned_column>();
      decode([&](std::size_t size) { return allocate(*owned, slot, size, rows, is_lookup); }, *owned);
      std::shared_ptr<const vectors::column> decoded(owned, &owned->view);
      release_claim(slot, decoded);
      return decoded;
    } catch (...) {
      release_claim(slot, nullptr);
      throw;
    }
  }

 private:
  /// Null if it falls to this thread to decode the column.
  std::shared_ptr<const vectors::column> find_or_claim(column_slot& slot) {
    cache_lock lock(shared_);
    while (slot.is_being_decoded) lock.wait_for_decoding();
    if (slot.column) shared_.shelves.note_reading(slot);
    slot.is_being_decoded = !slot.column;
    return slot.column;
  }

  void release_claim(column_slot& slot, const std::shared_ptr<const vectors::column>& decoded) {
    const cache_lock lock(shared_);
    slot.is_being_decoded = false;
    if (!decoded) shared_.shelves.drop(slot);
    if (slot.home != nullptr) slot.column = decoded;
    shared_.decoded.notify_all();
  }

  char* allocate(owned_column& owned, column_slot& slot, std::size_t size, std::uint64_t rows,
                 bool is_lookup) {
    // Fresh memory for long texts can cost more than decoding them, but one lookup is followed by others.
    const bool is_bulky = size > std::max<std::uint64_t>(64 * kibibyte, 18 * rows);
    column_shelves::room room = admit(slot, size, is_bulky && !is_lookup);
    owned.kept = std::move(room.memory);
    if (room.bytes != nullptr) return room.bytes;
    std::size_t space = size + column_alignment;
    void* start = owned.passing.extend(space);
    return static_cast<char*>(std::align(column_alignment, size, start, space));
  }

  column_shelves::room admit(column_slot& slot, std::size_t size, bool waits_for_second_reading) {
    const cache_lock lock(shared_);
    if (!is_retired_ && (!waits_for_second_reading || slot.last_read > 0))
      return shared_.shelves.admit(slot, size);
    shared_.shelves.note_reading(slot);
    return {};
  }

  shared_memory& shared_;
  std::vector<column_slot> slots_;
  bool is_retired_ = false;
};

class others_file final : public cached_file, public kept_columns {
 public:
  others_file(shared_memory& shared, footer read, std::size_t columns)
      : kept_columns(shared), footer_(std::make_shared<const footer>(std::move(read))), columns_(columns) {
    make_places(footer_->groups.size() * columns);
  }

  const std::shared_ptr<const footer>& metadata() const override { return footer_; }
  bool holds(std::size_t row_group, std::size_t column) const override {
    return is_in_memory(row_group * columns_ + column);
  }
  std::shared_ptr<const vectors::column> read(std::size_t row_group, std::size_t column,
                                              const decoder& decode) override {
    return read_at(row_group * columns_ + column, footer_->groups[row_group].rows, false, decode);
  }
  std::size_t footer_bytes() const override {
    return bytes_of_places() + footer_->bytes.size() +
           footer_->groups.size() * footer_->schema.size() * sizeof(chunk_metadata);
  }

 private:
  std::shared_ptr<const footer> footer_;
  std::size_t columns_;
};

class stored_segment final : public cached_segment, public kept_columns {
 public:
  stored_segment(shared_memory& shared, std::filesystem::path path, segment_file file,
                 std::shared_ptr<const storage::cached_copy> copy)
      : kept_columns(shared), path_(std::move(path)), file_(std::move(file)), copy_(std::move(copy)) {
    with_file([&](const os::readable& source) { describe(read_footer(source)); });
    make_places(chunks_.size());
  }

  std::span<const row_group_extent> row_groups() const override { return groups_; }

  std::optional<vectors::value_range> range_of(std::size_t row_group, std::int32_t column_id) const override {
    return chunks_[place_of(row_group, column_id)].range;
  }

  std::shared_ptr<const vectors::column> read(std::size_t row_group, const column_definition& column,
                                              bool is_lookup) override {
    const std::size_t place = place_of(row_group, column.id);
    return read_at(place, groups_[row_group].rows, is_lookup,
                   [&](const column_allocator& allocate, decoded_column& out) {
                     with_file([&](const os::readable& source) {
                       decode_column(source, chunks_[place], allocate, out);
                     });
                   });
  }

  void fetch(std::span<const std::size_t> row_groups,
             std::span<const std::int32_t> column_ids) const override {
    std::vector<storage::byte_range> ranges;
    for (const std::size_t group : row_groups) {
      for (const std::int32_t id : column_ids) {
        const std::size_t place = place_of(group, id);
        const chunk_location& chunk = chunks_[place].location;
        if (!is_in_memory(place)) ranges.push_back({chunk.offset, chunk.offset + chunk.size});
      }
    }
    std::ranges::sort(ranges, {}, &storage::byte_range::first);
    if (copy_ && !ranges.empty()) copy_->fetch(ranges);
  }

  bool is(const std::filesystem::path& path, const segment_file& file) const {
    return file_.checksum == file.checksum && path_.native() == path.native();
  }

  std::size_t footer_bytes() const override {
    return bytes_of_places() + chunks_.size() * sizeof(segment_chunk);
  }

 private:
  template <class Work>
  void with_file(const Work& work) const {
    try {
      copy_ ? work(*copy_) : work(os::file(path_, O_RDONLY));
    } catch (const failure& fault) {
      std::error_code unknown;
      const bool is_missing = !copy_ && !std::filesystem::exists(path_, unknown) && !unknown;
      if (!is_missing && fault.cause().number != errc::bad_file) throw;
      storage::fail_segment(file_, is_missing ? "missing" : "damaged: it does not decode");
    }
  }

  void describe(const footer& read) {
    const auto leaves = std::span(read.schema).subspan(1);
    for (const schema_element& leaf : leaves) positions_.emplace_back(leaf.field_id, positions_.size());
    std::ranges::sort(positions_);
    chunks_.reserve(read.groups.size() * leaves.size());
    std::uint32_t rows = 0;
    for (const row_group_metadata& group : read.groups) {
      require(group.rows <= INT32_MAX - rows && group.chunks.size() == leaves.size(), "it is no segment");
      groups_.push_back({rows, static_cast<std::uint32_t>(group.rows)});
      rows += group.rows;
      for (std::size_t i = 0; i < leaves.size(); ++i) {
        require(group.chunks[i].location.value_count == group.rows, "a column has the wrong number of rows");
        chunks_.push_back(describe_chunk(leaves[i], group.chunks[i]));
      }
    }
  }

  std::size_t place_of(std::size_t row_group, std::int32_t column_id) const {
    const auto found =
        std::ranges::lower_bound(positions_, std::pair<std::int64_t, std::size_t>(column_id, 0));
    if (found == positions_.end() || found->first != column_id)
      storage::fail_segment(file_, "damaged: it lacks a column");
    return row_group * positions_.size() + found->second;
  }

  std::filesystem::path path_;
  segment_file file_;
  std::shared_ptr<const storage::cached_copy> copy_;
  std::vector<row_group_extent> groups_;
  /// Each column's id and position, in order of id.
  std::vector<std::pair<std::int64_t, std::size_t>> positions_;
  /// Row group by row group.
  std::vector<segment_chunk> chunks_;
};

}  // namespace

struct segment_cache::state {
  struct entry {
    std::shared_ptr<kept_columns> segment;
    std::uint64_t last_opened = 0;
  };

  /// `make` is called without the lock, unless the cache has a file of that name which `is_it`.
  template <class File>
  std::shared_ptr<File> open(const std::string& name, const auto& is_it, const auto& make) {
    const auto find = [&]() -> std::shared_ptr<File> {
      const auto found = segments.find(name);
      auto known = found == segments.end() ? nullptr : std::dynamic_pointer_cast<File>(found->second.segment);
      if (!known || !is_it(*known)) return nullptr;
      found->second.last_opened = ++openings;
      return known;
    };
    if (const cache_lock lock(shared); auto found = find()) return found;
    std::shared_ptr<File> opened = make();
    const cache_lock lock(shared);
    if (auto found = find()) return found;
    forget(name);
    segments[name] = {opened, ++openings};
    footer_bytes += opened->footer_bytes();
    keep_to_limit();
    return opened;
  }

  void forget(const std::string& name) {
    const auto found = segments.find(name);
    if (found == segments.end()) return;
    found->second.segment->retire();
    footer_bytes -= found->second.segment->footer_bytes();
    segments.erase(found);
  }

  /// Footers may take up to half of the limit, and columns have the rest.
  void keep_to_limit() {
    if (footer_bytes > most_bytes / 2) {
      std::vector<std::pair<std::uint64_t, std::string>> by_age;
      by_age.reserve(segments.size());
      for (const auto& [name, each] : segments) by_age.emplace_back(each.last_opened, name);
      std::ranges::sort(by_age);
      for (auto next = by_age.begin(); footer_bytes > most_bytes / 8 * 3; ++next) forget(next->second);
    }
    shared.shelves.set_limit(most_bytes - footer_bytes);
  }

  shared_memory shared;
  std::unordered_map<std::string, entry> segments;
  std::uint64_t most_bytes = 0;
  std::uint64_t footer_bytes = 0;
  std::uint64_t openings = 0;
};

segment_cache::segment_cache(std::uint64_t most_bytes) : state_(std::make_unique<state>()) {
  set_limit(most_bytes);
}

segment_cache::~segment_cache() = default;

std::shared_ptr<cached_segment> segment_cache::open(
    const std::filesystem::path& path, const segment_file& file,
    std::shared_ptr<const storage::cached_copy> instead_of_path) {
  return state_->open<stored_segment>(
      file.name, [&](const stored_segment& known) { return known.is(path, file); },
      [&] {
        return std::make_shared<stored_segment>(state_->shared, path, file, std::move(instead_of_path));
      });
}

std::shared_ptr<cached_file> segment_cache::open(const std::string& name, std::size_t columns,
                                                 const std::function<footer()>& read) {
  return state_->open<others_file>(
      name, [](const others_file& /*known*/) { return true; },
      [&] { return std::make_shared<others_file>(state_->shared, read(), columns); });
}

void segment_cache::set_limit(std::uint64_t most_bytes) {
  const cache_lock lock(state_->shared);
  state_->most_bytes = most_bytes;
  state_->keep_to_limit();
}

void segment_cache::forget(const std::string& segment_name) {
  const cache_lock lock(state_->shared);
  state_->forget(segment_name);
  state_->keep_to_limit();
}

void segment_cache::forget_all() {
  const cache_lock lock(state_->shared);
  while (!state_->segments.empty()) state_->forget(state_->segments.begin()->first);
  state_->keep_to_limit();
}

std::uint64_t segment_cache::bytes_held() const {
  const cache_lock lock(state_->shared);
  return state_->footer_bytes + state_->shared.shelves.bytes_held();
}

}  // namespace sixty::parquet
