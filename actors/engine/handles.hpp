#pragma once

#include <duckdb.h>
#include <map>

#include <string>
#include <string_view>

#include "messages/base/error.hpp"
#include "messages/types/sql_type.hpp"

// Ownership of the engine's C objects, and the passage of errors through it.
namespace sixty::duck {

template <class Handle, void (*Destroy)(Handle*)>
class owned {
 public:
  explicit owned(Handle handle = {}) : handle_(handle) {}
  owned(const owned&) = delete;
  owned& operator=(const owned&) = delete;
  ~owned() { Destroy(&handle_); }

  Handle get() const { return handle_; }
  Handle* out() { return &handle_; }

 private:
  Handle handle_;
};

using connection = owned<duckdb_connection, duckdb_disconnect>;
using logical_type = owned<duckdb_logical_type, duckdb_destroy_logical_type>;
using result = owned<duckdb_result, duckdb_destroy_result>;

/// The type that engine_type spells.
logical_type logical_type_of(const sql_type& type);

/// Spells one of our errors so that it can be found again inside the engine's own text.
std::string wrap_error(const error& cause);
/// T-SQL's error for an engine's message, if it has one. The engine's own words never reach a user.
std::optional<error> translate_error(std::string_view message);

template <class T>
void destroy(void* object) {
  delete static_cast<T*>(object);
}

std::string without_wildcards(const std::string& path);
void open_engine(owned<duckdb_database, duckdb_close>& opened, std::map<std::string, std::string> options);
}  // namespace sixty::duck
