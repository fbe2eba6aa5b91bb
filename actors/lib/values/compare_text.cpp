#include "actors/lib/values/compare_text.hpp"

#include <algorithm>

#include "actors/lib/values/text_keys.hpp"
#include "actors/lib/values/text_search.hpp"

namespace sixty::values {

void append_comparison_key(std::string& key, std::string_view text, collation rules) {
  const padded_text padded(text);
  key_writer writer(rules);
  const std::size_t start = key.size();
  key.resize(start + key_writer::most_bytes(text.size()) + byte_buffer::slack);
  const char* const end = vectors::with_blocks(
      [&]<class Blocks>(Blocks) { return writer.write<Blocks>(padded.view(), key.data() + start); });
  key.resize(end - key.data());
}

bool same_character(char32_t left, char32_t right, collation rules) {
  return weight_table::of(rules).are_alike(left, right);
}

std::size_t match_at_start(std::string_view text, std::string_view sought, collation rules) {
  return match_at_start(text, sought, weight_table::of(rules));
}

std::string_view take_letter(std::string_view& text, collation rules) {
  const std::string_view letter(
      text.data(), after_letter(text.data(), text.data() + text.size(), weight_table::of(rules)));
  text.remove_prefix(letter.size());
  return letter;
}

}  // namespace sixty::values
