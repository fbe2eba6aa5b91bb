#pragma once

#include <stop_token>
#include <string_view>

#include "actors/lib/sql/parser/script.hpp"

namespace sixty::tsql {

/// A syntax error anywhere throws, so that none of it runs. `parameters` is a list such as "@a int, @b date".
/// Without `quotes_names`, what is in double quotes is text.
script parse_batch(std::string_view batch, std::string_view parameters = {}, bool quotes_names = true,
                   std::stop_token cancel = {});
struct checked_batch {
  /// The statements that could be read.
  script code;
  std::vector<error> faults;
  /// Each call of what should be a built-in function.
  std::vector<identifier> functions;
  /// Each name in a FROM clause.
  std::vector<dotted_name> sources;
};

checked_batch parse_for_check(std::string_view batch);

// What the catalog keeps as text.
std::shared_ptr<const module_definition> parse_module(std::string_view text);
expression parse_default(std::string_view text);
/// A table's name as a command line or a string gives it: dbo.Sales, or [my schema].[my table].
dotted_name parse_object_name(std::string_view text);

}  // namespace sixty::tsql
