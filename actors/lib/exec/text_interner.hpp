#pragma once

#include "actors/lib/exec/hash_index.hpp"

namespace sixty::exec {

/// Keeps one copy of each text, and numbers them. NULL is always number 0. Its columns are flat.
class text_interner {
 public:
  text_interner() { clear(); }

  /// Keeps its memory, and expects as many texts again.
  void clear();
  void insert(const vectors::column& texts, std::size_t rows, std::uint32_t* ids);
  void find(const vectors::column& texts, std::size_t rows, std::uint32_t* ids) const;

  std::size_t size() const { return hashes_.size(); }
  std::size_t memory() const;
  /// The texts by their ids. It is valid until the next change.
  const vectors::dictionary& entries();

 private:
  const std::string_view* kept() const { return reinterpret_cast<const std::string_view*>(views_.data()); }
  void make_room(std::size_t count);

  hash_index index_;
  std::vector<std::uint64_t> hashes_;
  byte_buffer views_;
  vectors::text_arena bytes_;
  bool has_null_ = false;
  byte_buffer nulls_;
  vectors::dictionary entries_;
};

}  // namespace sixty::exec
