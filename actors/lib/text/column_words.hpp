#pragma once

#include "actors/lib/text/sample.hpp"

namespace sixty::text {

/// Whether columns are commonly called so, as with "Towns", "customer_name" and "CUSTNAME".
bool is_column_name(std::string_view field);

/// Whether most of its fields are such names, or half are and one of those would hardly be a value.
bool has_column_names(const sampled_record& record);

}  // namespace sixty::text
