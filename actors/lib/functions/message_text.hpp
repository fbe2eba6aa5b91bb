#pragma once

#include "actors/lib/functions/builtin.hpp"

namespace sixty::functions {

inline constexpr std::size_t longest_message = 2047;

struct message_argument {
  sql_type type;
  value given;
};

/// Puts the arguments in the places of %s, %d and their like. `caller` is for its errors.
std::string fill_message(std::string_view caller, std::string_view pattern,
                         std::span<const message_argument> arguments);
builtin format_message_builtin();

}  // namespace sixty::functions
