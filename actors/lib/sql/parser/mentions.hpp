#pragma once

#include "actors/lib/sql/parser/script.hpp"

namespace sixty::tsql {

/// What a piece of a script names, as far as its text alone can tell.
struct mentions {
  /// Tables, views and functions that have to exist. Common tables and aliases are not among them.
  std::vector<dotted_name> objects;
  /// Those that it converts values to.
  std::vector<type_name> types;
};

mentions mentions_in(const query& written);
mentions mentions_in(const module_definition& written);
/// A procedure's body is left out, since it is bound only when it runs.
mentions mentions_in(const statement& written);

/// The table, view, procedure or function that it makes, or null.
const dotted_name* name_defined_by(const statement& written);

}  // namespace sixty::tsql
