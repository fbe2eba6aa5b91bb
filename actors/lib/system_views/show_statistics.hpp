#pragma once

#include "actors/lib/system_views/small_result.hpp"
#include "messages/catalog/snapshot.hpp"

// The three results of DBCC SHOW_STATISTICS.
namespace sixty::system_views {

small_result statistics_header(const table_version& table, const named_statistics& shown);
small_result density_vector(const table_version& table, const named_statistics& shown);
small_result histogram(const table_version& table, const named_statistics& shown);

}  // namespace sixty::system_views
