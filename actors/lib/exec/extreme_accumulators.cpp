// MIN and MAX.

#include <limits>

#include "actors/lib/exec/group_totals.hpp"
#include "actors/lib/exec/text_words.hpp"

namespace sixty::exec {
namespace {

using vectors::chunk;
using vectors::column;

template <class T>
constexpr layout layout_of = std::is_same_v<T, double>         ? layout::f64
                             : std::is_same_v<T, std::int64_t> ? layout::i64
                             : std::is_same_v<T, int128>       ? layout::i128
                                                               : layout::bytes;

/// A flat column's values as the type in which they are kept.
template <class T>
const T* values_as(const column& flat, std::size_t rows, byte_buffer& into) {
  if (flat.held == layout_of<T>) return flat.as<T>();
  if constexpr (std::is_same_v<T, double>)
    return as_doubles(flat, rows, sql_type::of(type_id::real), into).as<T>();
  return with_layout(flat, rows, layout_of<T>, into).template as<T>();
}

/// The other way round, for a type that is held so.
column as_result(column kept, std::size_t count, layout held, byte_buffer& into) {
  if (vectors::holds_integers(held)) return narrowed(kept, count, into);
  if (held != layout::f32) return kept;
  std::copy_n(kept.as<double>(), count, vectors::array_in<float>(into, count));
  return {.held = held, .values = into.data(), .nulls = kept.nulls};
}

/// Of a number, without a branch.
template <class T, bool IsMax>
class extreme_number final : public accumulator {
 public:
  explicit extreme_number(const call_site& site) : site_(site) {}

  void clear() override {
    best_.clear();
    empty_.clear();
  }

  void add(chunk& input, const grouping& rows) override {
    const column given = input.flat(site_.call.arguments[0]);
    empty_.add(given.nulls, rows);
    best_.resize(rows.groups, worst);
    if (rows.groups == 1 && vectors::holds_integers(given.held)) {
      if (const auto range = measure_range(given, rows.rows)) {
        if (range->least <= range->greatest)
          best_[0] = better(best_[0], IsMax ? range->greatest : range->least);
        return;
      }
    }
    const T* values = values_as<T>(given, rows.rows, converted_);
    if (given.nulls == nullptr) return offer(rows, [=](std::size_t row) { return values[row]; });
    offer(rows,
          [=, nulls = given.nulls](std::size_t row) { return std::array{values[row], worst}[nulls[row]]; });
  }

  void finish(std::size_t groups) override {
    best_.resize(groups, worst);
    empty_.finish(groups);
  }

  column show(std::size_t first, std::size_t count) override {
    const column kept{.held = layout_of<T>,
                      .values = copy_of(best_, first, count, shown_.values),
                      .nulls = empty_.show(first, count, shown_.nulls)};
    return as_result(kept, count, site_.result.held_as(), converted_);
  }

  std::size_t memory() const override { return memory_of(best_) + empty_.memory(); }

 private:
  using limits = std::numeric_limits<T>;
  static constexpr T worst = limits::has_infinity ? (IsMax ? -limits::infinity() : limits::infinity())
                                                  : (IsMax ? limits::min() : limits::max());

  static T better(T left, T right) { return IsMax ? std::max(left, right) : std::min(left, right); }

  template <class ValueAt>
  void offer(const grouping& rows, ValueAt value_at) {
    T* __restrict best = best_.data();
    const std::uint32_t* ids = rows.ids;
    const std::size_t count = rows.rows;
    // Few groups seldom change, and a store for each row would make the next wait.
    for (std::size_t row = 0; rows.groups <= few_groups && row < count; ++row) {
      const T offered = value_at(row);
      if (IsMax ? offered > best[ids[row]] : offered < best[ids[row]]) best[ids[row]] = offered;
    }
    for (std::size_t row = 0; rows.groups > few_groups && row < count; ++row) {
      best[ids[row]] = better(best[ids[row]], value_at(row));
    }
  }

  call_site site_;
  std::vector<T> best_;
  empty_groups empty_;
  byte_buffer converted_;
  vectors::column_buffer shown_;
};

/// A value for each group, from a column of the input.
template <class T>
class kept_values {
 public:
  static constexpr bool is_text = std::is_same_v<T, std::string_view>;

