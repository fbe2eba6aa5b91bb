#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "actors/lib/functions/vector_kernel.hpp"
#include "actors/lib/vectors/reshape.hpp"

// Kernels that have a quick way for the usual rows, and leave the others, and every error, to the row
// function.
namespace sixty::functions {

/// A flat or constant column's values.
template <class T>
struct operand_values {
  const T* values = nullptr;
  /// 0 for a constant.
  std::size_t row_mask = 0;

  T operator[](std::size_t row) const { return values[row & row_mask]; }
};

template <class T>
constexpr layout layout_of() {
  if constexpr (std::is_same_v<T, std::string_view>) return layout::bytes;
  if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? layout::f32 : layout::f64;
  return std::array{layout::u8, layout::i16, layout::i32, layout::i64,
                    layout::i128}[std::countr_zero(sizeof(T))];
}

/// The operands and the result of one call. Rows that are NULL need no care, but their numbers may be
/// anything.
class column_work {
 public:
  std::size_t rows() const { return input_.rows; }
  const vectors::column& operand(std::size_t i) const { return input_.operands[i]; }
  bool is_null(std::size_t row) const { return input_.nulls != nullptr && input_.nulls[row] != 0; }

  /// An array, even for a constant. Integers have to fit `T`.
  template <class T>
  const T* flat(std::size_t i) {
    return flat_as(i, layout_of<T>()).template as<T>();
  }
  std::span<const std::string_view> texts(std::size_t i) { return {flat<std::string_view>(i), rows()}; }
  template <class T>
  operand_values<T> each(std::size_t i) {
    const vectors::column given = held_as(i, layout_of<T>());
    return {given.as<T>(), given.is_constant ? 0 : ~std::size_t{0}};
  }

  /// The result's array. `T` has to have room for what the row function gives for rows that are declined.
  template <class T>
  T* results(std::optional<vectors::value_range> range = {}) {
    T* const made = vectors::array_in<T>(own_.values, rows());
    result_ = {.held = layout_of<T>(), .values = made, .range = range};
    return made;
  }
  /// Of the rows that are not declined.
  void set_range(vectors::value_range range) { result_.range = range; }
  /// Sets that by looking at the results, and gives it.
  vectors::value_range measure_range();
  /// The result is that operand.
  void pass_on(std::size_t i);

  /// Room for a text and its slack, of which `take` then keeps the start.
  char* room_for(std::size_t size) {
    if (text_.memory() > most_text_for_a_chunk) [[unlikely]]
      check_one_row();
    return text_.room_for(size);
  }
  std::string_view take(std::size_t size) { return text_.take(size); }
  std::string_view keep(std::string_view text) {
    text.copy(room_for(text.size()), text.size());
    return take(text.size());
  }

  /// Leaves a row to the row function. Rows have to come in order.
  void decline(std::size_t row) { declined_[declined_count_++] = static_cast<std::uint16_t>(row); }
  void decline_all();
  /// A text still has to be some valid view.
  void set_null(std::size_t row);

 private:
  friend class partial_kernel;

  vectors::column held_as(std::size_t i, layout held);
  vectors::column flat_as(std::size_t i, layout held);
  const std::uint8_t* nulls() const;
  void check_one_row() const;

  kernel_input input_;
  vectors::column result_;
  vectors::column_buffer own_;
  bool has_own_nulls_ = false;
  vectors::text_arena text_;
  std::vector<std::pair<byte_buffer, vectors::column_buffer>> reshaped_;
  std::array<std::uint16_t, vectors::chunk_rows> declined_{};
  std::size_t declined_count_ = 0;
};

/// Empty where there is none for an expression.
using quick_way = std::function<void(column_work&)>;

/// For a call, on its own operands.
chosen_kernel make_partial_kernel(const scalar& call, quick_way way);
/// On other operands, so it may decline no row.
chosen_kernel make_whole_kernel(std::vector<const scalar*> operands, quick_way way);

/// Null unless that operand is there, and is a constant other than NULL.
const value* constant_operand(const scalar& call, std::size_t i);

/// The most characters or bytes that a value can have.
inline std::size_t longest_of(const sql_type& type) { return type.is_max() ? max_value_size : type.length; }

/// With fewer rows than this, it does not pay to prepare tables.
inline constexpr std::size_t rows_worth_preparing = 64;

}  // namespace sixty::functions
