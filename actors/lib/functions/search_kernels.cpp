#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/functions/like.hpp"
#include "actors/lib/values/text_measures.hpp"

namespace sixty::functions {
namespace {

using values::sought_text;

bool has_national(const scalar& call) {
  return std::ranges::any_of(call.operands, &sql_type::is_national, &scalar::type);
}

/// Nothing unless that operand is a constant in which a surrogate pair plays no part.
std::optional<sought_text> constant_sought(const scalar& call, std::size_t i) {
  const value* sought = constant_operand(call, i);
  if (sought == nullptr || has_surrogates(sought->bytes)) return std::nullopt;
  return sought_text(sought->bytes,
                     values::weight_table::of(call.operands[0].type.rules.for_text(has_national(call))));
}

quick_way like_way(const scalar& call) {
  const value* text = constant_operand(call, 1);
  const value* escape = constant_operand(call, 2);
  if (text == nullptr || (call.operands.size() > 2 && (escape == nullptr || text_length(escape->bytes) != 1)))
    return {};
  return [pattern = like_pattern(
              text->bytes, escape == nullptr ? std::nullopt : std::optional(escape_character(escape->bytes)),
              call.operands[0].type.rules, has_national(call))](column_work& work) mutable {
    if (work.rows() >= rows_worth_preparing) pattern.prepare();
    pattern.match_all(work.texts(0), work.results<std::uint8_t>({{0, 1}}));
  };
}

quick_way pattern_index_way(const scalar& call) {
  const value* text = constant_operand(call, 0);
  if (text == nullptr) return {};
  return [pattern = like_pattern(text->bytes, std::nullopt, call.operands[0].type.rules, has_national(call))](
             column_work& work) mutable {
    if (work.rows() >= rows_worth_preparing) pattern.prepare();
    pattern.find_in_all(work.texts(1), work.results<std::int32_t>({{0, max_value_size}}));
  };
}

quick_way char_index_way(const scalar& call) {
  auto constant = call.operands[1].type.is_text() ? constant_sought(call, 0) : std::nullopt;
  if (!constant) return {};
  return [sought = std::move(*constant), has_start = call.operands.size() > 2](column_work& work) mutable {
    static constexpr std::int64_t from_the_first = 1;
    if (work.rows() >= rows_worth_preparing) sought.prepare();
    vectors::with_blocks([&, texts = work.texts(1), positions = work.results<std::int32_t>(),
                          starts = has_start ? work.each<std::int64_t>(2)
                                             : operand_values{&from_the_first}]<class Blocks>(Blocks) {
      std::int32_t greatest = 0;
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const std::string_view text = texts[row];
        const std::size_t skipped =
            starts[row] > 1 ? values::bytes_of_first<Blocks>(text, starts[row] - 1) : 0;
        if (skipped == std::string_view::npos) {
          work.decline(row);
          continue;
        }
        const char* const found = sought.find<Blocks>(text.data() + skipped, text.data() + text.size()).start;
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
  auto constant = constant_sought(call, 1);
  if (!constant) return {};
  // The row function cuts what is too long.
  const std::size_t longest = longest_of(call.type);
  return [sought = std::move(*constant), longest](column_work& work) mutable {
    if (work.rows() >= rows_worth_preparing) sought.prepare();
    vectors::with_blocks([&, texts = work.texts(0), others = work.each<std::string_view>(2),
                          results = work.results<std::string_view>()]<class Blocks>(Blocks) {
      for (std::size_t row = 0; row < texts.size(); ++row) {
        const std::string_view text = results[row] = texts[row];
        const std::string_view other = others[row];
        const char* at = text.data();
        const char* const end = at + text.size();
        sought_text::match found = sought.find<Blocks>(at, end);
        if (found.start == nullptr && text.size() <= longest) continue;
        const std::size_t most = text.size() * std::max<std::size_t>(other.size(), 1);
        if (most > most_text_for_a_chunk / 8 || values::has_pairs<Blocks>(text) ||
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
        for (; found.start != nullptr; found = sought.find<Blocks>(at, end)) {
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
