#include "actors/lib/advisor/layout_search.hpp"

#include <algorithm>

namespace sixty::advisor {

layout_search::layout_search(const std::vector<recorded_query>& workload, const choice_lists& choices,
                             const cluster_shape& shape)
    : workload_(workload), choices_(choices), shape_(shape), estimates_(workload.size()) {
  for (const auto& query : workload) {
    const double estimated = query.measured_bytes > 0 ? estimate_movement(query.bound, {}, shape) : 0;
    weights_.push_back(static_cast<double>(query.runs) *
                       (estimated > 0 ? static_cast<double>(query.measured_bytes) / estimated : 1));
  }
  tie_ = 1 + bytes_moved({}) * 1e-5;
}

double layout_search::bytes_moved(const table_layout& layout) {
  double total = 0;
  for (std::size_t i = 0; i < workload_.size(); ++i) {
    table_layout own;
    for (const object_id id : workload_[i].tables) {
      if (const auto found = layout.find(id); found != layout.end()) own.insert(*found);
    }
    const auto [estimate, is_new] = estimates_[i].try_emplace(own);
    if (is_new) {
      std::map<object_id, table_ptr> tables;
      for (const auto& [id, choice] : own) tables[id] = choices_.at(id)[choice].table;
      estimate->second = estimate_movement(workload_[i].bound, tables, shape_);
    }
    total += weights_[i] * estimate->second;
  }
  return total;
}

double layout_search::score(const table_layout& layout) {
  double total = bytes_moved(layout);
  for (const auto& [id, choice] : layout) total += tie_ * choices_.at(id)[choice].reluctance;
  return total;
}

std::vector<table_layout> layout_search::changes() const {
  std::set<table_layout> all;
  std::map<table_column, std::size_t> hashed;
  for (const auto& [id, list] : choices_) {
    for (std::size_t i = 0; i < list.size(); ++i) {
      all.insert({{id, i}});
      if (const auto& key = list[i].table->definition.hash_columns; key.size() == 1) hashed[{id, key[0]}] = i;
    }
  }
  for (const auto& query : workload_) {
    for (const auto& [left, right] : query.joined) {
      if (hashed.contains(left) && hashed.contains(right)) {
        all.insert({{left.first, hashed.at(left)}, {right.first, hashed.at(right)}});
      }
    }
  }
  return {all.begin(), all.end()};
}

table_layout layout_search::best() {
  table_layout found;
  for (const auto& [id, list] : choices_) found[id] = 0;
  const auto all_changes = changes();
  for (table_layout last; last != found;) {
    last = found;
    double least = score(last);
    for (table_layout tried : all_changes) {
      tried.insert(last.begin(), last.end());
      if (const double cost = score(tried); cost < least) {
        least = cost;
        found = std::move(tried);
      }
    }
  }
  return found;
}

}  // namespace sixty::advisor
