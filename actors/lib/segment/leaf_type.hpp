#pragma once

#include <span>

#include "actors/lib/segment/footer.hpp"
#include "messages/types/sql_type.hpp"

namespace sixty::parquet {

/// What the plain bytes of a leaf's values mean. An annotation that does not suit the bytes is passed over.
struct leaf_type {
  enum class kind : std::uint8_t {
    boolean,
    /// Little-endian units of the scale: an integer or a decimal.
    signed_units,
    unsigned_units,
    big_endian_units,
    float16,
    float32,
    float64,
    date,
    time,
    timestamp,
    int96,
    interval,
    uuid,
    text,
    /// Older writers store text so.
    unannotated,
    binary,
  };

  leaf_type() = default;
  explicit leaf_type(const schema_element& leaf);

  /// Appends a value as a text file would have it for a column of that type.
  void spell(std::string_view plain, const sql_type& column, byte_buffer& out) const;
  void spell_as_json(std::string_view plain, byte_buffer& out) const;
  /// Whether `spell` would append the bytes just as they are.
  bool is_verbatim_for(const sql_type& column) const {
    return is_one_of(meaning, kind::text, kind::unannotated) && !column.is_binary();
  }
  /// Writes an array in the column's layout, with zeros for NULLs. False unless the column's type holds every
  /// value exactly, so that the rules for rounding and rejecting have no say.
  bool convert(std::span<const std::string_view> plain, const sql_type& column, char* to) const;

  kind meaning = kind::text;
  std::uint32_t scale = 0;
  bool is_utc = false;
  /// The type that holds its values. Text is nvarchar(max), and unannotated bytes are varbinary(max).
  sql_type holder = sql_type::sized(type_id::nvarchar, sql_type::max_length);
};

void put_json_string(std::string_view text, byte_buffer& out);

}  // namespace sixty::parquet
