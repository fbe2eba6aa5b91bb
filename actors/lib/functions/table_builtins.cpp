// A function that gives rows packs them into one text, which `expand` cuts at its commas. A row is fields
// between carets, which JSON seldom has. A tilde and a letter stand for NULL, or for a comma, caret or tilde
// in a value.
#include <fmt/format.h>

#include "actors/lib/functions/builtin.hpp"
#include "actors/lib/functions/json_text.hpp"
#include "actors/lib/functions/kernel_families.hpp"
#include "actors/lib/functions/series.hpp"
#include "actors/lib/values/utf8.hpp"
#include "actors/lib/values/weight_table.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::functions {
namespace {

using call = const invocation&;

constexpr char row_end = ',';
constexpr char field_end = '^';
constexpr char escape = '~';
constexpr std::string_view null_field = "~n";
/// Enough for the parts of any text, if they are not numbered.
constexpr std::size_t most_packed = 2 * max_value_size + 1;

char* write_escaped(char sign, char* to) {
  to[0] = escape;
  to[1] = sign == row_end ? 'r' : sign == field_end ? 'f' : 'e';
  return to + 2;
}
char sign_of(char letter) { return letter == 'r' ? row_end : letter == 'f' ? field_end : escape; }

template <class Blocks>
std::uint32_t signs_at(const char* at) {
  return Blocks::equal(at, row_end) | Blocks::equal(at, field_end) | Blocks::equal(at, escape);
}

/// Packs the rows of one call. The texts that it is given have to have slack.
class row_packer {
 public:
  explicit row_packer(call c) : call_(c), packed_(c.out.bytes) {}

  template <class Blocks>
  void add(std::string_view field) {
    for (std::size_t plain = 0; !field.empty(); field.remove_prefix(plain + 1)) {
      plain = vectors::first_where(field, signs_at<Blocks>);
      copy_with_slack(room_for(plain + 2), field.data(), plain);
      size_ += plain;
      if (plain == field.size()) break;
      size_ = write_escaped(field[plain], &packed_[size_]) - packed_.data();
    }
    add_plain("");
  }

  /// For a field that has no signs, and needs no slack.
  void add_plain(std::string_view field) {
    char* const to = room_for(field.size() + 1);
    *std::ranges::copy(field, to).out = field_end;
    size_ += field.size() + 1;
  }
  void add_number(std::uint64_t number) {
    const fmt::format_int digits(number);
    add_plain({digits.data(), digits.size()});
  }

  void end_row() { packed_[size_ - 1] = row_end; }

  void finish() {
    if (size_ == 0) return call_.give_null();
    packed_[size_ - 1] = field_end;
    packed_.resize(size_);
  }

 private:
  char* room_for(std::size_t size) {
    if (size_ + size + byte_buffer::slack > packed_.size()) grow(size_ + size);
    return &packed_[size_];
  }

  [[gnu::noinline]] void grow(std::size_t size) {
    if (size > most_packed + 2) {
      fail(errc::overflow,
           "The rows that STRING_SPLIT or OPENJSON makes of one value would take more than {}.",
           readable_size(most_packed));
    }
    packed_.resize(std::min(size + size / 4 + 128, most_packed + 2) + byte_buffer::slack);
  }

  call call_;
  std::string& packed_;
  std::size_t size_ = 0;
};

/// Finds the characters that a collation takes for one.
class separator_finder {
 public:
  separator_finder(char32_t mark, const values::weight_table& table) : mark_(mark), table_(&table) {
    for (char32_t each = 0; each < others_.size(); ++each)
      others_[each] = table.are_alike(each, mark) ? 0 : 1;
  }

  bool is_for(char32_t mark, const values::weight_table& table) const {
    return mark == mark_ && &table == table_;
  }

  /// Calls `visit` with each part of a text that has slack.
  template <class Blocks, class Visitor>
  void split(std::string_view text, Visitor visit) const {
    const char* start = text.data();
    const char* const end = start + text.size();
    std::array<char, vectors::block_size> unused;  // NOLINT(*-member-init): it is only written.
    for (const char* block = start; block < end; block += vectors::block_size) {
      std::uint32_t possible = Blocks::translate(block, others_, unused.data()) &
                               ~Blocks::between(block, 0x80, 0xBF) & vectors::first_bits(end - block);
      for (; possible != 0; possible &= possible - 1) {
        const char* const at = block + std::countr_zero(possible);
        const char* after = at;
        if (table_->are_alike(values::next_character(after, end), mark_))
          visit({std::exchange(start, after), at});
      }
    }
    visit({start, end});
  }

