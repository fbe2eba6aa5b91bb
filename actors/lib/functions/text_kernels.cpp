#include <numeric>

#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/functions/operations.hpp"
#include "actors/lib/values/text_measures.hpp"
#include "messages/base/error.hpp"

namespace sixty::functions {
namespace {

using std::string_view;
using vectors::block_size;
constexpr auto npos = string_view::npos;

/// `change` gives the result for a row's text, or a null view to decline it.
template <class Change>
void change_each(column_work& work, Change change) {
  vectors::with_blocks([=, &work, texts = work.texts(0), results = work.results<string_view>()](auto blocks) {
    for (std::size_t row = 0; row < texts.size(); ++row) {
      const string_view made = change(blocks, texts[row], row);
      results[row] = made;
      if (made.data() == nullptr) [[unlikely]]
        work.decline(row);
    }
  });
}

template <class Blocks>
string_view first_characters(string_view text, std::size_t count) {
  const std::size_t size = count >= text.size() ? text.size() : values::bytes_of_first<Blocks>(text, count);
  return size == npos ? string_view() : string_view(text.data(), size);
}

template <class Blocks>
string_view after_characters(string_view text, std::size_t count) {
  const std::size_t size = count == 0 ? 0 : values::bytes_of_first<Blocks>(text, count);
  return size == npos ? string_view() : string_view(text.data() + size, text.size() - size);
}

quick_way length_way(bool counts_blanks, int bytes_each) {
  return [=](column_work& work) {
    vectors::with_blocks([=, &work, texts = work.texts(0),
                          lengths = work.results<std::int32_t>()]<class Blocks>(Blocks) {
      std::size_t greatest = 0;
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const string_view text = counts_blanks ? texts[row] : vectors::without_end_blanks<Blocks>(texts[row]);
        const std::size_t length = values::length_of<Blocks>(text) * bytes_each;
        lengths[row] = static_cast<std::int32_t>(length);
        greatest = std::max(greatest, length);
      }
      work.set_range({0, static_cast<std::int64_t>(greatest)});
    });
  };
}

/// SUBSTRING, or LEFT. CONCAT_WS takes its result from a text that may be longer than that can be.
quick_way substring_way(const scalar& call) {
  return [has_start = call.operands.size() > 2, longest = longest_of(call.type)](column_work& work) {
    static constexpr std::int64_t from_the_first = 1;
    const auto starts = has_start ? work.each<std::int64_t>(1) : operand_values{&from_the_first};
    const auto counts = work.each<std::int64_t>(has_start ? 2 : 1);
    change_each(work, [=]<class Blocks>(Blocks, string_view text, std::size_t row) {
      std::int64_t count = counts[row];
      const std::int64_t start = starts[row];
      if (count < 0) return string_view();
      if (start < 1) count = std::max<std::int64_t>(count + start, 1) - 1;
      text = after_characters<Blocks>(text, start < 1 ? 0 : start - 1);
      return text.data() == nullptr ? text
                                    : first_characters<Blocks>(text, std::min<std::size_t>(count, longest));
    });
  };
}

void right(column_work& work) {
  change_each(work,
              [counts = work.each<std::int64_t>(1)]<class Blocks>(Blocks, string_view text, std::size_t row) {
                if (counts[row] < 0) return string_view();
                const std::size_t length = values::length_of<Blocks>(text);
                const std::size_t skipped = length - std::min<std::size_t>(length, counts[row]);
                return length == text.size() ? text.substr(skipped) : after_characters<Blocks>(text, skipped);
              });
}

quick_way stuff_way(const scalar& call) {
  return [longest = longest_of(call.type)](column_work& work) {
    change_each(
        work, [=, &work, starts = work.each<std::int64_t>(1), counts = work.each<std::int64_t>(2),
               others = work.each<string_view>(3)]<class Blocks>(Blocks, string_view text, std::size_t row) {
          const string_view other = others[row];
          if (starts[row] < 1 || counts[row] < 0 || text.size() + other.size() > longest ||
              values::has_pairs<Blocks>(text) || values::has_pairs<Blocks>(other)) {
            return string_view();
          }
          const string_view rest = after_characters<Blocks>(text, starts[row] - 1);
          const string_view last = rest.empty() ? string_view() : after_characters<Blocks>(rest, counts[row]);
          if (last.data() == nullptr) return last;
          char* const start = work.room_for(text.size() + other.size());
          char* to = start;
          for (const string_view piece : {string_view(text.data(), rest.data()), other, last}) {
            copy_with_slack(to, piece.data(), piece.size());
            to += piece.size();
          }
          return work.take(to - start);
        });
  };
}

/// The row function is the faster for many copies, since it doubles what it has.
quick_way replicate_way(const scalar& call) {
  return [longest = longest_of(call.type)](column_work& work) {
    constexpr std::uint64_t most_copies = 32;
    change_each(work, [=, &work, counts = work.each<std::uint64_t>(1)]<class Blocks>(Blocks, string_view text,
                                                                                     std::size_t row) {
      const std::size_t size = counts[row] * text.size();
      if (counts[row] > most_copies || size > longest || work.is_null(row) || values::has_pairs<Blocks>(text))
        return string_view();
      char* const to = work.room_for(size);
      for (std::size_t at = 0; at < size; at += text.size())
        copy_with_slack(to + at, text.data(), text.size());
      return work.take(size);
    });
  };
}

quick_way trim_way(bool at_start, bool at_end) {
  return [=](column_work& work) {
    change_each(work, [=]<class Blocks>(Blocks, string_view text, std::size_t /*row*/) {
      if (at_end) text = vectors::without_end_blanks<Blocks>(text);
      if (at_start)
        text.remove_prefix(
            vectors::first_where(text, [](const char* at) { return ~Blocks::equal(at, ' '); }));
      return text;
    });
  };
}

/// UPPER or LOWER, for the characters that keep their number of bytes.
class case_changer {
 public:
  using row_function = std::string (*)(string_view);

