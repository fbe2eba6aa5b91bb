#pragma once

#include "actors/lib/sql/binder/grouping.hpp"

namespace sixty::sql::binder {

struct pending_window {
  std::vector<scalar> partition;
  std::vector<pending_order> order;
  std::vector<pending_order> within_group;
};

/// Gathers one SELECT's window functions.
class windowing {
 public:
  explicit windowing(column_types& types) : types_(types) {}

  /// An expression for the function's value.
  scalar add(const tsql::expression& call, std::vector<scalar> arguments, const pending_window& window,
             const cast_site& site);
  bool empty() const { return calls_.empty(); }
  /// Changes every expression that the functions read, as grouping beneath them has to.
  void rewrite(const std::function<scalar(scalar)>& change);
  /// Functions with the same partition share a node, and so a move.
  relation_ptr apply(relation_ptr input) const;

 private:
  struct window_call {
    pending_call call;
    std::vector<scalar> partition;
    std::vector<pending_order> order;
    std::optional<tsql::window_frame> frame;
    column_id result = 0;
  };

  scalar add_call(window_call added);
  scalar add_percentile(const tsql::expression& call, const scalar& fraction, const pending_window& window);

  column_types& types_;
  std::vector<window_call> calls_;
};

/// Whether the function is one that only a window can have.
bool needs_window(const tsql::expression& call);

}  // namespace sixty::sql::binder
