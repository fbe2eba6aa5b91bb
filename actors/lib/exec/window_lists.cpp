// STRING_AGG over a window.

#include "actors/lib/exec/memory_gate.hpp"
#include "actors/lib/exec/window_calls.hpp"
#include "actors/lib/exec/window_cursor.hpp"
#include "actors/lib/functions/text_ledger.hpp"
#include "actors/lib/values/convert.hpp"

namespace sixty::exec {
namespace {

using vectors::array_in;

/// One end of the frames, and what the rows before it have added.
struct list_edge {
  window_cursor cursor;
  vectors::column texts;
  std::size_t bytes = 0;
  std::size_t values = 0;
};

/// Keeps the values that a page's frames reach, each with a separator after it, so each result is a part of
/// that.
class list_call final : public window_call {
 public:
  list_call(const physical::call& plan, const sql_type& result, sorted_rows& all)
      : plan_(plan),
        result_(result),
        separator_(plan.parameter.bytes),
        gate_(make_memory_gate(all.query().memory)),
        start_{window_cursor(all)},
        end_{window_cursor(all)} {}

  vectors::column compute(window_place& here) override {
    const auto [begin, end] = here.frames(plan_.rows);
    const std::size_t count = here.count();
    auto* nulls = array_in<std::uint8_t>(results_.nulls, count);
    parts_.clear();
    for (std::size_t i = 0; i < count; ++i) {
      move_start(begin[i]);
      if (i == 0) forget_passed();
      advance(end_, end[i], [&](std::string_view text) { add(text); });
      nulls[i] = start_.values == end_.values ? 1 : 0;
      parts_.emplace_back(start_.bytes - forgotten_,
                          nulls[i] != 0 ? 0 : end_.bytes - start_.bytes - separator_.size());
    }
    auto* texts = array_in<std::string_view>(results_.values, count);
    for (std::size_t i = 0; i < count; ++i) texts[i] = {text_.data() + parts_[i].first, parts_[i].second};
    return {.held = layout::bytes, .values = texts, .nulls = nulls};
  }

 private:
  static constexpr std::size_t least_room = 4 * kibibyte;

  template <class Visitor>
  void advance(list_edge& edge, std::int64_t row, Visitor visit) {
    edge.cursor.advance_to(
        row, [&](vectors::chunk& page) { edge.texts = page.flat(plan_.arguments[0]); },
        [&](std::size_t i) {
          if (edge.texts.nulls != nullptr && edge.texts.nulls[i] != 0) return;
          const std::string_view text = edge.texts.as<std::string_view>()[i];
          visit(text);
          edge.bytes += text.size() + separator_.size();
          ++edge.values;
        });
  }

  void move_start(std::int64_t row) {
    if (row < end_.cursor.row()) return advance(start_, row, [](std::string_view /*text*/) {});
    start_.cursor.skip_to(row);
    end_.cursor.skip_to(row);
    start_.bytes = end_.bytes;
    start_.values = end_.values;
  }

  void add(std::string_view text) {
    if (end_.bytes - start_.bytes + text.size() > max_value_size) values::fail_overflow(result_);
    if (const std::size_t size = text_.size() + text.size() + separator_.size(); size > room_)
      move_text(text_.view(), size + size / 2);
    text_.append(text);
    text_.append(separator_);
  }

  void forget_passed() {
    const std::size_t unwanted = start_.bytes - forgotten_;
    if (2 * unwanted < text_.size() || (unwanted == 0 && room_ > 0)) return;
    const std::string_view rest = text_.view().substr(unwanted);
    move_text(rest, rest.size() + least_room);
    forgotten_ += unwanted;
  }

  void move_text(std::string_view wanted, std::size_t room) {
    if (!gate_(room_ + room) && room > room_) functions::fail_for_one_row(room);
    byte_buffer moved(room);
    moved.append(wanted);
    text_ = std::move(moved);
    room_ = room;
    gate_(room_);
  }

  const physical::call& plan_;
  const sql_type& result_;
  std::string_view separator_;
  functions::memory_gate gate_;
  list_edge start_;
  list_edge end_;
  byte_buffer text_;
  std::size_t room_ = 0;
  std::size_t forgotten_ = 0;
  /// The start in `text_`, which may yet move, and the size of each result.
  std::vector<std::pair<std::size_t, std::size_t>> parts_;
  vectors::column_buffer results_;
};

}  // namespace

call_ptr make_list_call(const physical::call& plan, const sql_type& result, sorted_rows& all) {
  return std::make_unique<list_call>(plan, result, all);
}

}  // namespace sixty::exec
