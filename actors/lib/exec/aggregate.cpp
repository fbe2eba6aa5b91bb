#include "actors/lib/exec/aggregate.hpp"

#include <algorithm>
#include <list>

#include "actors/lib/exec/group_table.hpp"
#include "actors/lib/exec/partitioned_rows.hpp"
#include "actors/lib/exec/spill_fan_out.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;

/// Fills a table of groups and gives them, as often as it takes.
class aggregate_source : public row_source {
 public:
  aggregate_source(query_context& query, const physical::aggregate& plan, std::span<const sql_type> types,
                   typed_source input)
      : query_(query), plan_(plan), types_(types), input_(std::move(input)), memory_(query.memory) {}

  void open() override {
    drop_groups();
    input_.rows->open();
  }

 protected:
  group_table& table() {
    if (!table_) table_ = std::make_unique<group_table>(query_, plan_, input_.types, types_);
    return *table_;
  }

  bool has_room() { return table().size() < most_ids && memory_.try_resize(table().memory()); }

  void start_giving() {
    table().finish();
    is_giving_ = true;
  }

  /// Null once the table has no more, by when it is empty.
  chunk* give() {
    if (!is_giving_) return nullptr;
    query_.check_cancelled();
    chunk* groups = table_->next();
    if (groups == nullptr) drop_groups();
    return groups;
  }

  query_context& query_;
  const physical::aggregate& plan_;
  std::span<const sql_type> types_;
  typed_source input_;

 private:
  void drop_groups() {
    is_giving_ = false;
    // A small table is kept for the next partition, which then touches no fresh pages.
    if (table_ && table_->memory() > query_.memory.floor()) table_.reset();
    if (table_) table_->clear();
    memory_.force(0);
  }

  reservation memory_;
  std::unique_ptr<group_table> table_;
  bool is_giving_ = false;
};

/// Once its memory is refused, it goes on with the groups that it has, and spills the rows of all others to
/// partitions. It then takes each of those in the same way. So a heavy key needs no more room than any other.
class complete_aggregate final : public aggregate_source {
 public:
  using aggregate_source::aggregate_source;

  void open() override {
    spilled_.clear();
    has_read_input_ = false;
    aggregate_source::open();
  }

  chunk* next() override {
    while (true) {
      if (chunk* groups = give()) return groups;
      if (!std::exchange(has_read_input_, true)) {
        consume(*input_.rows, 1);
      } else if (spilled_.empty()) {
        return nullptr;
      } else {
        const partition taken = std::move(spilled_.back());
        spilled_.pop_back();
        const source_ptr rows = read_buffer(query_, taken.rows);
        rows->open();
        consume(*rows, taken.seed + 1);
      }
      start_giving();
    }
  }

 private:
  struct partition {
    row_buffer rows;
    std::uint64_t seed;
  };

  void consume(row_source& rows, std::uint64_t seed) {
    while (chunk* added = rows.next()) {
      query_.check_cancelled();
      table().add(*added);
      if (!has_room() && !plan_.keys.empty()) return consume_frozen(rows, seed);
    }
  }

  void consume_frozen(row_source& rows, std::uint64_t seed) {
    table().freeze();
    partitioned_rows others(query_, input_.types, plan_.keys, spill_fan_out(query_.memory), seed,
                            row_buffer::keeping::on_disk);
    chunk strangers;
    while (chunk* added = rows.next()) {
      query_.check_cancelled();
      strangers.select(*added, table().add_to_known(*added));
      if (strangers.rows() > 0) others.append(strangers);
    }
    for (row_buffer& part : others.finish()) {
      if (part.rows() > 0) spilled_.push_back({std::move(part), seed});
    }
  }

  bool has_read_input_ = false;
  std::list<partition> spilled_;
};

/// Gives its groups early if its memory is refused. If grouping hardly reduces the rows, it passes them
/// straight through for a while before it tries again.
class partial_aggregate final : public aggregate_source {
 public:
  using aggregate_source::aggregate_source;

  void open() override {
    has_ended_ = false;
    rows_grouped_ = 0;
    is_on_trial_ = true;
    aggregate_source::open();
  }

  chunk* next() override {
    while (true) {
      if (chunk* groups = give()) return groups;
      if (has_ended_) return nullptr;
      query_.check_cancelled();
      chunk* added = input_.rows->next();
      if (added == nullptr) {
        has_ended_ = true;
        start_giving();
      } else if (rows_to_pass_ > 0) {
        rows_to_pass_ -= std::min(rows_to_pass_, added->rows());
        return &table().pass_through(*added);
      } else {
        table().add(*added);
        rows_grouped_ += added->rows();
        if (!has_room() || !is_worth_growing()) flush();
      }
    }
  }

 private:
  bool is_reducing() { return rows_grouped_ >= 2 * table().size(); }

  bool is_worth_growing() {
    constexpr std::size_t groups_in_a_trial = 32768;
    constexpr std::size_t cache_bytes = 32 * mebibyte;
    if (is_reducing() || table().size() < groups_in_a_trial) return true;
    if (!std::exchange(is_on_trial_, false)) return table().memory() <= cache_bytes;
    // Among n rows drawn evenly from g groups, about n * n / 2g repeat an earlier one.
    const std::size_t repeats = rows_grouped_ - table().size();
    const std::size_t likely_groups = rows_grouped_ * rows_grouped_ / (2 * repeats + 1);
    return likely_groups * (table().memory() / table().size()) <= cache_bytes;
  }

  void flush() {
    constexpr std::size_t rows_passed_for_each_tried = 32;
    if (!is_reducing()) rows_to_pass_ = rows_grouped_ * rows_passed_for_each_tried;
    rows_grouped_ = 0;
    is_on_trial_ = true;
    start_giving();
  }

  bool has_ended_ = false;
  bool is_on_trial_ = true;
  std::size_t rows_grouped_ = 0;
  std::size_t rows_to_pass_ = 0;
};

}  // namespace

source_ptr make_aggregate(query_context& query, const physical::aggregate& plan,
                          std::span<const sql_type> types, typed_source input) {
  const bool can_be_split = std::ranges::all_of(plan.calls, [](const physical::call& call) {
    return call.function <= aggregate_function::max && !call.distinct;
  });
  if (plan.is_partial && can_be_split && !plan.keys.empty()) {
    return std::make_unique<partial_aggregate>(query, plan, types, std::move(input));
  }
  return std::make_unique<complete_aggregate>(query, plan, types, std::move(input));
}

}  // namespace sixty::exec
