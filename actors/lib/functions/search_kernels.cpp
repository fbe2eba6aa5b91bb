#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/functions/like.hpp"
#include "actors/lib/values/text_measures.hpp"

namespace sixty::functions {
namespace {

using values::sought_text;

bool has_national(const scalar& call) {
  return std::ranges::any_of(call.operands, &sql_type::is_national, &scalar::type);
}

/// The texts that an operand has, to look for. A constant is prepared.
class sought_operand {
 public:
  sought_operand(const scalar& call, std::size_t operand)
      : operand_(operand),
        table_(&values::weight_table::of(call.operands[0].type.rules.for_text(has_national(call)))) {}

  void start(column_work& work) {
    texts_ = work.each<std::string_view>(operand_);
    if (texts_.row_mask != 0) return;
    if (!sought_ || sought_->text() != texts_[0]) set(texts_[0]);
    if (sought_ && work.rows() >= rows_worth_preparing) sought_->prepare();
  }

  /// Null if a surrogate pair plays a part in it.
  const sought_text* at(std::size_t row) {
    if (texts_.row_mask != 0) set(texts_[row]);
    return sought_ ? &*sought_ : nullptr;
  }

 private:
  [[gnu::noinline]] void set(std::string_view text) {
    sought_.reset();
    if (!has_surrogates(text)) sought_.emplace(text, *table_);
  }

  std::size_t operand_;
  const values::weight_table* table_;
  operand_values<std::string_view> texts_;
  std::optional<sought_text> sought_;
};

/// LIKE or PATINDEX. `match` is called with each run of rows that have one pattern.
template <class Result, class Match>
quick_way pattern_way(const scalar& call, std::size_t patterns_at, std::optional<char32_t> escape,
                      std::int64_t greatest, Match match) {
  return [=, pattern = like_pattern("", escape, call.operands[0].type.rules, has_national(call)),
          written = std::optional<std::string>()](column_work& work) mutable {
    const auto texts = work.texts(1 - patterns_at);
    const auto patterns = work.each<std::string_view>(patterns_at);
    auto* const results = work.results<Result>({{0, greatest}});
    for (std::size_t row = 0, end = 1; row < texts.size(); row = end++) {
      results[row] = 0;
      if (work.is_null(row)) continue;
      if (patterns.row_mask == 0) end = texts.size();
      while (end < texts.size() && patterns[end] == patterns[row]) ++end;
      if (written != patterns[row]) {
        std::string kept = std::exchange(written, std::nullopt).value_or("");
        pattern.read(patterns[row], escape);
        written = std::move(kept.assign(patterns[row]));
      }
      if (end - row >= rows_worth_preparing && patterns.row_mask == 0) pattern.prepare();
      std::invoke(match, pattern, texts.subspan(row, end - row), results + row);
    }
  };
}

quick_way like_way(const scalar& call) {
  const value* escape = constant_operand(call, 2);
  if (call.operands.size() > 2 && (escape == nullptr || text_length(escape->bytes) != 1)) return {};
  return pattern_way<std::uint8_t>(
      call, 1, escape == nullptr ? std::nullopt : std::optional(escape_character(escape->bytes)), 1,
      &like_pattern::match_all);
}

quick_way pattern_index_way(const scalar& call) {
  return pattern_way<std::int32_t>(call, 0, std::nullopt, max_value_size, &like_pattern::find_in_all);
}

quick_way char_index_way(const scalar& call) {
  if (!call.operands[1].type.is_text()) return {};
  return [all_sought = sought_operand(call, 0),
          has_start = call.operands.size() > 2](column_work& work) mutable {
    static constexpr std::int64_t from_the_first = 1;
    all_sought.start(work);
    vectors::with_blocks([&, texts = work.texts(1), positions = work.results<std::int32_t>(),
                          starts = has_start ? work.each<std::int64_t>(2)
                                             : operand_values{&from_the_first}]<class Blocks>(Blocks) {
      std::int32_t greatest = 0;
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const std::string_view text = texts[row];
        const sought_text* const sought = all_sought.at(row);
        const std::size_t skipped =
            starts[row] > 1 ? values::bytes_of_first<Blocks>(text, starts[row] - 1) : 0;
        if (skipped == std::string_view::npos || sought == nullptr) {
          work.decline(row);
          continue;
        }
        const char* const found =
            sought->find<Blocks>(text.data() + skipped, text.data() + text.size()).start;
        positions[row] = found == nullptr
                             ? 0
                             : static_cast<std::int32_t>(values::length_of<Blocks>({text.data(), found})) + 1;
        greatest = std::max(greatest, positions[row]);
      }
      work.set_range({0, greatest});
    });
  };
}

quick_way replace_way(const scalar& call) {
  // The row function cuts what is too long.
  const std::size_t longest = longest_of(call.type);
  return [all_sought = sought_operand(call, 1), longest](column_work& work) mutable {
    all_sought.start(work);
    vectors::with_blocks([&, texts = work.texts(0), others = work.each<std::string_view>(2),
                          results = work.results<std::string_view>()]<class Blocks>(Blocks) {
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const std::string_view text = results[row] = texts[row];
        const std::string_view other = others[row];
        const char* at = text.data();
        const char* const end = at + text.size();
        const sought_text* const sought = all_sought.at(row);
        sought_text::match found = sought != nullptr ? sought->find<Blocks>(at, end) : sought_text::match();
        if (sought != nullptr && found.start == nullptr && text.size() <= longest) continue;
        const std::size_t most = text.size() * std::max<std::size_t>(other.size(), 1);
        if (sought == nullptr || most > most_text_for_a_chunk / 8 || values::has_pairs<Blocks>(text) ||
            values::has_pairs<Blocks>(other)) {
          work.decline(row);
          continue;
        }
        char* const start = work.room_for(most);
        char* to = start;
        const auto add = [&](std::string_view part) {
          copy_with_slack(to, part.data(), part.size());
          to += part.size();
        };
        for (; found.start != nullptr; found = sought->find<Blocks>(at, end)) {
          add({at, found.start});
          add(other);
          at = found.end;
        }
        add({at, end});
        results[row] = work.take(to - start);
        if (results[row].size() > longest) work.decline(row);
      }
    });
  };
}

}  // namespace

quick_way search_way(const scalar& call) {
  if (!call.operands[0].type.is_text()) return {};
  if (call.called == operation::like) return like_way(call);
  if (call.function == "PATINDEX") return pattern_index_way(call);
  if (call.function == "CHARINDEX") return char_index_way(call);
  if (call.function == "REPLACE") return replace_way(call);
  return {};
}

}  // namespace sixty::functions
