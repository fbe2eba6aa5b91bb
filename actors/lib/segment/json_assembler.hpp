#pragma once

#include "actors/lib/segment/leaf_reader.hpp"
#include "actors/lib/segment/schema_tree.hpp"

namespace sixty::parquet {

/// Puts the rows of a list, map or structure together from its leaves, as JSON.
class json_assembler {
 public:
  /// `leaves` are all the file's, for one row group.
  json_assembler(const schema_node& column, std::span<const std::unique_ptr<leaf_reader>> leaves)
      : column_(&column), leaves_(leaves) {}

  /// One or more of the next rows, as a leaf_reader gives its entries.
  std::span<const cell> peek();
  void pass(std::size_t count) { next_ += count; }
  bool has_next() const { return next_ < rows_.size() || first_leaf(*column_).has_next(); }

 private:
  leaf_reader& first_leaf(const schema_node& node) const { return *leaves_[node.first_leaf]; }
  bool pass_if_absent(const schema_node& node);
  template <class Writer>
  void put_repeats(const schema_node& repeated, std::string_view brackets, const Writer& put_one);
  void put_field(const schema_node& node);
  void put_value(const schema_node& node);
  void put_list(const schema_node& list);
  void put_map(const schema_node& pairs);

  const schema_node* column_;
  std::span<const std::unique_ptr<leaf_reader>> leaves_;
  byte_buffer text_;
  std::vector<cell> rows_;
  std::size_t next_ = 0;
};

}  // namespace sixty::parquet