  void clear() {
    kept.clear();
    texts_.clear();
    live_bytes_ = 0;
  }
  void grow(std::size_t groups) {
    if constexpr (is_text) {
      kept.resize(groups, *vectors::null_column(layout::bytes).as<T>());
    } else {
      kept.resize(groups);
    }
  }
  void read(const column& flat, std::size_t rows) { offered_ = values_as<T>(flat, rows, converted_); }

  /// Negative if the row's is less than the group's.
  int compare(std::uint32_t row, std::uint32_t group) const {
    if constexpr (is_text) {
      return compare_bytes(offered_[row], kept[group]);
    } else {
      return (offered_[row] > kept[group]) - (offered_[row] < kept[group]);
    }
  }
  /// A text is only borrowed, until `keep`.
  void take(std::uint32_t row, std::uint32_t group) {
    if constexpr (is_text) live_bytes_ += offered_[row].size() - kept[group].size();
    kept[group] = offered_[row];
  }
  void keep(vectors::row_list changed_groups) {
    if constexpr (is_text) {
      for (const std::uint32_t group : changed_groups) kept[group] = texts_.keep(kept[group]);
      if (texts_.memory() <= 3 * live_bytes_ + memory_of(kept) + 16 * kibibyte) return;
      vectors::text_arena compact;
      for (T& each : kept) each = compact.keep(each);
      texts_ = std::move(compact);
    }
  }
  std::size_t memory() const { return memory_of(kept) + texts_.memory(); }

  std::vector<T> kept;

 private:
  const T* offered_ = nullptr;
  byte_buffer converted_;
  vectors::text_arena texts_;
  std::size_t live_bytes_ = 0;
};

/// Of a text, or of any value in the order of a second. Values whose orders tie are themselves compared, so
/// that the answer does not depend on which came first.
template <class Value, class Order>
class extreme_value final : public accumulator {
 public:
  explicit extreme_value(const call_site& site)
      : site_(site),
        sign_(site.call.function == aggregate_function::max ? -1 : 1),
        is_ordered_(site.call.arguments.size() > 1) {}

  void clear() override {
    values_.clear();
    orders_.clear();
    states_.clear();
    last_entries_.clear();
  }

  void add(chunk& input, const grouping& rows) override {
    finish(rows.groups);
    per_row<std::uint32_t> unseen;
    const vectors::row_list offered = rows_worth_offering(input, rows, unseen);
    if (offered.empty()) return;
    picked_.reset(offered.size(), offered.size() < rows.rows ? offered.data() : nullptr);
    for (const std::uint32_t argument : site_.call.arguments) picked_.add_from(input, argument);
    const column given = picked_.flat(0);
    const column order = is_ordered_ ? picked_.flat(1) : given;
    values_.read(given, offered.size());
    if (is_ordered_) orders_.read(order, offered.size());

    per_row<std::uint32_t> changed;
    std::size_t count = 0;
    for (std::uint32_t row = 0; row < offered.size(); ++row) {
      if ((given.nulls != nullptr && given.nulls[row] != 0) ||
          (order.nulls != nullptr && order.nulls[row] != 0))
        continue;
      const std::uint32_t group = rows.ids[offered[row]];
      if (states_[group] != empty && !is_better(row, group)) continue;
      values_.take(row, group);
      if (is_ordered_) orders_.take(row, group);
      if (std::exchange(states_[group], borrowed) != borrowed) changed[count++] = group;
    }
    for (std::size_t i = 0; i < count; ++i) states_[changed[i]] = filled;
    values_.keep({changed.data(), count});
    if (is_ordered_) orders_.keep({changed.data(), count});
  }

  void finish(std::size_t groups) override {
    states_.resize(groups, empty);
    values_.grow(groups);
    if (is_ordered_) orders_.grow(groups);
  }

  column show(std::size_t first, std::size_t count) override {
    column kept{.held = layout_of<Value>, .values = copy_of(values_.kept, first, count, shown_.values)};
    if (std::memchr(&states_[first], empty, count) != nullptr)
      kept.nulls = copy_of(states_, first, count, shown_.nulls);
    return as_result(kept, count, site_.result.held_as(), converted_);
  }

  std::size_t memory() const override {
    return values_.memory() + orders_.memory() + memory_of(states_) + memory_of(last_entries_);
  }