  case_changer(row_function change, char first_letter) : change_(change), first_letter_(first_letter) {}

  void operator()(column_work& work) {
    change_each(
        work, [&, first_letter = first_letter_]<class Blocks>(Blocks, string_view text, std::size_t /*row*/) {
          char* const to = work.room_for(text.size());
          std::uint32_t high = 0;
          std::size_t at = 0;
          do {
            Blocks::switch_case(text.data() + at, first_letter, to + at);
            high |= Blocks::high(text.data() + at) & vectors::first_bits(text.size() - at);
            at += block_size;
          } while (at < text.size());
          return high == 0 || change_the_rest<Blocks>(text, to) ? work.take(text.size()) : string_view();
        });
  }

 private:
  static constexpr char32_t first_of_three_bytes = 0x800;
  static constexpr char32_t first_unlisted = 0x3000;

  template <class Blocks>
  bool change_the_rest(string_view text, char* to) {
    if (known_.empty()) list_characters();
    const std::uint32_t* const known = known_.data();
    for (std::size_t block = 0; block < text.size(); block += block_size) {
      // Kana, ideographs and most of Hangul have no case.
      const char* const from = text.data() + block;
      std::uint32_t leads = Blocks::between(from, 0xC0, 0xFF) & ~Blocks::between(from, 0xE3, 0xE9) &
                            ~Blocks::between(from, 0xEB, 0xED) & vectors::first_bits(text.size() - block);
      for (; leads != 0; leads &= leads - 1) {
        const std::size_t place = block + std::countr_zero(leads);
        const char* after = text.data() + place;
        const char32_t character = values::next_character(after, text.data() + text.size());
        const std::uint32_t bytes = character < first_unlisted ? known[character] : 0;
        if (bytes != 0) {
          store(to + place, 0, static_cast<std::uint16_t>(bytes));
          if (character >= first_of_three_bytes) to[place + 2] = static_cast<char>(bytes >> 16);
        } else if (!change_one({text.data() + place, after}, character, to + place)) {
          return false;
        }
      }
    }
    return true;
  }

  [[gnu::noinline]] void list_characters() { known_.resize(first_unlisted); }

  [[gnu::noinline]] bool change_one(string_view spelled, char32_t character, char* to) {
    const std::string changed = change_(spelled);
    if (changed.size() != spelled.size()) return false;
    changed.copy(to, changed.size());
    if (character < first_unlisted) changed.copy(reinterpret_cast<char*>(&known_[character]), changed.size());
    return true;
  }

