#include "actors/lib/segment/json_assembler.hpp"

#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"
#include "messages/types/value.hpp"

namespace sixty::parquet {
namespace {

constexpr std::size_t piece_bytes = 128 * kibibyte;

}  // namespace

std::span<const cell> json_assembler::peek() {
  if (next_ < rows_.size()) return std::span(rows_).subspan(next_);
  std::vector<std::size_t> ends{0};
  text_.resize(0);
  do {
    for (std::size_t leaf = column_->first_leaf; leaf < column_->end_leaf; ++leaf) {
      require(leaves_[leaf]->repetition() == 0, "a nested column's parts are out of step");
    }
    if (column_->repeats() || !pass_if_absent(*column_)) put_field(*column_);
    ends.push_back(text_.size());
  } while (ends.size() <= piece_size && text_.size() < piece_bytes && first_leaf(*column_).has_next());
  rows_.clear();
  for (std::size_t i = 1; i < ends.size(); ++i) {
    rows_.push_back(ends[i] == ends[i - 1] ? cell()
                                           : text_.view().substr(ends[i - 1], ends[i] - ends[i - 1]));
  }
  next_ = 0;
  return rows_;
}

/// Each leaf has one entry for a node that is NULL or empty.
bool json_assembler::pass_if_absent(const schema_node& node) {
  if (first_leaf(node).definition() >= node.levels.definition) return false;
  for (std::size_t leaf = node.first_leaf; leaf < node.end_leaf; ++leaf) {
    require(leaves_[leaf]->definition() < node.levels.definition, "a nested column's parts are out of step");
    leaves_[leaf]->pass(1);
  }
  return true;
}

template <class Writer>
void json_assembler::put_repeats(const schema_node& repeated, std::string_view brackets,
                                 const Writer& put_one) {
  leaf_reader& leaf = first_leaf(repeated);
  text_.push(brackets[0]);
  for (bool goes_on = !pass_if_absent(repeated); goes_on;) {
    put_one();
    goes_on = leaf.has_next() && leaf.repetition() == repeated.levels.repetition;
    if (goes_on) text_.push(',');
  }
  text_.push(brackets[1]);
}

void json_assembler::put_field(const schema_node& node) {
  if (node.repeats()) return put_repeats(node, "[]", [&] { put_value(node); });
  if (pass_if_absent(node)) return text_.append("null");
  put_value(node);
}

void json_assembler::put_value(const schema_node& node) {
  if (node.is_leaf()) {
    const cell plain = first_leaf(node).peek()[0];
    require(!is_null(plain), "a nested column's parts are out of step");
    if (plain.size() <= max_value_size) node.type.spell_as_json(plain, text_);
    first_leaf(node).pass(1);
    if (std::max(plain.size(), text_.size()) <= max_value_size) return;
    fail(errc::bad_file,
         "A value of its column {} is longer than the limit of 64 MiB. Write it without that row.",
         printable(column_->element->name));
  }
  const schema_node& first = node.children[0];
  const annotation meaning = node.element->meaning;
  if (node.children.size() == 1 && first.repeats()) {
    if (meaning == annotation::map && first.children.size() == 2) return put_map(first);
    if (meaning == annotation::map || meaning == annotation::list) return put_list(node);
  }
  for (const schema_node& child : node.children) {
    text_.push(&child == &first ? '{' : ',');
    put_json_string(child.element->name, text_);
    text_.push(':');
    put_field(child);
  }
  text_.push('}');
}

/// Today the repeated group only wraps the element. These are the format's rules for telling older files, in
/// which it is the element.
void json_assembler::put_list(const schema_node& list) {
  const schema_node& repeated = list.children[0];
  const std::string& name = repeated.element->name;
  const bool is_element = repeated.children.size() != 1 || repeated.children[0].repeats() ||
                          name == "array" ||
                          (name.ends_with("_tuple") && name == list.element->name + "_tuple");
  put_repeats(repeated, "[]", [&] {
    if (is_element) return put_value(repeated);
    put_field(repeated.children[0]);
  });
}

void json_assembler::put_map(const schema_node& pairs) {
  put_repeats(pairs, "{}", [&] {
    const std::size_t start = text_.size();
    put_field(pairs.children[0]);
    if (text_.data()[start] != '"') {
      const std::string key(text_.view().substr(start));
      text_.resize(start);
      put_json_string(key, text_);
      require(key.size() <= max_value_size, "a map's key is impossibly long");
    }
    text_.push(':');
    put_field(pairs.children[1]);
  });
}

}  // namespace sixty::parquet
