#pragma once

#include <map>

#include "actors/lib/store/object_store.hpp"
#include "tests/support/process.hpp"

namespace sixty::test {

/// Where scripts/test has installed it. Otherwise it has ctest report the test as skipped.
std::optional<fs::path> conda_program(const std::string& name);

/// Sets each NAME=VALUE for the programs that start while it lasts.
class lent_variables {
 public:
  explicit lent_variables(const words& settings);
  lent_variables(const lent_variables&) = delete;
  ~lent_variables();

 private:
  words names_;
};

/// Azurite or MinIO, with an empty container or bucket, behind the proxy of scripts/stores.
class test_store {
 public:
  explicit test_store(store_kind kind);
  test_store(const test_store&) = delete;
  ~test_store() { server_.finish(); }

  /// One of those that scripts/stores/__main__.py prints.
  const std::string& fact(const std::string& name) const { return facts_.at(name); }
  std::string url(const std::string& key = "") const;
  /// For a command.
  words variables() const;
  /// What follows CREDENTIAL = in COPY INTO, without its brackets.
  std::string credential() const;
  /// The setting that lets statements reach it.
  std::string allowed() const;
  std::shared_ptr<storage::object_store> open(const std::string& more_variables = "") const;
  words keys(const std::string& start = "") const;

  /// Takes a Mischief of scripts/stores/proxy.py as JSON. Gives the requests since the last call.
  words behave(const std::string& mischief = "{}");

 private:
  std::string next_answer();

  store_kind kind_;
  scratch_folder folder_;
  process server_;
  std::size_t answered_ = 0;
  std::map<std::string, std::string> facts_;
};

}  // namespace sixty::test
