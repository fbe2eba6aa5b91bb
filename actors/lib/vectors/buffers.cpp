#include "actors/lib/vectors/buffers.hpp"

#include <algorithm>

namespace sixty::vectors {
namespace {

constexpr std::size_t smallest_block = 256;
constexpr std::size_t largest_block = 256 * kibibyte;

}  // namespace

void text_arena::add_block(std::size_t size) {
  left_ = std::max(size, std::clamp(memory_, smallest_block, largest_block));
  next_ = blocks_.emplace_back().extend(left_);
  memory_ += left_;
}

void text_arena::clear() {
  if (blocks_.empty()) return;
  byte_buffer last = std::move(blocks_.back());
  blocks_.clear();
  next_ = nullptr;
  left_ = memory_ = 0;
  if (last.size() > largest_block) return;
  left_ = memory_ = last.size();
  next_ = blocks_.emplace_back(std::move(last)).data();
}

constant_column::constant_column(const value& given, layout held) : view_(null_column(held)) {
  if (given.null) return;
  view_ = {.held = held, .is_constant = true, .values = element_.extend(sizeof(int128))};
  if (held == layout::bytes) {
    text_.append(given.bytes);
    store(element_.data(), 0, text_.view());
    return;
  }
  if (const auto small = static_cast<std::int64_t>(given.exact);
      holds_integers(held) && small == given.exact) {
    view_.range = {small, small};
    view_.held = narrowest_layout(*view_.range);
  }
  store_value(view_.held, element_.data(), 0, given);
}

}  // namespace sixty::vectors
