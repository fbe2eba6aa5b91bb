#pragma once

#include "actors/lib/segment/leaf_type.hpp"
#include "actors/lib/segment/page_reader.hpp"

namespace sixty::parquet {

struct schema_node {
  /// In the footer.
  const schema_element* element = nullptr;
  /// Those that an entry has at least, if this node is there in it.
  level_limits levels;
  /// The leaves below it, among all the file's. It has at least one.
  std::size_t first_leaf = 0;
  std::size_t end_leaf = 0;
  std::vector<schema_node> children;
  /// Of a leaf.
  leaf_type type;

  bool is_leaf() const { return children.empty(); }
  bool repeats() const { return element->occurs == repetition::repeated; }
  bool is_nested() const { return !is_leaf() || repeats(); }
};

/// The root's children. Groups with nothing in them are left out.
std::vector<schema_node> columns_of(const footer& read);

}  // namespace sixty::parquet