 private:
  char32_t mark_;
  const values::weight_table* table_;
  /// 1 for each ASCII character that is not one.
  vectors::ascii_map others_{};
};

/// Each part, and its number if the third argument is 1.
void split_rows(call c) {
  if (text_length(c.text(1)) != 1) {
    fail(errc::bad_procedure_argument, "The separator of STRING_SPLIT has to be one character.");
  }
  std::string_view separator = c.text(1);
  const char32_t mark = take_character(separator);
  const auto& table = values::weight_table::of(
      c.types[0].rules.for_text(c.types[0].is_national() || c.types[1].is_national()));
  thread_local std::optional<separator_finder> finder;
  if (!finder || !finder->is_for(mark, table)) finder.emplace(mark, table);
  const values::padded_text padded(c.text(0));
  row_packer rows(c);
  std::uint64_t number = 0;
  vectors::with_blocks([&]<class Blocks>(Blocks) {
    finder->split<Blocks>(padded.view(), [&](std::string_view part) {
      rows.add<Blocks>(part);
      if (c.integer(2) != 0) rows.add_number(++number);
      rows.end_row();
    });
  });
  rows.finish();
}

/// The path is nearly always the last row's.
const json::path& path_of(std::string_view written) {
  thread_local std::optional<std::pair<std::string, json::path>> last;
  if (!last || last->first != written) last.emplace(written, json::path(written));
  return last->second;
}

std::string_view container_at(std::string_view document, const json::path& path) {
  const auto part = path.steps.empty() ? std::optional(json::checked(document)) : path.find_in(document);
  if (part && json::is_container(*part)) return *part;
  if (path.is_strict) {
    fail(errc::json_not_openable,
         "The JSON has no object or array at this strict path for OPENJSON to open.");
  }
  return "[]";
}

void add_field(row_packer& rows, std::string_view text) {
  vectors::with_blocks([&]<class Blocks>(Blocks) { rows.add<Blocks>(text); });
}

void add_unquoted(row_packer& rows, std::string_view part) {
  if (const auto plain = json::plainly_unquoted(part)) return add_field(rows, *plain);
  add_field(rows, values::padded_text(json::unquoted(part)).view());
}

std::string_view type_of_part(char first) {
  switch (first) {
    case 'n': return "0";
    case '"': return "1";
    case 't':
    case 'f': return "3";
    case '[': return "4";
    case '{': return "5";
    default: return "2";
  }
}

/// Each member's key, value and type.
void member_rows(call c) {
  const values::padded_text padded(c.text(0));
  row_packer rows(c);
  std::uint64_t index = 0;
  json::for_each_member(container_at(padded.view(), path_of(c.text(1))), [&](json::member each) {
    each.key.empty() ? rows.add_number(index++) : add_unquoted(rows, each.key);
    each.part[0] == 'n' ? rows.add_plain(null_field) : add_unquoted(rows, each.part);
    rows.add_plain(type_of_part(each.part[0]));
    rows.end_row();
  });
  rows.finish();
}

/// An array's elements, or an object itself.
void element_rows(call c) {
  const values::padded_text padded(c.text(0));
  const std::string_view container = container_at(padded.view(), path_of(c.text(1)));
  row_packer rows(c);
  const auto add_row = [&](json::member each) {
    add_field(rows, each.part);
    rows.end_row();
  };
  container[0] == '{' ? add_row({.part = container}) : json::for_each_member(container, add_row);
  rows.finish();
}

/// The place of each value, from 0.
void series_rows(call c) {
  constexpr std::int64_t longest = 10'000'000;
  const std::int64_t count = series_length(c.given[0].exact, c.given[1].exact, c.given[2].exact);
  if (count > longest)
    fail(errc::past_limit,
         "GENERATE_SERIES gives {} values at most for one row, unless its arguments are constants.",
         with_commas(longest));
  row_packer rows(c);
  for (std::int64_t place = 0; place < count; ++place) {
    rows.add_number(place);
    rows.end_row();
  }
  rows.finish();
}

/// Of a row that has slack, as it is packed.
template <class Blocks>
std::string_view field_at(std::string_view row, std::int64_t number) {
  for (;; --number) {
    const std::size_t size =
        vectors::first_where(row, [](const char* at) { return Blocks::equal(at, field_end); });
    if (number == 0 || size == row.size()) return row.substr(0, size);
    row.remove_prefix(size + 1);
  }
}

/// It lies in `room` if the field has an escape.
template <class Blocks, class Room>
std::string_view unescaped(std::string_view field, Room& room) {
  const auto plain_size = [&] {
    return vectors::first_where(field, [](const char* at) { return Blocks::equal(at, escape); });
  };
  std::size_t plain = plain_size();
  if (plain == field.size()) return field;
  char* const start = room.room_for(field.size());
  for (char* to = start;; plain = plain_size()) {
    copy_with_slack(to, field.data(), plain);
    to += plain;
    if (plain + 2 > field.size()) return room.take(to - start);
    *to++ = sign_of(field[plain + 1]);
    field.remove_prefix(plain + 2);
  }
}

void unpack(call c) {
  const values::padded_text padded(c.text(0));
  const std::string_view field = field_at<vectors::plain_blocks>(padded.view(), c.integer(1));
  vectors::text_arena room;
  field == null_field ? c.give_null() : c.give(unescaped<vectors::plain_blocks>(field, room));
}

void unpack_all(column_work& work) {
  vectors::with_blocks([&, rows = work.texts(0), numbers = work.each<std::int64_t>(1),
                        fields = work.results<std::string_view>()]<class Blocks>(Blocks) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const std::string_view field = field_at<Blocks>(rows[row], numbers[row]);
      if (field == null_field) work.set_null(row);
      fields[row] = unescaped<Blocks>(field, work);
    }
  });
}

}  // namespace

quick_way unpacking_way(const scalar& call) { return call.function == "unpack" ? unpack_all : quick_way(); }

std::vector<builtin> table_builtins() {
  const result_rule any_text = always(type_id::nvarchar, sql_type::max_length);
  return {{"element_rows", "TT", any_text, element_rows},
          {"member_rows", "TT", any_text, member_rows},
          {"series_rows", "AAA", any_text, series_rows},
          {"split_rows", "TTI", any_text, split_rows},
          {"unpack", "TI", any_text, unpack}};
}

}  // namespace sixty::functions
