#include <unordered_set>

#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/values/compare_text.hpp"
#include "actors/lib/values/text_keys.hpp"
#include "actors/lib/values/text_search.hpp"
#include "messages/base/words.hpp"

namespace sixty::functions {
namespace {

using values::key_writer;

collation rules_of(const sql_type& text) { return text.rules.for_text(text.is_national()); }

/// Null unless it is the comparison key of a text.
const scalar* keyed_text(const scalar& key) {
  return key.is_call(operation::comparison_key) && key.operands[0].type.is_text() ? key.operands.data()
                                                                                  : nullptr;
}

/// Which of less, equal and greater a comparison holds for.
class outcomes {
 public:
  outcomes(comparator by, bool is_mirrored) {
    constexpr std::array<std::array<std::uint8_t, 3>, 6> all{
        {{0, 1, 0}, {1, 0, 1}, {1, 0, 0}, {1, 1, 0}, {0, 0, 1}, {0, 1, 1}}};
    holds_ = all.at(static_cast<std::size_t>(by));
    if (is_mirrored) std::swap(holds_[0], holds_[2]);
  }
  std::uint8_t of(int order) const { return holds_[(order >= 0 ? 1 : 0) + (order > 0 ? 1 : 0)]; }

 private:
  std::array<std::uint8_t, 3> holds_{};
};

/// Holds the key of one text at a time.
class key_scratch {
 public:
  explicit key_scratch(collation rules) : writer_(rules) {}

  const values::weight_table& table() const { return writer_.table(); }
  template <class Blocks>
  std::string_view key_of(std::string_view text) {
    char* const start = vectors::array_in<char>(bytes_, key_writer::most_bytes(text.size()));
    return {start, writer_.write<Blocks>(text, start)};
  }

 private:
  key_writer writer_;
  byte_buffer bytes_;
};

/// Compares texts with one constant key, or looks for them among several.
class constant_test {
 public:
  constant_test(collation rules, std::span<const scalar> constants, outcomes wanted)
      : scratch_(rules), wanted_(wanted) {
    for (const scalar& each : constants) {
      keys_.push_back(each.constant.bytes);
      // A key that was folded keeps its text.
      const value* spelling = constants.size() <= few_keys ? constant_operand(each, 0) : nullptr;
      std::string key;
      if (spelling != nullptr) values::append_comparison_key(key, spelling->bytes, rules);
      if (spelling != nullptr && key == keys_.back())
        spellings_.emplace_back(trim_end(spelling->bytes), scratch_.table());
    }
    std::ranges::sort(keys_);
    if (keys_.size() > few_keys) key_set_.insert(keys_.begin(), keys_.end());
    if (spellings_.size() < keys_.size()) spellings_.clear();
    if (spellings_.size() == 1) spelling_.emplace().append(spellings_[0].text());
  }

  void run(column_work& work) {
    const auto texts = work.texts(0);
    auto* const holds = work.results<std::uint8_t>({{0, 1}});
    if (verdicts_.empty() && texts.size() >= rows_worth_preparing) verdicts_.resize(std::size_t{1} << 16);
    const vectors::row_list open =
        verdicts_.empty() ? vectors::first_rows(texts.size()) : judge_starts(texts, holds);
    vectors::with_blocks([=, this]<class Blocks>(Blocks) {
      for (const std::uint32_t row : open) {
        holds[row] = is_rejected<Blocks>(texts[row]) ? wanted_.of(1) : test<Blocks>(texts[row]);
        if (!verdicts_.empty() && verdict_on(texts[row], verdicts_.data()) == unknown)
          learn(texts[row], holds[row]);
      }
    });
  }

 private:
  static constexpr std::size_t few_keys = 8;
  /// What a text's first two bytes say. The low bit of the last two is the answer.
  enum verdict : std::uint8_t { unknown, undecided, fails, passes };

  /// A shorter text is as if it had trailing blanks.
  static std::uint16_t start_of(std::string_view text) {
    constexpr std::uint32_t blanks = 0x2020;
    const std::uint32_t own = (1U << 8 * std::min<std::size_t>(text.size(), 2)) - 1;
    return (load<std::uint16_t>(text.data()) & own) | (blanks & ~own);
  }
  /// A text that has no more bytes has a verdict of its own, which is never `undecided`.
  static int shift_for(std::string_view text) { return text.size() <= 2 ? 2 : 0; }
  static int verdict_on(std::string_view text, const std::uint8_t* verdicts) {
    if (text.size() > 2) [[likely]]
      return verdicts[load<std::uint16_t>(text.data())] & 3;
    return verdicts[start_of(text)] >> 2;
  }

  /// Gives the rows that are still open.
  vectors::row_list judge_starts(std::span<const std::string_view> texts, std::uint8_t* holds) {
    const std::uint8_t* const verdicts = verdicts_.data();
    auto* const open = vectors::array_in<std::uint32_t>(open_, texts.size());
    std::size_t count = 0;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const int known = verdict_on(texts[row], verdicts);
      holds[row] = known & 1;
      open[count] = row;
      count += known < fails ? 1 : 0;
    }
    return {open, count};
  }

  /// For texts that start as a constant does, as codes and addresses all do.
  template <class Blocks>
  bool is_rejected(std::string_view text) const {
    bool differs = !spellings_.empty() && wanted_.of(-1) == wanted_.of(1);
    for (const values::sought_text& each : spellings_) differs &= each.plainly_differs_from<Blocks>(text);
    return differs;
  }

