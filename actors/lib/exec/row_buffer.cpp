#include "actors/lib/exec/row_buffer.hpp"

#include <algorithm>

#include "actors/lib/exec/block_bytes.hpp"
#include "actors/lib/exec/text_size.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

/// Rows with no columns take no memory, and would otherwise never fill a block.
constexpr std::size_t most_rows_in_a_block = 32 * vectors::chunk_rows;

class buffer_reader final : public row_source {
 public:
  buffer_reader(const query_context& query, const row_buffer& rows) : query_(query), rows_(rows) {}

  void open() override {
    next_block_ = 0;
    block_.reset();
  }

  vectors::chunk* next() override {
    query_.check_cancelled();
    if (!block_ || next_row_ == block_->rows) {
      block_.reset();
      if (next_block_ == rows_.block_count()) return nullptr;
      block_ = rows_.block(next_block_++);
      next_row_ = 0;
    }
    block_->show(next_row_, std::min(vectors::chunk_rows, block_->rows - next_row_), shown_);
    next_row_ += shown_.rows();
    return &shown_;
  }

 private:
  const query_context& query_;
  const row_buffer& rows_;
  std::size_t next_block_ = 0;
  std::size_t next_row_ = 0;
  std::shared_ptr<const row_block> block_;
  vectors::chunk shown_;
};

}  // namespace

row_block::row_block(std::span<const sql_type> types) {
  columns.reserve(types.size());
  for (const auto& type : types) columns.emplace_back(type.held_as());
}

void row_block::append(vectors::chunk& added) {
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].append(added[i], added.rows());
  rows += added.rows();
}

void row_block::clear() {
  rows = 0;
  for (auto& each : columns) each.clear();
}

std::size_t row_block::memory() const {
  std::size_t total = 0;
  for (const auto& each : columns) total += each.memory();
  return total;
}

void row_block::show(std::size_t first, std::size_t count, vectors::chunk& into) const {
  into.reset(count);
  for (const auto& each : columns) into.add(vectors::from_row(each.view(), first));
}

void row_block::show(vectors::row_list picked, vectors::chunk& into) const {
  into.reset(picked.size());
  for (const auto& each : columns) into.add(each.view(), picked.data());
}

row_buffer::row_buffer(query_context& query, std::span<const sql_type> types, keeping where,
                       std::size_t block_size)
    : query_(&query), types_(types), where_(where), block_size_(block_size), memory_(query.memory) {}

row_buffer::~row_buffer() {
  for (const auto& each : blocks_) {
    if (!each.kept) query_->spill.discard(each.spilled);
  }
}

void row_buffer::append(vectors::chunk& added) {
  in_pieces(added, std::max<std::size_t>(block_size_, mebibyte),
            [&](vectors::chunk& piece, std::size_t text_bytes) { append_whole(piece, text_bytes); });
}

void row_buffer::append_whole(vectors::chunk& added, std::size_t text_bytes) {
  if (!open_) open_ = std::make_shared<row_block>(types_);
  open_->append(added);
  open_text_bytes_ += text_bytes;
  rows_ += added.rows();
  if (std::max(open_->memory(), open_text_bytes_) >= block_size_ || open_->rows >= most_rows_in_a_block)
    finish();
}

void row_buffer::finish() {
  if (!open_) return;
  const std::size_t size = open_->memory();
  finished_block finished{rows_ - open_->rows, std::move(open_)};
  open_text_bytes_ = 0;
  bytes_ += size;
  // A few rows are not worth a trip to the disk, even when memory is short.
  const bool is_tiny = bytes_ <= 4 * kibibyte;
  if (where_ == keeping::while_there_is_room &&
      (is_tiny || memory_.try_resize_strictly(kept_bytes_ + size))) {
    kept_bytes_ += size;
  } else {
    finished.spilled = query_->spill.write(block_to_bytes(*std::exchange(finished.kept, nullptr)).view());
  }
  blocks_.push_back(std::move(finished));
}

std::shared_ptr<const row_block> row_buffer::block(std::size_t index) const {
  const finished_block& wanted = blocks_[index];
  if (wanted.kept) return wanted.kept;
  return std::make_shared<row_block>(block_from_bytes(query_->spill.read(wanted.spilled), types_));
}

source_ptr read_buffer(const query_context& query, const row_buffer& rows) {
  return std::make_unique<buffer_reader>(query, rows);
}

}  // namespace sixty::exec
