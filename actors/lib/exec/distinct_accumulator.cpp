// DISTINCT in an aggregate function. A table of pairs of a group and a value lets each pair through once.

#include "actors/lib/exec/aggregate.hpp"
#include "actors/lib/exec/group_totals.hpp"
#include "actors/lib/exec/key_table.hpp"
#include "actors/lib/exec/row_buffer.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;
using vectors::column;

/// It reserves the memory for its pairs itself. Once that is refused, pairs that the table lacks wait on disk
/// for the end, when an aggregate of their own makes them distinct.
class distinct_values final : public accumulator {
 public:
  explicit distinct_values(const call_site& site)
      : site_(site),
        types_{sql_type::of(type_id::int_), site.argument_type(0)},
        plain_call_(site.call),
        memory_(site.query.memory) {
    plain_call_.distinct = false;
    plain_call_.arguments = {value_column};
    of_pairs_.keys = {group_column, value_column};
    for (merge_key& key : plain_call_.order) {
      types_.push_back(site.input_types[key.position]);
      key.position = types_.size() - 1;
      of_pairs_.calls.push_back({aggregate_function::min, {static_cast<std::uint32_t>(key.position)}});
    }
    shared_row_counts own_counts;
    plain_ = make_accumulator({site.query, plain_call_, types_, site.result}, own_counts);
  }

  void clear() override {
    if (seen_) seen_->clear();
    waiting_.reset();
    plain_->clear();
  }

  void add(chunk& input, const grouping& rows) override {
    if (!seen_)
      seen_.emplace(std::vector<key_column>{{layout::i32}, {types_[value_column].held_as()}},
                    site_.query.memory);
    pairs_.reset(rows.rows);
    pairs_.add({.held = layout::i32,
                .values = rows.ids,
                .range = vectors::value_range{0, static_cast<std::int64_t>(rows.groups) - 1}});
    pairs_.add(input[site_.call.arguments[0]]);
    for (const merge_key& key : site_.call.order) pairs_.add_from(input, key.position);
    const std::array both{pairs_[group_column], pairs_[value_column]};
    const auto keys = std::span<const column>(both);
    per_row<std::uint32_t> ids;
    if (waiting_) {
      seen_->find(keys, rows.rows, ids.data(), search_space_);
      per_row<std::uint32_t> unseen;
      picked_.select(pairs_, rows_with_id(ids.data(), rows.rows, no_id, unseen));
      if (picked_.rows() > 0) waiting_->append(picked_);
      return;
    }
    picked_.select(pairs_, seen_->insert(keys, rows.rows, ids.data()));
    if (picked_.rows() > 0) pass_on(picked_, rows.groups);
    if (seen_->size() < most_ids && memory_.try_resize(seen_->memory())) return;
    seen_->prepare_to_find(0);
    search_space_.forget();
    waiting_.emplace(site_.query, types_, row_buffer::keeping::on_disk);
  }

  void finish(std::size_t groups) override {
    if (seen_ && (waiting_ || seen_->memory() > site_.query.memory.floor())) seen_.reset();
    memory_.force(0);
    if (waiting_) {
      waiting_->finish();
      const source_ptr rest =
          make_aggregate(site_.query, of_pairs_, types_, {read_buffer(site_.query, *waiting_), types_});
      rest->open();
      while (chunk* pairs = rest->next()) pass_on(*pairs, groups);
    }
    waiting_.reset();
    plain_->finish(groups);
  }

  std::size_t showable(std::size_t first, std::size_t count) const override {
    return plain_->showable(first, count);
  }
  column show(std::size_t first, std::size_t count) override { return plain_->show(first, count); }
  std::size_t memory() const override { return plain_->memory(); }

 private:
  static constexpr std::uint32_t group_column = 0;
  static constexpr std::uint32_t value_column = 1;

  void pass_on(chunk& pairs, std::size_t groups) {
    const column ids = with_layout(pairs.flat(group_column), pairs.rows(), layout::i32, widened_);
    plain_->add(pairs, {ids.as<std::uint32_t>(), pairs.rows(), groups});
  }

  call_site site_;
  /// Of a pair, and then of the columns that order it.
  std::vector<sql_type> types_;
  physical::call plain_call_;
  physical::aggregate of_pairs_;
  accumulator_ptr plain_;
  reservation memory_;
  std::optional<key_table> seen_;
  key_table::workspace search_space_;
  std::optional<row_buffer> waiting_;
  chunk pairs_;
  chunk picked_;
  byte_buffer widened_;
};

}  // namespace

accumulator_ptr make_distinct(const call_site& site) { return std::make_unique<distinct_values>(site); }

}  // namespace sixty::exec
