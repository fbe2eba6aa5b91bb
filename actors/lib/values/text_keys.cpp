#include "actors/lib/values/text_keys.hpp"

namespace sixty::values {
namespace {

constexpr char no_difference = 1;

char* write_level(char* to, char number, const char* level, std::size_t size) {
  // A level that is left out sorts before any that is there, because the weightier has the greater number.
  to[0] = 0;
  to[1] = number;
  copy_with_slack(to + 2, level, size);
  return to + 2 + size;
}

}  // namespace

std::pair<char*, std::size_t> key_writer::add_details(char32_t character, weight_table::entry known, char* to,
                                                      std::size_t bases, std::size_t text_size) {
  const auto add_base = [&](weight_table::entry base) {
    store(to, 0, base.base);
    to += base.size;
    ++bases;
  };
  const auto set = [&](sparse_level& level, std::size_t place, int weight) {
    if (place >= level.bytes.size()) {
      const std::size_t more = place + text_size;
      std::memset(level.bytes.extend(more), no_difference, more);
    }
    level.bytes.data()[place] = static_cast<char>(weight);
    level.used = place + 1;
    has_levels_ = true;
  };
  const auto add_all = [&](const character_weights& weights) {
    for (const sort_weight& weight : weights) {
      if (weight.what == sort_weight::kind::base) {
        if (weight.form != 0) set(forms_, bases, no_difference + weight.form);
        add_base(weight_table::entry_of(weight));
      } else if (weight.what == sort_weight::kind::accent) {
        set(accents_, bases + accent_count_++, weight.rank);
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
  constexpr std::size_t longest_step = 254;
  std::size_t step = bases - last_tie_;
  last_tie_ = bases;
  has_levels_ = true;
  for (; step >= longest_step; step -= longest_step) tie_breakers_.push('\xFF');
  tie_breakers_.push(static_cast<char>(step + 1));
  if (character < 0x80) return tie_breakers_.push(static_cast<char>(character));
  std::string spelled;
  append_character(spelled, character);
  tie_breakers_.append(spelled);
}

char* key_writer::finish_levels(char* to) {
  const auto finish = [&](sparse_level& level, char number) {
    if (level.used == 0) return;
    to = write_level(to, number, level.bytes.data(), level.used);
    std::memset(level.bytes.data(), no_difference, vectors::block_size);
    if (level.used > vectors::block_size) std::memset(level.bytes.data(), no_difference, level.used);
    level.used = 0;
  };
  finish(accents_, 3);
  finish(forms_, 2);
  if (tie_breakers_.size() > 0) {
    to = write_level(to, 1, tie_breakers_.data(), tie_breakers_.size());
    tie_breakers_.resize(0);
  }
  accent_count_ = last_tie_ = 0;
  has_levels_ = false;
  return to;
}

}  // namespace sixty::values
