#pragma once

#include "actors/lib/sql/placement/join_cost.hpp"
#include "actors/lib/sql/placement/join_region.hpp"
#include "actors/lib/sql/placement/planning.hpp"

namespace sixty::sql::placer {

/// One way to join some of a region's inputs.
struct join_plan {
  input_set inputs;
  join_side rows;
  double cost = 0;
  /// Both null for a single input, which is then `input`.
  const join_plan* left = nullptr;
  const join_plan* right = nullptr;
  std::size_t input = 0;
};

/// What ties a region's inputs together, with the estimates for it. Equalities are closed: with a.k = b.k and
/// b.k = c.k, a can also be joined to c.
class join_graph {
 public:
  /// `whole` is the region as it was written.
  join_graph(const planning& context, join_region region, const relation_ptr& whole);
  join_graph(const join_graph&) = delete;

  /// One for each input.
  const std::vector<join_plan>& scans() const { return scans_; }
  /// Pairs of inputs that are worth trying to join. Not every pair that is tied is among them.
  const std::vector<std::pair<std::size_t, std::size_t>>& neighbours() const { return neighbours_; }
  /// Whether it is an input that is still waiting for the rows that it is to be attached to.
  bool is_waiting(const join_plan& plan) const;

  /// Nothing if they cannot be joined, or if nothing ties them and `allows_product` is false. The result
  /// points to both.
  std::optional<join_plan> joined(const join_plan& first, const join_plan& second, bool allows_product);
  relation_ptr tree_of(const join_plan& whole) const;

 private:
  /// One side of an equality.
  struct term {
    scalar expression;
    input_set inputs;
    optimizer::column_profile values;
    /// The same for all terms that hash alike.
    column_id key = 0;
    double rows = 0;
  };

  /// Terms of single inputs that are all equal, with that of the largest input first.
  struct equal_terms {
    std::vector<term> terms;
    input_set inputs;

    const term& within(const input_set& some) const;
  };

  /// Any other condition.
  struct tie {
    join_region::condition condition;
    double share = 1;
    /// Its two sides, if it is an equality.
    std::vector<term> sides;
  };

  term term_of(const scalar& expression, const optimizer::profile& otherwise) const;
  void add_equality(const scalar& condition, const optimizer::profile& whole);
  void equate_within_inputs();
  void add_scans();
  void name_keys();
  void find_neighbours();
  bool is_tested_at(const input_set& inputs, const join_plan& left, const join_plan& right) const;
  join_plan attached(const join_plan& left, const join_plan& right);
  relation_ptr build(const join_plan& plan, const std::vector<const join_plan*>& computed_at) const;

  const planning& context_;
  join_region region_;
  std::vector<equal_terms> classes_;
  std::vector<tie> ties_;
  /// For each attached input: the equalities of its join, and the rows that it gives for each of the left's.
  std::map<std::size_t, std::pair<std::vector<key_pair>, double>> attachments_;
  std::vector<placement> placements_;
  std::vector<join_plan> scans_;
  std::vector<std::pair<std::size_t, std::size_t>> neighbours_;
  /// Kept from call to call, to save allocations.
  std::vector<key_pair> keys_;
  std::vector<optimizer::key_profiles> key_profiles_;
};

}  // namespace sixty::sql::placer
