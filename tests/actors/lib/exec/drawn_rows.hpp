#pragma once

#include <catch2/catch.hpp>
#include <cmath>
#include <numeric>
#include "actors/lib/exec/row_source.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/vectors/column_store.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "tests/actors/lib/exec/model.hpp"

// Seeded random rows, which an operator gets in every form, with and without room.
namespace sixty::exec::drawn {

using vectors::column;
using row = std::vector<const value*>;

inline const sql_type bit = sql_type::of(type_id::bit);
inline const sql_type bigint = sql_type::of(type_id::bigint);
inline const sql_type real = sql_type::of(type_id::real);
inline const sql_type wide_real = sql_type::of(type_id::float_);
inline const sql_type wide = sql_type::decimal(38, 0);
inline const sql_type text = sql_type::sized(type_id::varbinary, sql_type::max_length);
inline const value null;

/// Equal values, and no others, give equal bytes.
inline void append(std::string& to, const value& given) {
  const std::array<int128, 2> fixed{
      given.exact, int128{std::bit_cast<std::int64_t>(given.real + 0.0)} << 32 | given.bytes.size()};
  to += given.null ? 'N' : 'V';
  if (!given.null) to.append(reinterpret_cast<const char*>(fixed.data()), sizeof fixed).append(given.bytes);
}

inline std::string bytes_of(const row& whole, const physical::positions& wanted) {
  std::string bytes;
  for (const std::uint32_t position : wanted) append(bytes, *whole[position]);
  return bytes;
}

/// The values that a column draws from, in order.
struct pool {
  pool(dice& random, const sql_type& of, std::size_t count, int most_bits = 80)
      : type(of), stored(of.held_as()) {
    const int bits = std::min(most_bits, random.one_of({3, 8, 13, 16, 30, 50, 64, 80}));
    const std::int64_t base =
        bits < 50 && most_bits > 50 ? random.one_of<std::int64_t>({0, 1 << 15, -(1LL << 40)}) : 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto number = (static_cast<std::int64_t>(random.engine()) >> (64 - std::min(bits, 64))) + base;
      if (type.is_float()) {
        values.push_back(value::of_real(static_cast<float>(number) * random.one_of({1.0, -1.0, 0.125})));
      } else if (type == text) {
        const std::string start(random.one_of({0, 0, 7, 15, 40}), '\xff');
        values.push_back(value::of_bytes(start + (number == 0 ? "" : std::to_string(number))));
      } else {
        values.push_back(
            value::of_exact(type == wide && bits > 64 && i % 3 == 0 ? int128{number} * (1LL << 40) : number));
      }
    }
    values.resize(count + random.one_of<std::size_t>({0, 0, 1, count / 4}));
    std::ranges::sort(values, [](const value& left, const value& right) { return compare(left, right) < 0; });
    store();
  }

  void store() {
    stored.clear();
    for (const value& each : values) stored.append(vectors::constant_column(each, type.held_as()).view(), 1);
  }

  sql_type type;
  std::vector<value> values;
  vectors::column_store stored;
};

struct table {
  explicit table(std::size_t count) : rows(count) {}

  /// At random, in runs, in order, or mostly one value.
  void add(dice& random, std::shared_ptr<const pool> from, std::size_t pattern) {
    const std::size_t size = from->values.size();
    auto& added = codes.emplace_back();
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const bool repeats = i > 0 && random.below(4) != 0;
      std::size_t code = random.below(size);
      if (pattern == 1 && repeats) code = added.back();
      if (pattern == 2) code = i * size / rows.size();
      if (pattern == 3 && repeats) code = size / 2;
      added.push_back(code);
      rows[i].push_back(&from->values[code]);
    }
    types.push_back(from->type);
    pools.push_back(std::move(from));
  }

  std::vector<sql_type> types;
  std::vector<std::shared_ptr<const pool>> pools;
  std::vector<std::vector<std::uint32_t>> codes;
  std::vector<row> rows;
};

