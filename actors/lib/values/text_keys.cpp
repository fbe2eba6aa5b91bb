#include "actors/lib/values/text_keys.hpp"

namespace sixty::values {

void key_writer::make_room(std::size_t text_size) {
  // No byte of a text gives more than three to a level.
  longest_text_ = text_size + vectors::block_size;
  const std::size_t each = 3 * longest_text_ + vectors::block_size;
  room_.resize(3 * each);
  std::memset(room_.data(), no_difference, room_.size());
  accents_.bytes = room_.data();
  forms_.bytes = accents_.bytes + each;
  tie_breakers_.bytes = forms_.bytes + each;
}

std::pair<char*, std::size_t> key_writer::add_details(char32_t character, weight_table::entry known, char* to,
                                                      std::size_t bases) {
  const auto add_base = [&](weight_table::entry base) {
    store(to, 0, base.base);
    to += base.size;
    ++bases;
  };
  const auto add_all = [&](const character_weights& weights) {
    for (const sort_weight& weight : weights) {
      if (weight.what == sort_weight::kind::base) {
        if (weight.form != 0) {
          forms_.bytes[bases] = static_cast<char>(no_difference + weight.form);
          forms_.used = bases + 1;
        }
        add_base(weight_table::entry_of(weight));
      } else if (weight.what == sort_weight::kind::accent) {
        add_accent(weight.rank, bases);
      } else {
        add_tie_breaker(weight.character, bases);
      }
    }
  };
  if (known.detail != weight_table::entry::unlisted) {
    add_all(table_.details(known));
  } else if (table_.is_binary()) {
    add_base(table_[0xD7C0 + (character >> 10)]);
    add_base(table_[0xDC00 + (character & 0x3FF)]);
  } else {
    add_all(table_.weights(character));
  }
  return {to, bases};
}

void key_writer::add_tie_breaker(char32_t character, std::size_t bases) {
  for (; bases - last_tie_ >= longest_step; last_tie_ += longest_step)
    tie_breakers_.bytes[tie_breakers_.used++] = '\xFF';
  std::string spelled;
  append_character(spelled, character);
  add_near_tie_breaker(spelled[0], bases);
  tie_breakers_.used += spelled.copy(tie_breakers_.bytes + tie_breakers_.used, spelled.size(), 1);
}

}  // namespace sixty::values
