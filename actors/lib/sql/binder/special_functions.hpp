#pragma once

#include <functional>
#include <map>

#include "actors/lib/sql/binder/binding.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::sql::binder {

inline constexpr sql_type any_text{type_id::nvarchar, 0, 0, sql_type::max_length};

struct call_site {
  std::vector<scalar> arguments;
  const binding& context;
  tsql::position where;
  const tsql::expression& written;

  cast_site site() const { return context.at(where); }
  /// An argument, converted.
  scalar as(std::size_t i, const sql_type& type) const;
  /// The same, for one that has to be a constant.
  value constant(std::size_t i, const sql_type& type) const;
  /// A name, as sysname.
  scalar name_constant(const std::optional<std::string>& name) const;
  /// The entry that an argument names in any letter case. One that is not there is unsupported, rather than
  /// NULL.
  template <class Entry>
  const Entry& property(std::size_t i, const std::map<std::string, Entry>& known) const {
    const std::string name = constant(i, any_text).bytes;
    const auto found = known.find(ascii_lower(name));
    if (found == known.end()) tsql::fail_unsupported(where, "the property " + quoted_excerpt(name));
    return found->second;
  }
};

/// A function that the binder turns into something else, because it gives NULL a meaning of its own, or
/// depends on the statement and not on its arguments.
struct special_function {
  std::size_t least_arguments = 0;
  std::size_t most_arguments = 0;
  std::function<scalar(call_site&)> bind;
  /// Its value depends on more than its arguments.
  bool reads_session = true;
};

using function_table = std::map<std::string, special_function>;

/// All of them, with those of the families below.
const function_table& special_functions();
function_table metadata_functions();
function_table security_functions();
function_table session_functions();

}  // namespace sixty::sql::binder
