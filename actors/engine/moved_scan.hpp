#pragma once

#include <duckdb.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "actors/engine/published.hpp"
#include "actors/lib/exec/moved_rows.hpp"
#include "messages/catalog/schema.hpp"

namespace sixty::duck {

struct moved_input {
  std::vector<column_definition> columns;
  std::shared_ptr<const exec::moved_set> rows;
};

/// The table function through which SQL reads moved rows, straight from our batches.
class moved_scan {
 public:
  void register_on(duckdb_connection connection);
  /// SQL for a relation of these rows, which can be used for as long as the caller holds them.
  std::string publish(const std::shared_ptr<const moved_input>& input);

 private:
  published<moved_input> inputs_;
};

}  // namespace sixty::duck
