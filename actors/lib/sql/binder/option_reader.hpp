#pragma once

#include "actors/lib/sql/parser/syntax.hpp"

namespace sixty::sql::binder {

/// Gives each of a statement's options once, so that those left over are unknown.
class option_reader {
 public:
  /// Its errors have that number. Unless the statement `makes` something, no option is required.
  option_reader(tsql::option_list given, tsql::position where, errc number, bool makes = true)
      : left_(std::move(given)), where_(where), number_(number), makes_(makes) {}

  std::optional<tsql::identifier> take(const std::string& name, bool is_required = false);
  /// A step of 0 allows any fraction.
  std::optional<double> number(const std::string& name, bool is_required, double least, double most,
                               double step);
  /// Its position among the choices, which may be written in any case.
  std::optional<std::size_t> choice(const std::string& name, bool is_required,
                                    const std::vector<std::string>& choices);
  void finish() const;

 private:
  tsql::option_list left_;
  tsql::position where_;
  errc number_;
  bool makes_;
  std::vector<std::string> known_;
};

}  // namespace sixty::sql::binder
