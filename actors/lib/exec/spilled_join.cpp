#include "actors/lib/exec/spilled_join.hpp"

#include <algorithm>

#include "actors/lib/exec/partitioned_rows.hpp"
#include "actors/lib/exec/spill_fan_out.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;

class buffers_in_turn final : public row_source {
 public:
  buffers_in_turn(const query_context& query, buffer_list buffers)
      : query_(query), buffers_(std::move(buffers)) {}

  void open() override {}

  chunk* next() override {
    for (; current_ < buffers_.size(); ++current_) {
      if (!reader_) {
        reader_ = read_buffer(query_, *buffers_[current_]);
        reader_->open();
      }
      if (chunk* rows = reader_->next()) return rows;
      reader_.reset();
      buffers_[current_].reset();
    }
    return nullptr;
  }

 private:
  const query_context& query_;
  buffer_list buffers_;
  std::size_t current_ = 0;
  source_ptr reader_;
};

partitioned_rows partitions_for(query_context& query, const physical::join& plan,
                                std::span<const sql_type> types, std::uint32_t physical::join_key::* side,
                                std::uint64_t seed) {
  physical::positions keys;
  for (const physical::join_key& key : plan.keys) keys.push_back(key.*side);
  const std::size_t count = keys.empty() ? 1 : spill_fan_out(query.memory);
  return {query, types, std::move(keys), count, seed, row_buffer::keeping::on_disk};
}

buffer_list finish_with(const query_context& query, partitioned_rows& parts, row_source& rest) {
  while (chunk* rows = rest.next()) {
    query.check_cancelled();
    parts.append(*rows);
  }
  return share_buffers(parts.finish());
}

std::uint64_t rows_in(const buffer_list& buffers) {
  std::uint64_t rows = 0;
  for (const auto& each : buffers) rows += each->rows();
  return rows;
}

}  // namespace

buffer_list share_buffers(std::vector<row_buffer> buffers) {
  buffer_list shared;
  for (row_buffer& each : buffers) shared.push_back(std::make_shared<row_buffer>(std::move(each)));
  return shared;
}

source_ptr read_buffers(const query_context& query, buffer_list buffers) {
  return std::make_unique<buffers_in_turn>(query, std::move(buffers));
}

buffer_list join_partitioner::of_build(join_table& table, chunk& refused, row_source& rest) const {
  partitioned_rows parts = partitions_for(query_, plan_, table.types(), &physical::join_key::build, seed_);
  chunk rows;
  for (std::size_t first = 0; first < table.rows(); first += vectors::chunk_rows) {
    query_.check_cancelled();
    table.block().show(first, std::min(vectors::chunk_rows, table.rows() - first), rows);
    parts.append(rows);
  }
  table.clear();
  parts.append(refused);
  return finish_with(query_, parts, rest);
}

buffer_list join_partitioner::of_probe(row_source& probe, std::span<const sql_type> types) const {
  partitioned_rows parts = partitions_for(query_, plan_, types, &physical::join_key::probe, seed_);
  return finish_with(query_, parts, probe);
}

spilled_join::spilled_join(query_context& query, const physical::join& plan,
                           std::span<const sql_type> probe_types, std::span<const sql_type> build_types,
                           const buffer_list& build, std::span<const buffer_list> probes)
    : query_(query),
      plan_(plan),
      probe_types_(probe_types),
      table_(query, plan, build_types),
      prober_(query, plan, probe_types) {
  add(build, probes, 1);
}

void spilled_join::add(const buffer_list& build, std::span<const buffer_list> probes, std::uint64_t seed) {
  const std::uint64_t all_rows = rows_in(build);
  for (std::size_t i = 0; i < build.size(); ++i) {
    partition added{build[i], {}, seed, 4 * build[i]->rows() <= 3 * all_rows};
    for (const buffer_list& each : probes) added.probes.push_back(each[i]);
    if (build[i]->rows() == 0 && !keeps_unmatched(plan_.of_probe)) continue;
    if (rows_in(added.probes) == 0 && !keeps_unmatched(plan_.of_build)) continue;
    waiting_.push_back(std::move(added));
  }
}

chunk* spilled_join::next() {
  while (true) {
    if (probe_) {
      if (chunk* rows = prober_.next(*probe_)) return rows;
      probe_.reset();
      is_giving_lone_rows_ = true;
    }
    if (chunk* rows = is_giving_lone_rows_ ? prober_.next_lone_of_build() : nullptr) return rows;
    is_giving_lone_rows_ = false;
    table_.clear();
    if (refused_ != nullptr) {
      refused_ = table_.fill(*build_, refused_);
      start_piece();
    } else if (!waiting_.empty()) {
      start_partition();
    } else {
      return nullptr;
    }
  }
}

void spilled_join::start_partition() {
  current_ = std::move(waiting_.back());
  waiting_.pop_back();
  history_ = {};
  build_ = read_buffers(query_, {std::move(current_.build)});
  refused_ = table_.fill(*build_);
  if (refused_ == nullptr || !current_.is_worth_dividing) return start_piece();
  const join_partitioner again(query_, plan_, current_.seed + 1);
  const buffer_list build = again.of_build(table_, *std::exchange(refused_, nullptr), *build_);
  const buffer_list probe = again.of_probe(*read_buffers(query_, std::move(current_.probes)), probe_types_);
  add(build, {&probe, 1}, current_.seed + 1);
}

void spilled_join::start_piece() {
  table_.finish();
  history_.is_last_piece = refused_ == nullptr;
  const bool is_only_piece = history_.is_last_piece && history_.matched.empty();
  prober_.start(table_, is_only_piece ? nullptr : &history_);
  probe_ = read_buffers(query_, current_.probes);
}

}  // namespace sixty::exec
