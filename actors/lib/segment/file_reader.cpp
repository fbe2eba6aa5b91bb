#include "actors/lib/segment/file_reader.hpp"

namespace sixty::parquet {

void add_ranges(storage::read_stage& to, const schema_node& column, const row_group_metadata& group) {
  for (std::size_t leaf = column.first_leaf; leaf < column.end_leaf; ++leaf) {
    for (const auto& each : {std::optional(group.chunks[leaf].location), group.chunks[leaf].offsets}) {
      if (each) to.push_back({each->offset, each->offset + each->size});
    }
  }
}

file_reader::file_reader(const os::readable& source)
    : file_reader({os::readable_ptr(), &source}, std::make_shared<const footer>(read_footer(source)),
                  {0, SIZE_MAX}) {}

file_reader::file_reader(os::readable_ptr source, std::shared_ptr<const footer> read, group_range groups)
    : source_(std::move(source)),
      footer_(std::move(read)),
      nodes_(columns_of(*footer_)),
      is_wanted_(nodes_.size(), true),
      groups_{groups.first, std::min(groups.end, footer_->groups.size())},
      cells_(nodes_.size()) {
  for (const schema_node& node : nodes_) {
    columns_.push_back({node.element->name, node.is_nested() ? leaf_type() : node.type});
  }
  for (std::size_t i = 0; i < groups_.first; ++i) rows_passed_ = rows_before_ += footer_->groups[i].rows;
  for (std::size_t i = groups_.first; i < groups_.end; ++i)
    rows_ += static_cast<double>(footer_->groups[i].rows);
}

void file_reader::read_only(std::vector<bool> wanted, std::uint64_t window) {
  is_wanted_ = std::move(wanted);
  if (!source_->is_remote()) return;
  std::vector<storage::read_stage> stages;
  for (std::size_t group = groups_.first; group < groups_.end; ++group) {
    storage::read_stage& stage = stages.emplace_back();
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
      if (is_wanted_[i]) add_ranges(stage, nodes_[i], footer_->groups[group]);
    }
  }
  source_ = storage::read_ahead(source_, std::move(stages), window);
}

void file_reader::open_leaves(const schema_node& node, const row_group_metadata& group) {
  for (const schema_node& child : node.children) open_leaves(child, group);
  if (!node.is_leaf()) return;
  const std::size_t read_ahead =
      std::clamp(16 * mebibyte / group.chunks.size(), 4 * kibibyte, 256 * kibibyte);
  leaves_[node.first_leaf] = std::make_unique<leaf_reader>(
      *source_, *node.element, group.chunks[node.first_leaf].location, node.levels, read_ahead);
}

void file_reader::start_group(const row_group_metadata& group) {
  static const schema_element minutes{.stored = physical_type::int32};
  group_rows_left_ = group.rows;
  if (group.rows == 0) return;
  leaves_.resize(group.chunks.size());
  nested_.resize(nodes_.size());
  offsets_.resize(nodes_.size());
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!is_wanted_[i]) continue;
    open_leaves(nodes_[i], group);
    if (nodes_[i].is_nested()) {
      nested_[i].emplace(nodes_[i], leaves_);
    } else if (const auto& place = group.chunks[nodes_[i].first_leaf].offsets) {
      offsets_[i] = std::make_unique<leaf_reader>(*source_, minutes, *place, level_limits{.definition = 1},
                                                  place->size);
    }
  }
}

void file_reader::end_group() {
  const auto has_next = [](const auto& reader) { return reader && reader->has_next(); };
  require(std::ranges::none_of(nested_, has_next) && std::ranges::none_of(leaves_, has_next),
          "a column has too many values");
  nested_.clear();
  leaves_.clear();
  offsets_.clear();
}

std::size_t file_reader::peek() {
  while (group_rows_left_ == 0) {
    end_group();
    if (groups_.first >= groups_.end) return 0;
    start_group(footer_->groups[groups_.first++]);
  }
  std::size_t rows = group_rows_left_;
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!is_wanted_[i]) continue;
    if (offsets_[i]) rows = std::min(rows, offsets_[i]->peek().size());
    cells_[i] = nested_[i] ? nested_[i]->peek() : leaves_[nodes_[i].first_leaf]->peek();
    rows = std::min(rows, cells_[i].size());
  }
  return rows;
}

void file_reader::pass(std::size_t rows) {
  for (std::size_t i = 0; i < nodes_.size(); ++i) {
    if (!is_wanted_[i]) continue;
    if (offsets_[i]) offsets_[i]->pass(rows);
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
