#pragma once

#include <vector>

#include "messages/catalog/snapshot.hpp"

namespace sixty::schema {

/// Defaults and keys, of the types D, PK and UQ. Their ids are made from their tables' and their names.
std::vector<schema_object> constraints_of(const database_entry& database);

}  // namespace sixty::schema
