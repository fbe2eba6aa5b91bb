#pragma once

#include "messages/types/value.hpp"

// sql_variant: a value together with its type, which is called its base type.
namespace sixty::values {

struct typed_value {
  sql_type type;
  value held;
};

/// In the order in which they compare. Values are compared only within a family, and those of two families
/// are never equal.
enum class variant_family : std::uint8_t { guid, binary, text, exact, approximate, temporal };
variant_family family_of(const sql_type& base);

/// The bytes that a variant of that base type starts with. The value follows, in its layout.
std::string variant_header(const sql_type& base);
/// NULL stays NULL.
value make_variant(const value& given, const sql_type& base);
/// Of one that is not NULL.
typed_value open_variant(const value& variant);

}  // namespace sixty::values
