// STRING_AGG. Its values are kept as rows, which can spill, and are sorted by group when the results are
// wanted.

#include <numeric>

#include "actors/lib/exec/group_totals.hpp"
#include "actors/lib/exec/row_buffer.hpp"
#include "actors/lib/exec/sort.hpp"
#include "messages/base/words.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;
using vectors::column;

class text_list final : public accumulator {
 public:
  explicit text_list(const call_site& site)
      : site_(site),
        separator_(site.call.parameter.bytes),
        types_{sql_type::of(type_id::int_), site.argument_type(0), sql_type::of(type_id::bigint)} {
    by_group_.order.push_back({group_column});
    for (const merge_key& key : site.call.order) {
      by_group_.order.push_back({types_.size(), key.descending});
      types_.push_back(site.input_types[key.position]);
    }
    by_group_.order.push_back({arrival_column});
  }

  void clear() override {
    sorted_.reset();
    kept_.reset();
    sizes_.clear();
    texts_ = {};
    rows_left_ = 0;
  }

  void add(chunk& input, const grouping& rows) override {
    sizes_.resize(rows.groups, no_list);
    const column given = input.flat(site_.call.arguments[0]);
    per_row<std::uint32_t> present;
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < rows.rows; ++row) {
      if (given.nulls != nullptr && given.nulls[row] != 0) continue;
      present[count++] = row;
      std::int64_t& size = sizes_[rows.ids[row]];
      size = (size == no_list ? 0 : size + std::ssize(separator_)) +
             std::ssize(given.as<std::string_view>()[row]);
      if (size > std::int64_t{max_value_size}) {
        fail(errc::overflow, "STRING_AGG's result would be longer than the limit of {}.",
             readable_size(max_value_size));
      }
    }
    if (count == 0) return;
    if (!kept_) kept_.emplace(site_.query, types_);
    per_row<std::int64_t> arrivals;
    std::iota(arrivals.begin(), arrivals.begin() + count, kept_->rows());
    added_.reset(count, present.data());
    added_.add({.held = layout::i32, .values = rows.ids}, present.data());
    added_.add_from(input, site_.call.arguments[0]);
    added_.add({.held = layout::i64, .values = arrivals.data()});
    for (const merge_key& key : site_.call.order) added_.add_from(input, key.position);
    kept_->append(added_);
  }

  void finish(std::size_t groups) override {
    sizes_.resize(groups, no_list);
    if (!kept_) return;
    kept_->finish();
    sorted_ = make_sort(site_.query, by_group_, {read_buffer(site_.query, *kept_), types_});
    sorted_->open();
  }

  std::size_t showable(std::size_t first, std::size_t count) const override {
    std::size_t fitting = 0;
    for (std::int64_t bytes = 0; fitting < count && bytes < std::int64_t{mebibyte}; ++fitting)
      bytes += sizes_[first + fitting];
    return fitting;
  }

  column show(std::size_t first, std::size_t count) override {
    texts_.clear();
    auto* lists = vectors::array_in<std::string_view>(shown_.values, count);
    auto* nulls = vectors::array_in<std::uint8_t>(shown_.nulls, count);
    for (std::size_t i = 0; i < count; ++i) {
      nulls[i] = sizes_[first + i] == no_list;
      const std::size_t size = std::max<std::int64_t>(sizes_[first + i], 0);
      write_list(first + i, texts_.room_for(size));
      lists[i] = texts_.take(size);
    }
    return {.held = layout::bytes, .values = lists, .nulls = nulls};
  }

  std::size_t memory() const override { return memory_of(sizes_); }

 private:
  static constexpr std::size_t group_column = 0;
  static constexpr std::size_t text_column = 1;
  static constexpr std::size_t arrival_column = 2;
  static constexpr std::int64_t no_list = -1;

  bool has_row() {
    if (rows_left_ > 0) return true;
    chunk* next = sorted_ ? sorted_->next() : nullptr;
    if (next == nullptr) {
      sorted_.reset();
      return false;
    }
    rows_left_ = next->rows();
    next_group_ =
        with_layout(next->flat(group_column), rows_left_, layout::i32, widened_).as<std::uint32_t>();
    next_text_ = next->flat(text_column).as<std::string_view>();
    return true;
  }

  void write_list(std::size_t group, char* to) {
    for (std::string_view before; has_row() && *next_group_ == group; before = separator_) {
      to = std::ranges::copy(*next_text_, std::ranges::copy(before, to).out).out;
      ++next_group_;
      ++next_text_;
      --rows_left_;
    }
  }

  call_site site_;
  std::string_view separator_;
  std::vector<sql_type> types_;
  physical::sort by_group_;
  /// Of each group's list, in bytes.
  std::vector<std::int64_t> sizes_;
  chunk added_;
  std::optional<row_buffer> kept_;

  source_ptr sorted_;
  std::size_t rows_left_ = 0;
  const std::uint32_t* next_group_ = nullptr;
  const std::string_view* next_text_ = nullptr;
  byte_buffer widened_;
  vectors::text_arena texts_;
  vectors::column_buffer shown_;
};

}  // namespace

accumulator_ptr make_text_list(const call_site& site) { return std::make_unique<text_list>(site); }

}  // namespace sixty::exec
