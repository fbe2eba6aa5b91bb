#include "actors/lib/functions/blend_kernel.hpp"

#include <algorithm>

#include "actors/lib/functions/vector_kernel.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "actors/lib/vectors/vectorized.hpp"

namespace sixty::functions {
namespace {

bool is_all_null(const column& given) {
  return given.is_constant && given.nulls != nullptr && given.nulls[0] != 0;
}

/// Copying needs to know only how wide the elements are.
template <class Visitor>
void with_element_size(layout held, const Visitor& visit) {
  switch (vectors::element_size(held)) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

template <class T>
void blend(void* to, const void* from, bool is_constant, const mask_byte* mask, std::size_t rows) {
  vectors::vectorized([=, only = load<T>(from)] {
    const auto set = [=](std::size_t row, T given) {
      const auto kept = static_cast<T>(T{mask[row]} - 1);
      store(to, row, static_cast<T>((load<T>(to, row) & kept) | (given & ~kept)));
    };
    for (std::size_t row = 0; is_constant && row < rows; ++row) set(row, only);
    for (std::size_t row = 0; !is_constant && row < rows; ++row) set(row, load<T>(from, row));
  });
}

/// Row `rows[i]` is set from row `sources[i]`.
template <class T>
void scatter(void* to, const void* from, bool is_constant, vectors::row_list rows,
             const std::uint32_t* sources) {
  const std::uint32_t varies = is_constant ? 0 : ~0U;
  for (std::size_t i = 0; i < rows.size(); ++i) store(to, rows[i], load<T>(from, sources[i] & varies));
}

}  // namespace

void blended_column::start(layout held, std::size_t rows) {
  rows_ = rows;
  has_values_ = false;
  texts_.clear();
  text_bytes_ = 0;
  const column none = vectors::null_column(held);
  view_ = {.held = none.held, .range = none.range};
  if (held == layout::bytes) {
    std::fill_n(vectors::array_in<std::string_view>(own_.values, rows), rows, *none.as<std::string_view>());
  } else {
    std::memset(vectors::array_in<char>(own_.values, rows * width_of(none.held)), 0,
                rows * width_of(none.held));
  }
  view_.values = own_.values.data();
}

column blended_column::admit(const column& from, std::size_t count) {
  const column given = from.is_constant ? from : vectors::flatten(from, count, flat_);
  if (given.nulls != nullptr && view_.nulls == nullptr)
    view_.nulls = copy_mask(uniform_mask(false), rows_, own_.nulls);
  if (is_all_null(given)) return vectors::null_column(view_.held);
  if (!vectors::holds_integers(view_.held)) return given;
  auto range = vectors::range_of(given);
  if (!view_.range) range.reset();
  if (std::exchange(has_values_, true) && range) {
    range = {std::min(range->least, view_.range->least), std::max(range->greatest, view_.range->greatest)};
  }
  if (const layout needed = range ? vectors::narrowest_layout(*range) : layout::i128; needed > view_.held) {
    view_ = vectors::with_layout(view_, rows_, needed, converted_);
    std::swap(own_.values, converted_);
  }
  view_.range = range;
  return vectors::with_layout(given, count, view_.held, converted_);
}

void blended_column::set_rows(const column& admitted, vectors::row_list rows, const std::uint32_t* sources) {
  if (view_.nulls != nullptr) {
    const mask_byte* given = admitted.nulls != nullptr ? admitted.nulls : uniform_mask(false);
    scatter<mask_byte>(nulls(), given, admitted.is_constant, rows, sources);
  }
  if (vectors::element_size(view_.held) > sizeof(std::uint64_t)) {
    scatter<uint128>(own_.values.data(), admitted.values, admitted.is_constant, rows, sources);
    return;
  }
  with_element_size(view_.held, [&]<class T>(T) {
    scatter<T>(own_.values.data(), admitted.values, admitted.is_constant, rows, sources);
  });
}

void blended_column::take(const column& from, const mask_byte* mask) {
  const column given = admit(from, rows_);
  if (vectors::element_size(view_.held) > sizeof(std::uint64_t)) {
    byte_buffer places;
    const auto rows = vectors::rows_where(mask, rows_, vectors::array_in<std::uint32_t>(places, rows_));
    set_rows(given, rows, rows.data());
    return;
  }
  if (given.nulls != nullptr) {
    blend<mask_byte>(nulls(), given.nulls, given.is_constant, mask, rows_);
  } else if (view_.nulls != nullptr) {
    clear_where(nulls(), mask, rows_);
  }
  with_element_size(view_.held, [&]<class T>(T) {
    blend<T>(own_.values.data(), given.values, given.is_constant, mask, rows_);
  });
}

void blended_column::put(const column& from, vectors::row_list rows) {
  const column given = admit(from, rows.size());
  set_rows(given, rows, vectors::first_rows(rows.size()).data());
  if (view_.held != layout::bytes) return;
  auto* texts = reinterpret_cast<std::string_view*>(own_.values.data());
  std::string_view last_given;
  std::string_view last_kept;
  for (const std::uint32_t row : rows) {
    std::string_view text = texts[row];
    if (view_.nulls != nullptr && view_.nulls[row] != 0) text.remove_suffix(text.size());
    if (text.data() != last_given.data() || text.size() != last_given.size()) {
      text_bytes_ += text.size();
      if (text_bytes_ > 4 * most_text_for_a_chunk && rows_ > 1) throw chunk_too_large();
      last_given = text;
      // A routine's variable may be given its own text, whose slack is where the copy goes.
      last_kept = texts_.keep_exactly(text);
    }
    texts[row] = last_kept;
  }
}

void blended_column::drop_old_texts() {
  if (text_bytes_ < most_text_for_a_chunk) return;
  const std::span texts(reinterpret_cast<std::string_view*>(own_.values.data()), rows_);
  std::size_t in_use = 0;
  for (const std::string_view text : texts) in_use += text.size();
  if (in_use > text_bytes_ / 2) return;
  const vectors::text_arena old = std::exchange(texts_, {});
  for (std::string_view& text : texts) text = texts_.keep(text);
  text_bytes_ = in_use;
}

}  // namespace sixty::functions
