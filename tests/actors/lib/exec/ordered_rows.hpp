#pragma once

#include <catch2/catch.hpp>
#include <cmath>
#include <map>
#include "actors/lib/exec/sort.hpp"
#include "actors/lib/values/decimal.hpp"
#include "actors/lib/vectors/column_store.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "tests/actors/lib/exec/model.hpp"

// Seeded random rows with keys, for operators whose order matters.
namespace sixty::exec::ordered {

using row = std::vector<value>;
using table = std::vector<row>;
using vectors::column;

inline const sql_type bigint = sql_type::of(type_id::bigint);
inline const sql_type real = sql_type::of(type_id::float_);
inline const sql_type wide = sql_type::decimal(38, 0);
inline const sql_type text = sql_type::sized(type_id::varbinary, sql_type::max_length);

using exec::compare;

inline int compare(const std::vector<merge_key>& order, const row& left, const row& right) {
  for (const merge_key& key : order) {
    if (const int sign = compare(left[key.position], right[key.position]))
      return key.descending ? -sign : sign;
  }
  return 0;
}

inline table in_order(table rows, const std::vector<merge_key>& order) {
  std::ranges::stable_sort(
      rows, [&](const row& left, const row& right) { return compare(order, left, right) < 0; });
  return rows;
}

inline value random_value(dice& random, const sql_type& type, int bits) {
  const auto number = static_cast<std::int64_t>(random.engine()) >> (64 - std::min(bits, 64));
  if (type.is_float()) return value::of_real(static_cast<float>(number) * random.one_of({1.0, -1.0, 0.125}));
  if (type == wide)
    return value::of_exact(bits > 64 ? int128{number} * (std::int64_t{1} << 40) + random.below(3) : number);
  if (type != text) return value::of_exact(number);
  std::string bytes(random.one_of({0, 0, 5, 20}), 'p');
  for (std::size_t left = random.below(bits / 4 + 2); left > 0; --left)
    bytes += random.one_of({'\0', 'a', 'p', '\xff'});
  return value::of_bytes(bytes);
}

/// Adds a column that has about that many different values.
inline void add_column(table& rows, dice& random, const sql_type& type, std::size_t different,
                       int most_bits = 80) {
  const int bits = std::min(most_bits, random.one_of({2, 7, 15, 30, 64, 80}));
  const int nulls_in_ten = random.one_of({0, 0, 1, 9});
  std::vector<value> choices(different);
  for (value& each : choices) each = random_value(random, type, bits);
  for (row& each : rows)
    each.push_back(std::cmp_less(random.below(10), nulls_in_ten) ? value()
                                                                 : choices[random.below(different)]);
}

inline table numbered(std::size_t count) {
  table rows;
  for (std::size_t i = 0; i < count; ++i) rows.push_back({value::of_exact(i)});
  return rows;
}

/// Gives rows in chunks of any size, with each column in any form.
class table_source final : public row_source {
 public:
  table_source(table rows, std::vector<sql_type> types, std::uint64_t seed)
      : rows_(std::move(rows)),
        types_(std::move(types)),
        random_{std::mt19937_64(seed)},
        forms_(types_.size()) {}

  void open() override { next_ = 0; }

  vectors::chunk* next() override {
    const std::size_t count =
        std::min<std::size_t>(rows_.size() - next_, random_.one_of({1, 100, 2048, 2048}));
    if (count == 0) return nullptr;
    given_.reset(count);
    for (std::size_t i = 0; i < types_.size(); ++i)
      given_.add(column_of(i, std::span(rows_).subspan(next_, count)));
    next_ += count;
    return &given_;
  }

 private:
  struct form {
    std::optional<vectors::column_store> values;
    byte_buffer other;
    vectors::dictionary entries;
  };

