#include "actors/lib/functions/text_ledger.hpp"

#include "actors/lib/functions/expression_graph.hpp"
#include "actors/lib/vectors/reshape.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

constexpr std::size_t many_bytes = most_text_for_a_chunk;
constexpr std::size_t most_for_several_rows = 2 * most_text_for_a_chunk;
constexpr std::size_t least_worth_freeing = 16 * kibibyte;

bool is_text_at(const column& given, std::size_t row) {
  return given.held == layout::bytes && (given.nulls == nullptr || given.nulls[row] == 0);
}

std::size_t size_of_texts(const column& given, std::size_t rows) {
  std::size_t bytes = 0;
  for (std::size_t row = 0; row < rows; ++row)
    bytes += is_text_at(given, row) ? given.as<std::string_view>()[row].size() : 0;
  return bytes;
}

/// A dictionary is not copied, since no node's texts are its entries.
column copy_of(column given, std::size_t rows, kept_result& into) {
  const bool is_constant = std::exchange(given.is_constant, false);
  column copy = vectors::gather(given, vectors::first_rows(rows), into.arrays);
  copy.is_constant = is_constant;
  for (std::size_t row = 0; copy.held == layout::bytes && row < rows; ++row) {
    store(into.arrays.values.data(), row,
          into.texts.keep_exactly(is_text_at(copy, row) ? copy.as<std::string_view>()[row] : ""));
  }
  return copy;
}

}  // namespace

std::size_t text_ledger::open(graph_node& node) {
  computed_.push_back(&node);
  node.kept.reset();
  return computed_.size() - 1;
}

column text_ledger::close(std::size_t opened, column result, std::size_t rows) {
  count(*computed_[opened]);
  if (computed_bytes_ > many_bytes) result = shed(opened, result, result.is_constant ? 1 : rows);
  if ((rows == 1 || computed_bytes_ <= most_for_several_rows) && tell_gate()) return result;
  was_refused_ = true;
  if (rows > 1) throw chunk_too_large();
  fail_for_one_row(memory());
}

void text_ledger::add_constant(std::size_t bytes) {
  constant_bytes_ += bytes;
  if (tell_gate()) return;
  constant_bytes_ -= bytes;
  fail_for_one_row(memory() + bytes);
}

void text_ledger::forget_results() {
  if (!std::exchange(was_refused_, false) && computed_bytes_ <= many_bytes) return;
  for (graph_node* node : holders_) drop(*node);
  for (graph_node* node : computed_) drop(*node);
  computed_.clear();
  tell_gate();
}

void text_ledger::start_chunk() {
  forget_results();
  computed_.clear();
}

void text_ledger::count(graph_node& node) {
  const std::size_t bytes = node.how->text_memory() + (node.kept ? node.kept->texts.memory() : 0);
  if (bytes > 0 && !std::exchange(node.has_held_texts, true)) holders_.push_back(&node);
  computed_bytes_ += bytes - std::exchange(node.text_memory, bytes);
}

void text_ledger::drop(graph_node& node) {
  node.how->drop_texts();
  node.kept.reset();
  node.computed_in = 0;
  count(node);
}

/// Only the node itself has read those that follow it, so a copy of its result frees them all.
column text_ledger::shed(std::size_t opened, const column& result, std::size_t rows) {
  const auto used = std::span(computed_).subspan(opened);
  std::size_t held = 0;
  for (const graph_node* node : used) held += node->text_memory;
  if (held < least_worth_freeing || held < 2 * size_of_texts(result, rows)) return result;
  auto kept = std::make_unique<kept_result>();
  const column copy = copy_of(result, rows, *kept);
  for (graph_node* node : used) drop(*node);
  used[0]->kept = std::move(kept);
  count(*used[0]);
  computed_.resize(opened + 1);
  return copy;
}

/// In whole mebibytes, so that the gate never hears of an ordinary chunk.
bool text_ledger::tell_gate() {
  const std::size_t wanted = memory() / mebibyte * mebibyte;
  if (wanted != granted_ && !gate_(wanted)) return false;
  granted_ = wanted;
  return true;
}

void fail_for_one_row(std::size_t bytes) {
  fail(
      errc::out_of_memory,
      "The values computed for one row take {}, and there is not that much memory for them. Compute fewer or "
      "shorter values at once, or raise node.memory.",
      readable_size(bytes));
}

}  // namespace sixty::functions
