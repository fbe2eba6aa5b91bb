#include "actors/lib/exec/text_interner.hpp"

#include <algorithm>

#include "actors/lib/exec/text_words.hpp"

namespace sixty::exec {
namespace {

constexpr std::uint64_t hash_of_null = 1;

/// A chunk's texts and their hashes. A NULL is an empty text with a hash of its own.
class hashed_texts {
 public:
  hashed_texts(const vectors::column& flat, std::size_t rows) : texts(flat.as<std::string_view>()) {
    hashes[0] = hash_of_null;  // The compiler cannot tell that there is a row.
    for (std::size_t row = 0; row < rows; ++row) hashes[row] = hash_bytes(texts[row]);
    if (flat.nulls == nullptr) return;
    auto* emptied = reinterpret_cast<std::string_view*>(emptied_.data());
    for (std::size_t row = 0; row < rows; ++row) {
      const bool is_null = flat.nulls[row] != 0;
      emptied[row] = {texts[row].data(), is_null ? 0 : texts[row].size()};
      hashes[row] = is_null ? hash_of_null : hashes[row];
    }
    texts = emptied;
  }

  const std::string_view* texts;
  per_row<std::uint64_t> hashes;

 private:
  alignas(std::string_view) std::array<std::byte, sizeof(per_row<std::string_view>)> emptied_;
};

}  // namespace

void text_interner::clear() {
  index_.reset(size());
  bytes_.clear();
  hashes_.assign(1, hash_of_null);
  *vectors::array_in<std::string_view>(views_, 1) = bytes_.keep_exactly({});
  index_.add_new(hashes_.data(), 1, 0);
  has_null_ = false;
  entries_ = {};
}

void text_interner::make_room(std::size_t count) {
  if (index_.has_room_for(count)) return;
  index_.reset(count);
  index_.add_new(hashes_.data(), size(), 0);
}

void text_interner::insert(const vectors::column& texts, std::size_t rows, std::uint32_t* ids) {
  make_room(size() + rows);
  const hashed_texts given(texts, rows);
  has_null_ = has_null_ || (texts.nulls != nullptr && std::memchr(texts.nulls, 1, rows) != nullptr);
  index_.insert(
      given.hashes.data(), rows, ids,
      [&](std::uint32_t row, std::uint32_t id) { return same_bytes(given.texts[row], kept()[id]); },
      [&](std::uint32_t row) {
        views_.push(bytes_.keep(given.texts[row]));
        hashes_.push_back(given.hashes[row]);
        return size() - 1;
      });
}

void text_interner::find(const vectors::column& texts, std::size_t rows, std::uint32_t* ids) const {
  const hashed_texts given(texts, rows);
  index_.find(given.hashes.data(), rows, ids,
              [&](std::uint32_t row, std::uint32_t id) { return same_bytes(given.texts[row], kept()[id]); });
}

std::size_t text_interner::memory() const {
  const std::size_t arrays = views_.size() + size() * sizeof(std::uint64_t);
  return arrays + arrays / 2 + bytes_.memory() + hash_index::memory_for(size() + size() / 8);
}

const vectors::dictionary& text_interner::entries() {
  if (entries_.size == size() && has_null_ == (entries_.entries.nulls != nullptr)) return entries_;
  entries_ = {vectors::new_dictionary_id(), size(), {.held = layout::bytes, .values = kept()}};
  if (has_null_) {
    auto* nulls = vectors::array_in<std::uint8_t>(nulls_, size());
    std::fill_n(nulls, size(), 0);
    nulls[0] = 1;
    entries_.entries.nulls = nulls;
  }
  return entries_;
}

}  // namespace sixty::exec
