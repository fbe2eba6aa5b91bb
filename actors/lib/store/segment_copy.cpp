#include "actors/lib/store/segment_copy.hpp"

#include <xxhash.h>

#include "actors/lib/store/segment_store.hpp"

namespace sixty::storage {
namespace {

class segment_copy : public object_writer {
 public:
  segment_copy(std::unique_ptr<object_writer> to, segment_file expected)
      : to_(std::move(to)), expected_(std::move(expected)) {
    XXH3_64bits_reset(&checksum_);
  }

  void write(std::string_view bytes) override {
    XXH3_64bits_update(&checksum_, bytes.data(), bytes.size());
    to_->write(bytes);
  }

  finished_upload finish() override { return checked().finish(); }
  void publish() override { checked().publish(); }

 private:
  object_writer& checked() const {
    check_checksum(XXH3_64bits_digest(&checksum_), expected_);
    return *to_;
  }

  XXH3_state_t checksum_{};
  std::unique_ptr<object_writer> to_;
  segment_file expected_;
};

}  // namespace

std::unique_ptr<object_writer> checked_writer(std::unique_ptr<object_writer> to, segment_file expected) {
  return std::make_unique<segment_copy>(std::move(to), std::move(expected));
}

}  // namespace sixty::storage
