#pragma once

#include <vector>

#include "actors/lib/functions/mask_kernels.hpp"
#include "actors/lib/functions/vector_kernel.hpp"

namespace sixty::functions {

/// The units of exact numbers, one for each row. If its bounds are equal, it need have no array.
struct exact_column {
  values::exact_range bounds{0, 0};
  layout held = layout::u8;
  const void* units = nullptr;
  /// Its bounds have been measured, so they cannot be made closer.
  bool is_measured = false;

  bool is_constant() const { return bounds.least == bounds.greatest; }
};

constexpr exact_column exactly(int128 units) { return {{units, units}}; }

/// Arithmetic on the columns of one chunk. Each step works in the narrowest layout that its result's bounds
/// allow, so it cannot overflow and checks no row. Bounds say nothing of the rows that are NULL.
///
/// Where 128 bits may not be enough, or a divisor is zero, it gives up, and then its results mean nothing.
class exact_math {
 public:
  /// Forgets all the columns that it has made.
  void start(const kernel_input& input);
  std::size_t rows() const { return rows_; }
  const mask_byte* nulls() const { return nulls_; }
  /// Room for a value for each row.
  template <class T>
  T* make_array() {
    return vectors::array_in<T>(next_buffer(), rows_);
  }

  static exact_column given(const column& integers, const sql_type& type);
  /// Any values that `make_array` has been filled with.
  exact_column measured(layout held, const void* units);

  exact_column add(exact_column left, exact_column right) { return combine(operation::add, left, right); }
  exact_column subtract(exact_column left, exact_column right) {
    return combine(operation::subtract, left, right);
  }
  exact_column multiply(exact_column left, exact_column right) {
    return combine(operation::multiply, left, right);
  }
  /// Any of those three, or a bit operator. The caller may know closer bounds than those of the operands
  /// give.
  exact_column combine(operation name, exact_column left, exact_column right,
                       values::exact_range known = any_integer);
  /// It is cut towards zero.
  exact_column quotient(exact_column dividend, exact_column divisor);
  exact_column remainder(exact_column dividend, exact_column divisor);
  /// Times ten to a power, which may be negative.
  exact_column shifted(exact_column number, int digits,
                       values::rounding mode = values::rounding::half_away_from_zero);
  /// 1 where the test holds, and otherwise 0.
  exact_column indicator(const exact_column& number, range_test test);
  exact_column sign(const exact_column& number);

  /// Makes its bounds as close as they can be.
  void measure(exact_column& number) const;
  /// Measures the number if its bounds leave that in doubt.
  bool lies_within(exact_column& number, values::exact_range range);
  /// A flat array. Values that the layout has no room for wrap round.
  const void* array_of(const exact_column& number, layout wanted);

  /// Nothing if it has given up, or the type does not hold some value.
  std::optional<column> finish(exact_column number, const sql_type& type);
  /// The same, but a value that the type does not hold becomes NULL.
  std::optional<column> finish_or_null(exact_column number, const sql_type& type);

 private:
  byte_buffer& next_buffer();
  exact_column give_up();
  bool has_zero(const exact_column& number);
  const void* widening_product(const exact_column& left, const exact_column& right, layout wanted);
  template <class T>
  const T* combine_as(operation name, const exact_column& left, const exact_column& right, layout held);
  template <class T>
  const T* divide_as(const exact_column& dividend, const exact_column& divisor, layout held);

  std::size_t rows_ = 0;
  const mask_byte* nulls_ = nullptr;
  bool has_given_up_ = false;
  std::vector<byte_buffer> buffers_;
  std::size_t buffers_used_ = 0;
};

/// Every integer within these is a double too.
inline constexpr values::exact_range exact_as_double{-(int128{1} << 53), int128{1} << 53};

}  // namespace sixty::functions
