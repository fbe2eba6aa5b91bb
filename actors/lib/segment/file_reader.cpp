#include "actors/lib/segment/file_reader.hpp"

namespace sixty::parquet {
namespace {

bool is_nested(const schema_node& column) { return !column.is_leaf() || column.repeats(); }

}  // namespace

file_reader::file_reader(const os::file& source)
    : source_(source), footer_(read_footer(source)), nodes_(columns_of(footer_)), cells_(nodes_.size()) {
  for (const schema_node& node : nodes_) {
    columns_.push_back({node.element->name, is_nested(node) ? leaf_type() : node.type});
  }
  for (const row_group_metadata& group : footer_.groups) rows_ += static_cast<double>(group.rows);
}

void file_reader::open_leaves(const schema_node& node, const row_group_metadata& group) {
  for (const schema_node& child : node.children) open_leaves(child, group);
  if (!node.is_leaf()) return;
  const std::size_t read_ahead =
      std::clamp(16 * mebibyte / group.chunks.size(), 4 * kibibyte, 256 * kibibyte);
  leaves_.push_back(std::make_unique<leaf_reader>(
      source_, *node.element, group.chunks[node.first_leaf].location, node.levels, read_ahead));
}

void file_reader::start_group(const row_group_metadata& group) {
  group_rows_left_ = group.rows;
  if (group.rows == 0) return;
  for (const schema_node& node : nodes_) open_leaves(node, group);
  nested_.resize(nodes_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (is_nested(nodes_[i])) nested_[i].emplace(nodes_[i], leaves_);
  }
}

void file_reader::end_group() {
  const auto has_next = [](const auto& reader) { return reader && reader->has_next(); };
  require(std::ranges::none_of(nested_, has_next) && std::ranges::none_of(leaves_, has_next),
          "a column has too many values");
  nested_.clear();
  leaves_.clear();
}

std::size_t file_reader::peek() {
  while (group_rows_left_ == 0) {
    end_group();
    if (next_group_ == footer_.groups.size()) return 0;
    start_group(footer_.groups[next_group_++]);
  }
  std::size_t rows = group_rows_left_;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    cells_[i] = nested_[i] ? nested_[i]->peek() : leaves_[nodes_[i].first_leaf]->peek();
    rows = std::min(rows, cells_[i].size());
  }
  return rows;
}

void file_reader::pass(std::size_t rows) {
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (nested_[i]) {
      nested_[i]->pass(rows);
    } else {
      leaves_[nodes_[i].first_leaf]->pass(rows);
    }
  }
  group_rows_left_ -= rows;
  rows_passed_ += rows;
}

}  // namespace sixty::parquet