  row_function change_;
  char first_letter_;
  /// The bytes that each character becomes, or 0 until it is first met.
  std::vector<std::uint32_t> known_;
};

quick_way text_cast_way(const scalar& call) {
  const sql_type& from = call.operands[0].type;
  if (!call.type.is_text()) return {};
  const std::size_t longest = longest_of(call.type);
  if (!call.type.is_padded() && longest_of(from) <= longest)
    return [](column_work& work) { work.pass_on(0); };
  return
      [=, may_cut = call.called != operation::store, is_padded = call.type.is_padded()](column_work& work) {
        change_each(work, [=, &work]<class Blocks>(Blocks, string_view text, std::size_t /*row*/) {
          const string_view kept = first_characters<Blocks>(text, longest);
          if (kept.data() == nullptr || (!may_cut && kept.size() < text.size())) return string_view();
          const std::size_t blanks = is_padded ? longest - values::length_of<Blocks>(kept) : 0;
          if (blanks == 0) return kept;
          char* const to = work.room_for(kept.size() + blanks);
          copy_with_slack(to, kept.data(), kept.size());
          for (std::size_t at = 0; at < blanks; at += block_size)
            std::memset(to + kept.size() + at, ' ', block_size);
          return work.take(kept.size() + blanks);
        });
      };
}

/// Asks the row function what becomes of each character of ASCII.
quick_way translate_way(const scalar& call) {
  if (constant_operand(call, 1) == nullptr || constant_operand(call, 2) == nullptr) return {};
  std::array arguments{value::of_bytes(std::string(std::tuple_size_v<vectors::ascii_map>, 0)),
                       call.operands[1].constant, call.operands[2].constant};
  std::iota(arguments[0].bytes.begin(), arguments[0].bytes.end(), 0);
  value changed;
  if (attempt([&] { make_kernel(signature_of(call))(arguments, changed); }) || !is_ascii(changed.bytes))
    return {};
  vectors::ascii_map map{};
  std::ranges::copy(changed.bytes, map.begin());
  return [map, longest = longest_of(call.type)](column_work& work) {
    change_each(work, [=, &work]<class Blocks>(Blocks, string_view text, std::size_t /*row*/) {
      char* const to = work.room_for(text.size());
      const std::size_t done = vectors::first_where(
          text, [&](const char* at) { return Blocks::translate(at, map, to + (at - text.data())); });
      return done == text.size() && done <= longest ? work.take(done) : string_view();
    });
  };
}

bool may_be_cut(const scalar& concatenation) {
  return !concatenation.type.is_max() &&
         longest_of(concatenation.operands[0].type) + longest_of(concatenation.operands[1].type) >
             longest_of(concatenation.type);
}

void add_pieces(const scalar& concatenation, std::vector<const scalar*>& pieces) {
  for (const scalar& operand : concatenation.operands) {
    if (operand.is_call(operation::concatenate) && operand.type.is_text() && !may_be_cut(operand)) {
      add_pieces(operand, pieces);
    } else {
      pieces.push_back(&operand);
    }
  }
}

/// Joins any number of texts with one copy of each.
class concatenator {
 public:
  concatenator(const scalar& call, std::size_t pieces)
      : pieces_(pieces),
        longest_(may_be_cut(call) ? longest_of(call.type) : max_value_size),
        join_two_(make_kernel(signature_of(call))) {}

  void operator()(column_work& work) {
    for (std::size_t i = 0; i < pieces_.size(); ++i) pieces_[i] = work.each<string_view>(i);
    const std::span<const operand_values<string_view>> pieces = pieces_;
    vectors::vectorized([=, this, &work, results = work.results<string_view>(), rows = work.rows()] {
      for (std::size_t row = 0; row < rows; ++row) {
        std::size_t size = 0;
        for (const auto& piece : pieces) size += piece[row].size();
        bool is_plain = size <= longest_;
        char* to = work.room_for(is_plain ? size : 0);
        for (std::size_t i = 0; is_plain && i < pieces.size(); ++i) {
          const string_view piece = pieces[i][row];
          // Half of a surrogate pair starts so, and may have to be joined to its other half.
          if (*piece.data() == '\xF3') [[unlikely]]
            is_plain = false;
          copy_with_slack(to, piece.data(), piece.size());
          to += piece.size();
        }
        results[row] = is_plain ? work.take(size) : join_slowly(work, row);
      }
    });
  }

 private:
  [[gnu::noinline]] string_view join_slowly(column_work& work, std::size_t row) const {
    std::array<value, 2> two{value::of_bytes(""), value::of_bytes("")};
    value joined;
    if (work.is_null(row)) return work.keep("");
    for (const auto& piece : std::span(pieces_).first(pieces_.size() - 1)) {
      // The row function refuses it already, and the rest may be many times as long.
      if (two[0].bytes.size() <= max_value_size) append_text(two[0].bytes, piece[row]);
    }
    two[1].bytes = pieces_.back()[row];
    join_two_(two, joined);
    return work.keep(joined.bytes);
  }

  std::vector<operand_values<string_view>> pieces_;
  std::size_t longest_;
  kernel join_two_;
};

}  // namespace

quick_way text_way(const scalar& call) {
  const sql_type& type = call.operands[0].type;
  const std::string& name = call.function;
  if (!type.is_text()) return {};
  if (call.called != operation::builtin) return text_cast_way(call);
  if (name == "LEN") return length_way(false, 1);
  if (name == "DATALENGTH") return length_way(true, type.is_national() ? 2 : 1);
  if (name == "SUBSTRING" || name == "LEFT") return substring_way(call);
  if (name == "TRANSLATE") return translate_way(call);
  if (name == "RIGHT") return right;
  if (name == "REPLICATE") return replicate_way(call);
  if (name == "STUFF" && call.operands[3].type.is_text()) return stuff_way(call);
  if (name == "UPPER") return case_changer(to_upper, 'a');
  if (name == "LOWER") return case_changer(to_lower, 'A');
  if (call.operands.size() == 1 && name.ends_with("TRIM")) return trim_way(name != "RTRIM", name != "LTRIM");
  return {};
}

chosen_kernel choose_concatenation(const scalar& call) {
  if (!call.type.is_text()) return {};
  std::vector<const scalar*> pieces;
  add_pieces(call, pieces);
  const concatenator join(call, pieces.size());
  return make_whole_kernel(std::move(pieces), join);
}

}  // namespace sixty::functions
