#pragma once

#include <vector>

#include "actors/lib/exec/key_ids.hpp"

namespace sixty::exec {

/// Remembers an id for each combination of some coded columns' codes, for as long as their dictionaries last.
class code_memo {
 public:
  void forget() { dictionaries_.clear(); }

  /// Whether all are coded, and enough rows have come with these dictionaries to pay for remembering.
  bool covers(std::span<const vectors::column> columns, std::size_t rows);

  /// For columns that it covers. `resolve(rows, ids)` is asked about the first row of each new combination.
  template <class Resolve>
  void translate(std::span<const vectors::column> columns, std::size_t rows, std::uint32_t* ids,
                 const Resolve& resolve) {
    per_row<std::uint32_t> unknown;
    const vectors::row_list asked = recall(columns, rows, ids, unknown);
    if (asked.empty()) return;
    per_row<std::uint32_t> answers;
    resolve(asked, answers.data());
    for (std::size_t i = 0; i < asked.size(); ++i) ids_[combinations_[asked[i]]] = answers[i];
    look_up(ids_.data(), combinations_.data(), rows, ids);
  }

 private:
  vectors::row_list recall(std::span<const vectors::column> columns, std::size_t rows, std::uint32_t* ids,
                           per_row<std::uint32_t>& unknown);
  void combine(std::span<const vectors::column> columns, std::size_t rows);

  std::vector<std::uint64_t> dictionaries_;
  std::size_t rows_seen_ = 0;
  std::vector<std::uint32_t> ids_;
  std::vector<std::uint32_t> combinations_;
};

}  // namespace sixty::exec
