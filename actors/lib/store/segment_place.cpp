#include "actors/lib/store/segment_place.hpp"

#include <xxhash.h>

#include "actors/lib/store/read_ahead.hpp"
#include "actors/lib/store/segment_store.hpp"
#include "messages/base/error.hpp"

namespace sixty::storage {
namespace {

constexpr std::string_view pack_ending = ".pack";

class placed_segment : public os::readable {
 public:
  placed_segment(std::shared_ptr<object_store> store, segment_place place, segment_file segment)
      : store_(std::move(store)), place_(std::move(place)), segment_(std::move(segment)) {}

  std::uint64_t size() const override { return segment_.bytes; }
  bool is_remote() const override { return store_->address()->kind != store_kind::folder; }

  std::size_t read_at(std::uint64_t offset, char* to, std::size_t size) const override {
    const std::size_t wanted = std::min(size, segment_.bytes - std::min(offset, segment_.bytes));
    const std::uint64_t end = place_.offset + segment_.bytes;
    std::size_t got = 0;
    const auto fault =
        attempt([&] { got = store_->open({place_.key, end})->read_at(place_.offset + offset, to, wanted); });
    if (!fault && got == wanted) return got;
    const auto found = store_->find(place_.key);
    if (!found) fail_segment(segment_, "missing from " + store_->name_of(""));
    if (!fault || found->size < end) fail_segment(segment_, "damaged: it has been cut short");
    fail(fault->number, "{}: {}", store_->name_of(place_.key), fault->message);
  }

 private:
  std::shared_ptr<object_store> store_;
  segment_place place_;
  segment_file segment_;
};

}  // namespace

std::string name_of_pack(const std::string& first_segment) {
  return fs::path(first_segment).replace_extension(pack_ending);
}

std::string name_in_pack(const std::string& pack, std::uint64_t offset) {
  return fmt::format("{}-{}.parquet", pack, offset);
}

std::string object_of(const std::string& segment_name) {
  const std::size_t ending = segment_name.find(pack_ending);
  return ending == std::string::npos ? segment_name : segment_name.substr(0, ending + pack_ending.size());
}

segment_place place_in_store(const segment_file& segment) {
  const std::string object = object_of(segment.name);
  return {std::string(segments_folder) + object,
          object == segment.name ? 0 : std::stoull(segment.name.substr(object.size() + 1))};
}

os::readable_ptr open_segment(std::shared_ptr<object_store> store, segment_place place,
                              segment_file segment) {
  return std::make_shared<placed_segment>(std::move(store), std::move(place), std::move(segment));
}

void read_checked(const os::readable_ptr& source, const segment_file& segment,
                  const std::function<void(std::string_view)>& take) {
  XXH3_state_t state{};
  XXH3_64bits_reset(&state);
  read_through(source, [&](std::string_view bytes) {
    XXH3_64bits_update(&state, bytes.data(), bytes.size());
    take(bytes);
  });
  check_checksum(XXH3_64bits_digest(&state), segment);
}

}  // namespace sixty::storage
