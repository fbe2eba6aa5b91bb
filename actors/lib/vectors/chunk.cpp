#include "actors/lib/vectors/chunk.hpp"

#include <algorithm>

#include "actors/lib/vectors/reshape.hpp"

namespace sixty::vectors {

void chunk::reset(std::size_t rows, const std::uint32_t* picked) {
  rows_ = rows;
  picked_ = picked;
  slots_.clear();
  narrowed_.clear();
  buffers_used_ = 0;
}

column_buffer& chunk::next_buffer() {
  if (buffers_used_ == buffers_.size()) buffers_.emplace_back();
  return buffers_[buffers_used_++];
}

void chunk::fetch(std::size_t position) {
  slot& wanted = slots_[position];
  wanted = {wanted.picked != nullptr ? gather(wanted.source, {wanted.picked, rows_}, next_buffer())
                                     : flatten(wanted.source, rows_, next_buffer())};
}

column chunk::flat(std::size_t position) {
  const column dense = (*this)[position];
  return dense.is_flat() ? dense : flatten(dense, rows_, next_buffer());
}

void chunk::add_from(const chunk& source, std::size_t position) {
  const auto [values, earlier] = source.slots_[position];
  if (earlier == nullptr || picked_ == nullptr) return add(values, earlier != nullptr ? earlier : picked_);
  auto known = std::ranges::find(narrowed_, earlier, &decltype(narrowed_)::value_type::first);
  if (known == narrowed_.end()) {
    const column rows = gather({.held = layout::i32, .values = earlier}, {picked_, rows_}, next_buffer());
    known = narrowed_.emplace(known, earlier, rows.as<std::uint32_t>());
  }
  add(values, known->second);
}

void chunk::select(const chunk& source, row_list rows) {
  reset(rows.size(), rows.data());
  for (std::size_t position = 0; position < source.width(); ++position) add_from(source, position);
}

}  // namespace sixty::vectors
