#include "messages/catalog/column_statistics.hpp"

#include <cmath>

#include "messages/base/varints.hpp"

namespace sixty {
namespace {

// A packed column is its id, the size of the rest, its text traits with these flags, and its figures.
constexpr std::uint8_t has_nulls = 32;
constexpr std::uint8_t has_bounds = 64;
constexpr std::uint8_t has_commonest = 128;

int128 sign_extended(const std::vector<std::uint8_t>& bytes) {
  int128 number = !bytes.empty() && bytes.back() >= 0x80 ? -1 : 0;
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof number), reinterpret_cast<std::uint8_t*>(&number));
  return number;
}

value value_in(layout held, int128 bits) {
  value read = value::of_exact(0);
  load_value(held, &bits, 0, read);
  return read;
}

void pack(const column_summary& column, std::vector<std::uint8_t>& out) {
  out.push_back(column.text_traits | (column.nulls > 0 ? has_nulls : 0) |
                (column.has_bounds ? has_bounds : 0) | (column.commonest_rows > 0 ? has_commonest : 0));
  append_varint(out, column.bytes);
  if (column.nulls > 0) append_varint(out, column.nulls);
  if (column.has_bounds) {
    append_signed_varint(out, column.least);
    append_signed_varint(out, static_cast<int128>(static_cast<uint128>(column.greatest) - column.least));
  }
  if (column.commonest_rows == 0) return;
  append_varint(out, column.commonest_rows);
  out.insert(out.end(), column.commonest.begin(), column.commonest.end());
}

struct packed_column {
  explicit packed_column(varint_reader& in)
      : id(static_cast<std::int32_t>(in.next())), figures(in.take(in.next())) {}

  column_summary unpack(std::uint32_t position) const {
    varint_reader in{figures};
    const std::uint8_t flags = in.take(1)[0];
    column_summary column{.column_id = id, .position = position, .bytes = in.next()};
    column.text_traits = flags % has_nulls;
    if ((flags & has_nulls) != 0) column.nulls = in.next();
    if ((flags & has_bounds) != 0) {
      column.has_bounds = true;
      column.least = in.next_signed();
      column.greatest = static_cast<int128>(static_cast<uint128>(column.least) + in.next_signed());
    }
    if ((flags & has_commonest) != 0) column.commonest_rows = in.next();
    column.commonest = in.rest;
    return column;
  }

  std::int32_t id;
  std::span<const std::uint8_t> figures;
};

}  // namespace

void distinct_sketch::merge(const distinct_sketch& other) {
  for (std::size_t i = 0; i < register_count; ++i) {
    registers[i] = std::max(registers[i], other.registers.at(i));
  }
}

double distinct_sketch::estimate() const {
  constexpr double count = register_count;
  double harmonic = 0;
  for (const auto longest : registers) harmonic += std::ldexp(1.0, -longest);
  const double raw = 0.7213 / (1 + 1.079 / count) * count * count / harmonic;
  const auto unused = static_cast<double>(std::ranges::count(registers, 0));
  return raw <= 2.5 * count && unused > 0 ? count * std::log(count / unused) : raw;
}

value column_summary::least_value(layout held) const { return value_in(held, least); }

value column_summary::greatest_value(layout held) const { return value_in(held, greatest); }

column_summary column_statistics::summary() const {
  return {column_id,
          0,
          nulls,
          bytes,
          !least.empty(),
          text_traits,
          sign_extended(least),
          sign_extended(greatest),
          commonest,
          commonest_rows};
}

void column_statistics::merge(const column_summary& other, layout held) {
  nulls += other.nulls;
  bytes += other.bytes;
  text_traits |= other.text_traits;
  if (std::ranges::equal(other.commonest, commonest)) {
    commonest_rows += other.commonest_rows;
  } else if (other.commonest_rows > commonest_rows) {
    commonest.assign(other.commonest.begin(), other.commonest.end());
    commonest_rows = other.commonest_rows;
  }
  if (!other.has_bounds) return;
  with_element_type(held, [&]<class T>(T) {
    const auto widen = [](std::vector<std::uint8_t>& bound, T next, const auto& is_beyond) {
      if (!bound.empty() && !is_beyond(next, load<T>(bound.data()))) return;
      bound.resize(sizeof(T));
      store(bound.data(), 0, next);
    };
    widen(least, load<T>(&other.least), std::less<T>());
    widen(greatest, load<T>(&other.greatest), std::greater<T>());
  });
}

void column_statistics::merge(const column_statistics& other, layout held) {
  merge(other.summary(), held);
  sketch.merge(other.sketch);
}

value column_statistics::commonest_value(layout held) const {
  value read = value::of_bytes({commonest.begin(), commonest.end()});
  if (held != layout::bytes) load_value(held, commonest.data(), 0, read);
  return read;
}

packed_summaries packed_summaries::of(std::span<const column_statistics> columns) {
  packed_summaries packed;
  std::vector<std::uint8_t> figures;
  for (const auto& column : columns) {
    figures.clear();
    pack(column.summary(), figures);
    append_varint(packed.bytes, column.column_id);
    append_varint(packed.bytes, figures.size());
    packed.bytes.insert(packed.bytes.end(), figures.begin(), figures.end());
  }
  return packed;
}

std::optional<column_summary> packed_summaries::find(std::int32_t column_id) const {
  varint_reader in{bytes};
  for (std::uint32_t position = 0; !in.rest.empty(); ++position) {
    if (const packed_column next(in); next.id == column_id) return next.unpack(position);
  }
  return std::nullopt;
}

std::vector<column_summary> packed_summaries::unpack() const {
  constexpr std::size_t usual_least_size = 8;
  std::vector<column_summary> all;
  all.reserve(bytes.size() / usual_least_size + 1);
  for (varint_reader in{bytes}; !in.rest.empty();) all.push_back(packed_column(in).unpack(all.size()));
  return all;
}

std::int32_t packed_summaries::last_column_id() const {
  std::int32_t last = 0;
  for (varint_reader in{bytes}; !in.rest.empty();) last = packed_column(in).id;
  return last;
}

}  // namespace sixty