  column column_of(std::size_t position, std::span<const row> rows) {
    form& made = forms_[position];
    const layout held = types_[position].held_as();
    made.values.emplace(held);
    const bool is_coded = random_.below(3) == 0;
    const auto is_less = [](const value& left, const value& right) { return compare(left, right) < 0; };
    std::map<value, std::int32_t, decltype(is_less)> known;
    auto* codes = vectors::array_in<std::int32_t>(made.other, rows.size());
    for (const row& each : rows) {
      const auto [found, is_new] = known.emplace(each[position], made.values->rows());
      if (is_new || !is_coded) made.values->append(vectors::constant_column(each[position], held).view(), 1);
      *codes++ = found->second;
    }
    column values = made.values->view();
    if (known.size() == 1 && random_.below(2) == 0) {
      values.is_constant = true;
    } else if (is_coded) {
      made.entries = {vectors::new_dictionary_id(), made.values->rows(), values};
      values = {.held = layout::i32, .values = made.other.data(), .coded = &made.entries};
    } else if (vectors::holds_integers(held) && random_.below(2) == 0) {
      values = with_layout(values, rows.size(), held, made.other);
      values.range.reset();
    }
    return values;
  }

  table rows_;
  std::vector<sql_type> types_;
  dice random_;
  std::vector<form> forms_;
  std::size_t next_ = 0;
  vectors::chunk given_;
};

/// Gives the same chunk for ever.
struct endless_source final : row_source {
  void open() override {}
  vectors::chunk* next() override { return &given; }
  vectors::chunk given;
};

struct step {
  explicit step(std::uint64_t memory) : node(memory) { disk.folder = std::filesystem::temp_directory_path(); }

  node_memory node;
  storage::spill_space disk;
  query_context query{node, disk};
};

inline typed_source source_of(const table& rows, const std::vector<sql_type>& types, std::uint64_t seed = 0) {
  return {std::make_unique<table_source>(rows, types, seed), types};
}

inline table read_all(row_source& source) {
  table rows;
  source.open();
  while (vectors::chunk* given = source.next()) {
    REQUIRE((given->rows() > 0 && given->rows() <= vectors::chunk_rows));
    rows.resize(rows.size() + given->rows(), row(given->width()));
    for (std::size_t position = 0; position < given->width(); ++position) {
      const column values = (*given)[position];
      for (std::size_t i = 0; i < given->rows(); ++i) {
        value& read = rows[rows.size() - given->rows() + i][position];
        read_value(values, i, read);
        if (!read.null && values.range &&
            (read.exact < values.range->least || read.exact > values.range->greatest)) {
          FAIL("A value lies outside its column's range.");
        }
      }
    }
  }
  return rows;
}

inline void require_same(const table& found, const table& expected, double tolerance = 0) {
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    for (std::size_t k = 0; k < expected[i].size(); ++k) {
      const value& one = found[i].at(k);
      const value& other = expected[i][k];
      if (compare(one, other) == 0) continue;
      if (!one.null && !other.null && one.real != other.real &&
          std::abs(one.real - other.real) < tolerance * (1 + std::abs(other.real)))
        continue;
      FAIL("Row " << i << ", column " << k << ": " << one.null << ' ' << static_cast<std::int64_t>(one.exact)
                  << ' ' << one.real << " in place of " << other.null << ' '
                  << static_cast<std::int64_t>(other.exact) << ' ' << other.real);
    }
  }
}

/// A first column that numbers the rows, and keys of any type after it.
struct keyed_rows {
  keyed_rows(dice& random, std::size_t count, std::size_t keys) : rows(numbered(count)) {
    for (std::size_t i = 0; i < keys; ++i) {
      types.push_back(random.one_of({bigint, bigint, real, sql_type::of(type_id::real), wide, text, text}));
      add_column(rows, random, types.back(), random.one_of<std::size_t>({1, 3, 50, count + 1}));
      order.push_back({i + 1, random.below(2) == 0});
    }
  }

  table rows;
  std::vector<sql_type> types{bigint};
  std::vector<merge_key> order;
};

}  // namespace sixty::exec::ordered
