#include <algorithm>

#include "actors/lib/functions/blend_kernel.hpp"
#include "actors/lib/functions/expression_graph.hpp"
#include "actors/lib/vectors/column_store.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::functions {
namespace {

/// Works out each of its parts only for the rows that the earlier ones have left open.
class branching : public computation {
 public:
  explicit branching(const graph_node& node) : parts_(node.inputs), held_(node.expression->type.held_as()) {}

  std::size_t text_memory() const override { return result_.text_memory(); }
  void drop_texts() override { result_.drop_texts(); }

 protected:
  void open_all(std::size_t rows) {
    open_ = copy_mask(uniform_mask(true), rows, open_buffer_);
    open_count_ = rows;
  }

  /// A truth that means something only in the open rows.
  column test(expression_graph& graph, frame& rows, graph_node& condition) {
    if (const auto all = graph.evaluate_with_spare_rows(condition, rows, open_count_)) {
      return as_truth(*all, rows.rows(), truth_);
    }
    const vectors::row_list picked = places_of(open_, rows.rows());
    spread_.start(layout::u8, rows.rows());
    spread_.put(as_truth(graph.evaluate(condition, graph.narrow(rows, picked)), picked.size(), truth_),
                picked);
    return spread_.view();
  }

  /// Closes the open rows for which a truth is `wanted`, and returns them.
  const mask_byte* close_where(const column& truth, bool wanted, std::size_t rows) {
    mask_byte* closed = copy_mask(open_, rows, closed_);
    keep_where(closed, truth, wanted, rows);
    clear_where(open_, closed, rows);
    open_count_ = count_set(open_, rows);
    return closed;
  }

  /// Sets the result for the `count` rows of a mask.
  void give(expression_graph& graph, frame& rows, graph_node& part, const mask_byte* mask,
            std::size_t count) {
    if (const auto all = graph.evaluate_with_spare_rows(part, rows, count)) return result_.take(*all, mask);
    const vectors::row_list picked = places_of(mask, rows.rows());
    result_.put(graph.evaluate(part, graph.narrow(rows, picked)), picked);
  }

  std::vector<graph_node*> parts_;
  layout held_;
  mask_byte* open_ = nullptr;
  std::size_t open_count_ = 0;
  blended_column result_;

 private:
  vectors::row_list places_of(const mask_byte* mask, std::size_t rows) {
    return vectors::rows_where(mask, rows, vectors::array_in<std::uint32_t>(places_, rows));
  }

  byte_buffer open_buffer_;
  byte_buffer closed_;
  byte_buffer places_;
  vectors::column_buffer truth_;
  blended_column spread_;
};

/// AND or OR.
class connective final : public branching {
 public:
  explicit connective(const graph_node& node)
      : branching(node), deciding_(node.expression->kind == scalar_kind::disjunction) {}

  column run(expression_graph& graph, frame& rows) override {
    const std::size_t count = rows.rows();
    open_all(count);
    mask_byte* unknown = nullptr;
    for (std::size_t i = 0; i < parts_.size() && open_count_ > 0; ++i) {
      const column truth = test(graph, rows, *parts_[i]);
      if (truth.nulls == nullptr) {
        keep_where(open_, truth, !deciding_, count);
        open_count_ = count_set(open_, count);
        continue;
      }
      if (unknown == nullptr) unknown = copy_mask(uniform_mask(false), count, own_.nulls);
      set_where(unknown, truth.nulls, count);
      close_where(truth, deciding_, count);
    }
    if (unknown != nullptr) keep_where(unknown, truth_of(open_, nullptr), true, count);
    if (!deciding_) return truth_of(open_, unknown);
    mask_byte* holds = copy_mask(uniform_mask(true), count, own_.values);
    clear_where(holds, open_, count);
    return truth_of(holds, unknown);
  }

 private:
  bool deciding_;
  vectors::column_buffer own_;
};

class choice final : public branching {
 public:
  explicit choice(const graph_node& node) : branching(node) {
    if (held_ == layout::bytes && !node.is_constant()) code_results();
  }

  column run(expression_graph& graph, frame& rows) override {
    const std::size_t count = rows.rows();
    open_all(count);
    for (std::size_t i = 0; open_count_ > 0; i += 2) {
      const std::size_t open_before = open_count_;
      const bool is_last = i + 1 == parts_.size();
      const mask_byte* chosen = is_last ? open_ : close_where(test(graph, rows, *parts_[i]), true, count);
      if (is_last) open_count_ = 0;
      const std::size_t chosen_count = open_before - open_count_;
      if (chosen_count == 0) continue;
      graph_node& result = *parts_[is_last ? i : i + 1];
      if (chosen_count == count) return graph.evaluate(result, rows);
      if (open_before == count) result_.start(texts_ ? layout::i32 : held_, count);
      if (texts_) {
        const auto code = static_cast<std::int32_t>(i / 2);
        result_.take({.is_constant = true, .values = &code, .range = vectors::value_range{code, code}},
                     chosen);
      } else {
        give(graph, rows, result, chosen, chosen_count);
      }
    }
    if (!texts_) return result_.view();
    return {.held = result_.view().held, .values = result_.view().values, .coded = &dictionary_};
  }

 private:
  /// Results that are all constant texts make a dictionary, which is faster to group by or compare.
  void code_results() {
    vectors::column_store texts(held_);
    for (std::size_t i = 0; i < parts_.size(); i += 2) {
      const scalar& result = *parts_[std::min(i + 1, parts_.size() - 1)]->expression;
      if (!result.is_constant()) return;
      texts.append(vectors::constant_column(result.constant, held_).view(), 1);
    }
    texts_ = std::move(texts);
    dictionary_ = {vectors::new_dictionary_id(), texts_->rows(), texts_->view()};
  }

  std::optional<vectors::column_store> texts_;
  vectors::dictionary dictionary_;
};

class coalescing final : public branching {
 public:
  using branching::branching;

  column run(expression_graph& graph, frame& rows) override {
    const std::size_t count = rows.rows();
    const column first = graph.evaluate(*parts_[0], rows);
    if ((first.coded != nullptr ? first.coded->entries.nulls : first.nulls) == nullptr) return first;
    result_.start(held_, count);
    result_.take(first, uniform_mask(true));
    open_all(count);
    for (std::size_t i = 1;; ++i) {
      column so_far = result_.view();
      keep_where(open_, truth_of(so_far.nulls, nullptr), true, count);
      open_count_ = count_set(open_, count);
      if (open_count_ == 0) so_far.nulls = nullptr;
      if (open_count_ == 0 || i == parts_.size()) return so_far;
      give(graph, rows, *parts_[i], open_, open_count_);
    }
  }
};

}  // namespace

std::unique_ptr<computation> make_branches(const graph_node& node) {
  if (node.expression->kind == scalar_kind::choice) return std::make_unique<choice>(node);
  if (node.expression->kind == scalar_kind::coalesce) return std::make_unique<coalescing>(node);
  return std::make_unique<connective>(node);
}

}  // namespace sixty::functions
