#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "actors/lib/sql/binder/bind_statement.hpp"

namespace sixty::test {

/// A catalog with no warehouse behind it, for tests of the compiler's stages. It has the database
/// `warehouse`.
class pretend_warehouse {
 public:
  pretend_warehouse();

  /// Applies a batch that only changes the catalog: tables, views, schemas, users, roles and permissions.
  void define(std::string_view batch);
  /// Makes a table that only claims to have rows, with every value different unless `value_counts` names the
  /// column. `declaration` is what follows CREATE TABLE.
  void add_table(const std::string& declaration, std::int64_t rows,
                 const std::map<std::string, std::int64_t>& value_counts = {});

  schema::identity user(const std::string& name) const;
  object_id id_of(std::string_view object) const;
  sql::binder::bound_query bind(std::string_view query, schema::identity who = {},
                                const std::stop_token& cancel = {}) const;

 private:
  sql::binder::object_names names(schema::identity who = {}) const;

  snapshot view_;
};

}  // namespace sixty::test
