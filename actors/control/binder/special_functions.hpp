#pragma once

#include <functional>
#include <map>

#include "actors/control/binder/binding.hpp"

namespace sixty {

struct call_site {
  std::vector<scalar> arguments;
  const binding& context;
  tsql::position where;
};

/// A function that the binder turns into something else, because it gives NULL a meaning of its own, or
/// depends on the statement and not on its arguments.
struct special_function {
  std::size_t least_arguments = 0;
  std::size_t most_arguments = 0;
  std::function<scalar(call_site&)> bind;
};

const std::map<std::string, special_function>& special_functions();

}  // namespace sixty