/// Gives a share of a table's rows, in chunks of any size and with each column in any form.
class table_source final : public row_source {
 public:
  table_source(const table& all, std::uint64_t seed, std::size_t share = 0, std::size_t shares = 1)
      : all_(all),
        random_{std::mt19937_64(seed)},
        first_(all.rows.size() * share / shares),
        end_(all.rows.size() * (share + 1) / shares),
        forms_(all.types.size()) {}

  void open() override { next_ = first_; }

  vectors::chunk* next() override {
    const std::size_t count = std::min<std::size_t>(end_ - next_, random_.one_of({1, 100, 700, 2048}));
    if (count == 0) return nullptr;
    given_.reset(count);
    const std::size_t usual_form = random_.below(4);
    for (std::size_t i = 0; i < forms_.size(); ++i)
      add_column(i, random_.below(2) == 0 ? usual_form : random_.below(4));
    next_ += count;
    return &given_;
  }

 private:
  struct form {
    vectors::column_buffer picked;
    byte_buffer converted;
    vectors::dictionary entries;
  };

  void add_column(std::size_t position, std::size_t kind) {
    const pool& from = *all_.pools[position];
    const vectors::row_list codes(&all_.codes[position][next_], given_.rows());
    form& made = forms_[position];
    column values = gather(from.stored.view(), codes, made.picked);
    if (std::ranges::count(codes, codes[0]) == std::ssize(codes) && kind < 2) {
      values.is_constant = true;
    } else if (kind == 0) {
      return given_.add(from.stored.view(), codes.data());
    } else if (kind == 1) {
      if (made.entries.id == 0 || random_.below(4) == 0) {
        made.entries = {vectors::new_dictionary_id(), from.values.size(), from.stored.view()};
      }
      const layout held = vectors::narrowest_layout({0, std::ssize(from.values)});
      values = vectors::with_layout({.held = layout::i32, .values = codes.data()}, codes.size(), held,
                                    made.converted);
      values.coded = &made.entries;
    } else if (vectors::holds_integers(values.held)) {
      // What lies under a NULL may be anything.
      for (std::size_t i = 0; values.nulls != nullptr && i < codes.size(); ++i) {
        if (values.nulls[i] != 0)
          made.picked.values.data()[i * vectors::element_size(values.held)] = static_cast<char>(i);
      }
      auto range = measure_range(values, codes.size());
      if (kind == 2 || (range && range->least > range->greatest)) range.reset();
      values = with_layout(values, codes.size(), range ? narrowest_layout(*range) : from.type.held_as(),
                           made.converted);
      values.range = range;
    }
    given_.add(values);
  }

  const table& all_;
  dice random_;
  std::size_t first_;
  std::size_t end_;
  std::size_t next_ = 0;
  std::vector<form> forms_;
  vectors::chunk given_;
};

struct test_node {
  explicit test_node(std::uint64_t bytes) : memory(bytes) {}

  node_memory memory;
  storage::spill_space disk{std::filesystem::temp_directory_path()};
  query_context query{memory, disk};
};

template <class Taker>
void read_all(row_source& source, const Taker& take) {
  source.open();
  while (vectors::chunk* rows = source.next()) {
    if (rows->rows() == 0 || rows->rows() > vectors::chunk_rows)
      FAIL("A chunk has " << rows->rows() << " rows.");
    for (std::size_t at = 0; at < rows->rows(); ++at) {
      std::vector<value> values(rows->width());
      for (std::size_t i = 0; i < values.size(); ++i) {
        const column given = (*rows)[i];
        read_value(given, at, values[i]);
        const bool is_outside =
            given.range && (values[i].exact < given.range->least || values[i].exact > given.range->greatest);
        if (!values[i].null && is_outside) FAIL("A value is outside its column's range.");
      }
      take(std::move(values));
    }
  }
}

/// What a join gives, as a count and a sum of hashes, so that order does not matter.
struct digest {
  std::size_t rows = 0;
  std::size_t sum = 0;

  void add(const std::string& bytes) {
    ++rows;
    sum += std::hash<std::string>()(bytes);
  }
  void add_all(row_source& source) {
    read_all(source, [&](const std::vector<value>& values) {
      std::string bytes;
      for (const value& each : values) append(bytes, each);
      add(bytes);
    });
  }
};

}  // namespace sixty::exec::drawn
