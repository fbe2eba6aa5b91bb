#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "messages/base/fields.hpp"
#include "messages/plan/scalar.hpp"
#include "messages/types/value.hpp"

// T-SQL's scalar operations. The evaluator calls them for the rows that no faster kernel takes,
// so each meaning is written once.
namespace sixty::functions {

/// Computes one result from arguments none of which is NULL. It may keep state, so each thread needs its own.
using kernel = std::function<void(std::span<const value> arguments, value& out)>;

kernel make_kernel(const signature& call);

/// Whether values of the type need a comparison_key, or compare rightly as they are held.
bool needs_comparison_key(const sql_type& type);
sql_type comparison_key_type(const sql_type& type);

}  // namespace sixty::functions
