#pragma once

#include "actors/lib/sql/binder/names.hpp"
#include "messages/catalog/changes.hpp"

namespace sixty {

/// CREATE STATISTICS, or UPDATE STATISTICS of one name: a query whose rows become a histogram.
class histogram_builder {
 public:
  explicit histogram_builder(change::set_statistics wanted) : made_(std::move(wanted)) {}

  std::string query_for(const sql::binder::found_table& found) const;
  void add(const batch& rows);
  const change::set_statistics& made() const { return made_; }

 private:
  void add_step(const batch& rows, std::size_t row);

  change::set_statistics made_;
  std::uint64_t values_so_far_ = 0;
};

}  // namespace sixty
