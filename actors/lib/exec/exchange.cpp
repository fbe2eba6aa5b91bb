#include "actors/lib/exec/exchange.hpp"

#include "actors/lib/exec/partitioned_rows.hpp"
#include "actors/lib/exec/sort.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;

class stored final : public row_source {
 public:
  stored(worker& self, const physical::stored& plan, const exchanged_rows& input,
         std::atomic<std::size_t>& next_morsel)
      : worker_(self), plan_(plan), input_(input), morsels_(self, plan.reads, input.index, next_morsel) {}

  void open() override {
    morsels_.open();
    block_.reset();
  }

  chunk* next() override {
    worker_.query.check_cancelled();
    if (!block_ || next_row_ == block_->rows) {
      block_.reset();
      const auto morsel = morsels_.next();
      if (!morsel) return nullptr;
      const auto& [buffer, index] = input_.blocks[*morsel];
      block_ = buffer->block(index);
      next_row_ = 0;
    }
    shown_.reset(std::min(vectors::chunk_rows, block_->rows - next_row_));
    for (const std::uint32_t position : plan_.columns) {
      shown_.add(vectors::from_row(block_->columns[position].view(), next_row_));
    }
    next_row_ += shown_.rows();
    return &shown_;
  }

 private:
  worker& worker_;
  const physical::stored& plan_;
  const exchanged_rows& input_;
  morsel_cursor morsels_;
  std::shared_ptr<const row_block> block_;
  std::size_t next_row_ = 0;
  chunk shown_;
};

class each_partition final : public row_source {
 public:
  each_partition(worker& self, const physical::each_partition& plan, source_ptr input,
                 std::atomic<std::size_t>& next)
      : worker_(self), plan_(plan), input_(std::move(input)), next_(next) {}

  void open() override { is_within_partition_ = false; }

  chunk* next() override {
    while (true) {
      if (chunk* rows = is_within_partition_ ? input_->next() : nullptr) return rows;
      const std::size_t taken = next_++;
      is_within_partition_ = taken < plan_.count;
      if (!is_within_partition_) return nullptr;
      worker_.partition = taken;
      input_->open();
    }
  }

 private:
  worker& worker_;
  const physical::each_partition& plan_;
  source_ptr input_;
  std::atomic<std::size_t>& next_;
  bool is_within_partition_ = false;
};

}  // namespace

std::vector<row_buffer> collect(query_context& query, const physical::exchange& plan,
                                std::span<const sql_type> types, row_source& rows) {
  rows.open();
  if (!plan.keys.empty()) {
    partitioned_rows parts(query, types, plan.keys, plan.partitions, 0,
                           row_buffer::keeping::while_there_is_room);
    while (chunk* next = rows.next()) parts.append(*next);
    return parts.finish();
  }
  std::vector<row_buffer> all;
  all.emplace_back(query, types);
  while (chunk* next = rows.next()) all[0].append(*next);
  all[0].finish();
  return all;
}

exchanged_rows::exchanged_rows(const physical::exchange& plan, std::vector<std::vector<row_buffer>> collected)
    : buffers(std::move(collected)) {
  for (std::size_t partition = 0; partition < plan.partitions; ++partition) {
    for (const auto& of_worker : buffers) {
      const row_buffer& buffer = of_worker[partition];
      rows += buffer.rows();
      for (std::size_t block = 0; block < buffer.block_count(); ++block) {
        blocks.emplace_back(&buffer, block);
        index.add(partition);
      }
    }
  }
}

source_ptr make_stored(worker& self, const physical::stored& plan, std::span<const sql_type> types,
                       const exchanged_rows& input, std::atomic<std::size_t>& next_morsel) {
  if (plan.order.empty()) return std::make_unique<stored>(self, plan, input, next_morsel);
  std::vector<source_ptr> runs;
  runs.reserve(input.buffers.size());
  for (const auto& of_worker : input.buffers) runs.push_back(read_buffer(self.query, of_worker[0]));
  return runs.size() == 1 ? std::move(runs[0]) : make_merge(self.query, plan.order, types, std::move(runs));
}

source_ptr make_each_partition(worker& self, const physical::each_partition& plan, source_ptr input,
                               std::atomic<std::size_t>& next_partition) {
  return std::make_unique<each_partition>(self, plan, std::move(input), next_partition);
}

}  // namespace sixty::exec
