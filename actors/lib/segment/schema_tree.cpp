#include "actors/lib/segment/schema_tree.hpp"

#include "actors/lib/segment/byte_cursor.hpp"

namespace sixty::parquet {
namespace {

constexpr int most_depth = 200;
constexpr std::size_t most_leaves = 10'000;

struct tree_builder {
  std::vector<schema_node> children_of(const schema_element& parent, level_limits levels, int depth) {
    std::vector<schema_node> children;
    for (std::uint32_t i = 0; i < parent.children; ++i) {
      schema_node child = next_node(levels, depth);
      if (child.end_leaf > child.first_leaf) children.push_back(std::move(child));
    }
    return children;
  }

  schema_node next_node(level_limits levels, int depth) {
    require(next < schema.size(), "its schema is incomplete");
    if (depth > most_depth || leaves == most_leaves) {
      fail(errc::bad_file, "It has over {} fields, or nests them over {} deep. Write it with fewer.",
           most_leaves, most_depth);
    }
    const schema_element& element = schema[next++];
    if (element.occurs != repetition::required) ++levels.definition;
    if (element.occurs == repetition::repeated) ++levels.repetition;
    schema_node node{&element, levels, leaves};
    if (element.stored) {
      node.type = leaf_type(element);
      ++leaves;
    }
    node.children = children_of(element, levels, depth + 1);
    node.end_leaf = leaves;
    return node;
  }

  const std::vector<schema_element>& schema;
  std::size_t next = 1;
  std::size_t leaves = 0;
};

}  // namespace

std::vector<schema_node> columns_of(const footer& read) {
  tree_builder builder{read.schema};
  auto columns = builder.children_of(read.schema[0], {}, 1);
  require(builder.next == read.schema.size(), "its schema has stray fields");
  if (columns.empty()) fail(errc::bad_file, "It has no columns. Leave it out of the load.");
  return columns;
}

}  // namespace sixty::parquet
