#pragma once

#include "actors/lib/sql/optimizer/estimates.hpp"

// Where a column's statistics show that its texts are ASCII, the engine's own operators can mean what T-SQL's
// do, with no comparison key.
namespace sixty::sql::placer {

/// Whether two of its values are equal only if their bytes are.
bool has_one_spelling(const scalar& column, const optimizer::estimates& facts);
/// Whether it is a SUBSTRING or LEFT that the engine's function of that name can do.
bool is_plain_substring(const scalar& expression, const optimizer::estimates& facts);

struct plain_comparison {
  /// The text itself, and then the constants as it would spell them.
  std::vector<scalar> operands;
  /// The text has letters of both cases.
  bool needs_lowering = false;
};

/// An equality or a list of a text and constants, as one of their bytes.
std::optional<plain_comparison> on_own_spelling(const scalar& condition, const optimizer::estimates& facts);

struct plain_pattern {
  std::string pattern;
  bool needs_lowering = false;

  std::string on(const std::string& text, std::string_view test) const;
};

/// If it is a LIKE that the engine's own can do.
std::optional<plain_pattern> plain_like(const scalar& call, const optimizer::estimates& facts);

}  // namespace sixty::sql::placer