 private:
  // Between chunks, the states serve as a column's NULL flags.
  static constexpr std::uint8_t filled = 0;
  static constexpr std::uint8_t empty = 1;
  static constexpr std::uint8_t borrowed = 2;

  bool is_better(std::uint32_t row, std::uint32_t group) const {
    const int order = is_ordered_ ? orders_.compare(row, group) : 0;
    return sign_ * (order != 0 ? order : values_.compare(row, group)) < 0;
  }

  /// Leaves out rows that can be seen cheaply to repeat their groups' values. When MIN picks a group's
  /// spelling, that is nearly all of them.
  vectors::row_list rows_worth_offering(chunk& input, const grouping& rows, per_row<std::uint32_t>& found) {
    if constexpr (std::is_same_v<Value, std::string_view>) {
      const column given = input[site_.call.arguments[0]];
      if (!is_ordered_ && given.coded != nullptr) return rows_with_other_entries(given, rows, found);
      if (!is_ordered_ && given.is_flat()) return rows_with_other_texts(given.as<Value>(), rows, found);
    }
    return vectors::first_rows(rows.rows);
  }

  vectors::row_list rows_with_other_texts(const Value* texts, const grouping& rows,
                                          per_row<std::uint32_t>& found) const {
    const Value* kept = values_.kept.data();
    const std::uint32_t* ids = rows.ids;
    std::size_t count = 0;
    for (std::uint32_t row = 0, end = rows.rows; row < end; ++row) {
      // A group with no value yet has an empty text too.
      const bool is_new = texts[row].empty() ? states_[ids[row]] == empty || !kept[ids[row]].empty()
                                             : !same_bytes(texts[row], kept[ids[row]]);
      if (is_new) found[count++] = row;
    }
    return {found.data(), count};
  }

  vectors::row_list rows_with_other_entries(const column& given, const grouping& rows,
                                            per_row<std::uint32_t>& found) {
    if (std::exchange(dictionary_, given.coded->id) != given.coded->id) {
      first_entry_ += std::exchange(dictionary_size_, given.coded->size);
    }
    last_entries_.resize(rows.groups);
    std::size_t count = 0;
    with_codes(given, [&, last = last_entries_.data(), first = first_entry_, ids = rows.ids,
                       end = rows.rows](const auto* codes) {
      for (std::uint32_t row = 0; row < end; ++row) {
        if (last[ids[row]] == first + codes[row]) continue;
        last[ids[row]] = first + codes[row];
        found[count++] = row;
      }
    });
    return {found.data(), count};
  }

  call_site site_;
  int sign_;
  bool is_ordered_;
  kept_values<Value> values_;
  kept_values<Order> orders_;
  std::vector<std::uint8_t> states_;
  /// The entries of all the dictionaries that have come are numbered in one run, from 1.
  std::vector<std::uint64_t> last_entries_;
  std::uint64_t first_entry_ = 1;
  std::uint64_t dictionary_ = 0;
  std::size_t dictionary_size_ = 0;
  chunk picked_;
  byte_buffer converted_;
  vectors::column_buffer shown_;
};

template <class Visitor>
accumulator_ptr with_widest_type(const sql_type& type, const Visitor& visit) {
  if (type.held_as() == layout::bytes) return visit(std::string_view());
  if (type.is_float()) return visit(double{});
  return visit(int128{});
}

template <class T>
accumulator_ptr make_extreme_number(const call_site& site) {
  if (site.call.function == aggregate_function::max) return std::make_unique<extreme_number<T, true>>(site);
  return std::make_unique<extreme_number<T, false>>(site);
}

}  // namespace

accumulator_ptr make_extreme(const call_site& site) {
  const sql_type& type = site.argument_type(0);
  if (site.call.arguments.size() == 1 && type.held_as() != layout::bytes) {
    if (type.is_float()) return make_extreme_number<double>(site);
    return type.held_as() == layout::i128 ? make_extreme_number<int128>(site)
                                          : make_extreme_number<std::int64_t>(site);
  }
  return with_widest_type(type, [&]<class Value>(Value) {
    return with_widest_type(site.input_types[site.call.arguments.back()],
                            [&]<class Order>(Order) -> accumulator_ptr {
                              return std::make_unique<extreme_value<Value, Order>>(site);
                            });
  });
}

}  // namespace sixty::exec