  template <class Blocks>
  std::uint8_t test(std::string_view text) {
    if (spelling_) {
      text = vectors::without_end_blanks<Blocks>(text);
      if (const auto order = values::compare_by_bases<Blocks>(text, spelling_->view(), scratch_.table())) {
        return wanted_.of(*order);
      }
    }
    const std::string_view key = scratch_.key_of<Blocks>(text);
    if (keys_.size() == 1) return wanted_.of(key.compare(keys_[0]));
    return (keys_.size() > few_keys ? key_set_.contains(key) : std::ranges::find(keys_, key) != keys_.end())
               ? 1
               : 0;
  }

  [[gnu::noinline]] void learn(std::string_view text, std::uint8_t holds) {
    const verdict learnt = text.size() <= 2 ? static_cast<verdict>(fails + holds) : judge_start(text);
    verdicts_[start_of(text)] |= learnt << shift_for(text);
  }

  /// For any longer text with the same first two bytes.
  verdict judge_start(std::string_view text) const {
    const char* at = text.data();
    const char32_t first = values::next_character(at, at + text.size());
    const auto size = at - text.data();
    if (size == 1)
      return judge_characters({first, values::is_high(text[1]) ? U' ' : static_cast<char32_t>(text[1])});
    if (size > 3) return undecided;
    const verdict own = judge_characters({first});
    for (char32_t last_bits = 0; size == 3 && last_bits < 64; ++last_bits) {
      if (judge_characters({first ^ last_bits}) != own) return undecided;
    }
    return own;
  }

  verdict judge_characters(std::initializer_list<char32_t> characters) const {
    std::string bases;
    for (const char32_t each : characters) {
      if (each == ' ') break;  // It may be trailing.
      const auto known = scratch_.table()[each];
      bases.append(reinterpret_cast<const char*>(&known.base), known.size);
    }
    const auto next = std::ranges::lower_bound(keys_, bases);
    if (next != keys_.end() && next->starts_with(bases)) return undecided;
    return wanted_.of(next == keys_.end() ? 1 : -1) != 0 ? passes : fails;
  }

  key_scratch scratch_;
  /// Sorted.
  std::vector<std::string> keys_;
  std::unordered_set<std::string_view> key_set_;
  outcomes wanted_;
  /// Of all the keys, or else of none.
  std::vector<values::sought_text> spellings_;
  /// Of the only key, with slack.
  std::optional<byte_buffer> spelling_;
  std::vector<std::uint8_t> verdicts_;
  byte_buffer open_;
};

chosen_kernel against_constants(const scalar& text, std::span<const scalar> constants, outcomes wanted) {
  const auto is_key = [](const scalar& each) { return each.is_constant() && !each.constant.null; };
  if (constants.empty() || !std::ranges::all_of(constants, is_key)) return {};
  const auto test = std::make_shared<constant_test>(rules_of(text.type), constants, wanted);
  return make_whole_kernel({&text}, [test](column_work& work) { test->run(work); });
}

chosen_kernel between_texts(const scalar& left, const scalar& right, outcomes wanted) {
  const collation rules = rules_of(left.type);
  if (rules != rules_of(right.type)) return {};
  const auto scratch = std::make_shared<std::pair<key_scratch, key_scratch>>(rules, rules);
  return make_whole_kernel({&left, &right}, [=](column_work& work) {
    vectors::with_blocks([=, &keys = *scratch, lefts = work.texts(0), rights = work.texts(1),
                          holds = work.results<std::uint8_t>({{0, 1}})]<class Blocks>(Blocks) {
      for (std::size_t row = 0; row < lefts.size(); ++row) {
        const std::string_view one = vectors::without_end_blanks<Blocks>(lefts[row]);
        const std::string_view other = vectors::without_end_blanks<Blocks>(rights[row]);
        const auto order = values::compare_by_bases<Blocks>(one, other, keys.first.table());
        holds[row] = wanted.of(order ? *order
                                     : keys.first.template key_of<Blocks>(one).compare(
                                           keys.second.template key_of<Blocks>(other)));
      }
    });
  });
}

}  // namespace

quick_way key_way(const scalar& call) {
  if (!call.operands[0].type.is_text()) return {};
  return [writer = std::make_shared<key_writer>(rules_of(call.operands[0].type)),
          is_total = call.called == operation::total_order_key](column_work& work) {
    vectors::with_blocks([=, &work, &writer = *writer, texts = work.texts(0),
                          keys = work.results<std::string_view>()]<class Blocks>(Blocks) {
      constexpr std::size_t zeros = 3;
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const std::string_view text = texts[row];
        char* const start = work.room_for(key_writer::most_bytes(text.size()) + zeros + text.size());
        char* end = writer.template write<Blocks>(text, start);
        if (is_total) {
          std::memset(end, 0, zeros);
          copy_with_slack(end + zeros, text.data(), text.size());
          end += zeros + text.size();
        }
        keys[row] = work.take(end - start);
      }
    });
  };
}

chosen_kernel choose_key_comparison(const scalar& condition) {
  const std::span<const scalar> operands = condition.operands;
  const scalar* const left = keyed_text(operands[0]);
  if (condition.kind == scalar_kind::in_list) {
    return left == nullptr ? chosen_kernel()
                           : against_constants(*left, operands.subspan(1), {comparator::equal, false});
  }
  const scalar* const right = keyed_text(operands[1]);
  if (left != nullptr && right != nullptr)
    return between_texts(*left, *right, {condition.compared_by, false});
  if (left != nullptr) return against_constants(*left, operands.last(1), {condition.compared_by, false});
  if (right != nullptr) return against_constants(*right, operands.first(1), {condition.compared_by, true});
  return {};
}

}  // namespace sixty::functions
