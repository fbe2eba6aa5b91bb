#include "actors/loader/chunk_joiner.hpp"

#include <algorithm>

#include "actors/lib/text/record_scanner.hpp"

namespace sixty {
namespace {

template <class T>
bool is_same(const T& left, const T& right) {
  if constexpr (requires { left.fields(); }) {
    return std::apply(
        [&](const auto&... own) {
          return std::apply([&](const auto&... other) { return (is_same(own, other) && ...); },
                            right.fields());
        },
        left.fields());
  } else if constexpr (std::is_same_v<T, std::vector<column_source>>) {
    return std::ranges::equal(left, right, is_same<column_source>);
  } else {
    return left == right;
  }
}

/// Otherwise its last record would run on into the next file.
bool ends_record(const text::file_chunk& chunk) {
  const dialect& cut = chunk.format->cut;
  return cut.line_end() == "\n" && text::whole_records_length(chunk.text.view, cut) == chunk.text.view.size();
}

}  // namespace

bool chunk_joiner::is_small(const text::file_chunk& chunk) const {
  return chunk.form == text::chunk_form::records && chunk.text.view.size() < size_ / 2;
}

std::optional<joined_chunk> chunk_joiner::next() {
  if (fault_) throw failure(*fault_);
  auto last = ahead_ ? std::exchange(ahead_, std::nullopt) : reader_.next();
  if (!last) return std::nullopt;
  const text::file_position start = last->start;
  const std::uint64_t rows_before = last->rows_before;
  std::vector<joint> joints;
  byte_buffer text;
  for (std::uint64_t line = start.line; is_small(*last) && ends_record(*last);) {
    fault_ = attempt([&] { ahead_ = reader_.next(); });
    if (!ahead_ || ahead_->start.file == last->start.file || !is_small(*ahead_) ||
        text.size() + ahead_->text.view.size() > size_ || !is_same(*ahead_->format, *last->format)) {
      break;
    }
    if (joints.empty()) {
      text.reserve(size_);
      text.append(last->text.view);
    }
    line += text::count_lines(last->text.view, last->format->cut);
    last = std::exchange(ahead_, std::nullopt);
    joints.push_back({line, last->start});
    text.append(last->text.view);
  }
  if (joints.empty()) return joined_chunk{*last};
  std::memset(text.data() + text.size(), 0, byte_buffer::slack);
  return joined_chunk{{start, last->format, share(std::move(text)), {}, rows_before}, std::move(joints)};
}

}  // namespace sixty
