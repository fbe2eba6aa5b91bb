#include "actors/lib/lake/unit_change.hpp"

#include <array>

#include "messages/base/one_of.hpp"

namespace sixty::lake {

std::optional<std::int64_t> unit_change::ask(int128 stored) const {
  std::array<char, sizeof(int128) + byte_buffer::slack> plain{};
  std::array<char, sizeof(int128)> converted{};
  store(plain.data(), 0, static_cast<std::int64_t>(stored));
  const std::string_view cell(plain.data(), sizeof(std::int64_t));
  if (stored != static_cast<std::int64_t>(stored) || !stored_.convert({&cell, 1}, column_, converted.data()))
    return std::nullopt;
  value read;
  load_value(column_.held_as(), converted.data(), 0, read);
  return read.exact == static_cast<std::int64_t>(read.exact) ? std::optional<std::int64_t>(read.exact)
                                                             : std::nullopt;
}

std::optional<unit_change> unit_change::between(const parquet::leaf_type& stored, const sql_type& column) {
  using enum parquet::leaf_type::kind;
  constexpr std::int64_t longest_step = 1'000'000'000;
  if (!is_one_of(stored.meaning, boolean, signed_units, unsigned_units, big_endian_units, date, time,
                 timestamp) ||
      !vectors::holds_integers(column.held_as()) || column.id == type_id::datetimeoffset) {
    return std::nullopt;
  }
  unit_change found;
  found.stored_ = stored;
  if (is_one_of(stored.meaning, boolean, big_endian_units)) found.stored_.meaning = signed_units;
  found.column_ = column;
  const auto origin = found.ask(0);
  for (; origin && found.step_ <= longest_step; found.step_ *= 10) {
    if (const auto next = found.ask(found.step_)) {
      found.origin_ = *origin;
      found.factor_ = *next - *origin;
      return found;
    }
  }
  return std::nullopt;
}

std::optional<vectors::value_range> unit_change::apply(vectors::value_range stored) const {
  const int128 least = stored.least / step_ - (stored.least % step_ < 0 ? 1 : 0);
  const int128 greatest = stored.greatest / step_ + (stored.greatest % step_ > 0 ? 1 : 0);
  const auto low = ask(least * step_);
  const auto high = ask(greatest * step_);
  const bool is_unsigned = stored_.meaning == parquet::leaf_type::kind::unsigned_units;
  if (!low || !high || *low != origin_ + least * factor_ || *high != origin_ + greatest * factor_ ||
      *low > *high || (is_unsigned && least < 0))
    return std::nullopt;
  return vectors::value_range{*low, *high};
}

}  // namespace sixty::lake
