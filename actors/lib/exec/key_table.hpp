#pragma once

#include <memory>
#include <vector>

#include "actors/lib/exec/code_memo.hpp"
#include "actors/lib/exec/query_memory.hpp"
#include "actors/lib/exec/text_interner.hpp"
#include "actors/lib/exec/word_table.hpp"

namespace sixty::exec {

struct key_column {
  /// The layout of its type.
  layout held = layout::i32;
  /// If not, `find` finds no row that is NULL here.
  bool finds_null = true;
};

/// Numbers the distinct keys of rows, for joins and groupings alike. Columns may come in any form and layout.
///
/// Each column is reduced to integers: a text to its number in an interner, a float to its bits, a wide
/// integer to two halves, and NULL to a flag. Those parts are packed into words, and the words are looked up.
class key_table {
 public:
  /// What one thread needs in order to search a table.
  class workspace {
   public:
    /// Has to be called once the table has gained or lost keys.
    void forget();

   private:
    friend class key_table;

    struct column_space {
      vectors::column_buffer picked;
      vectors::column_buffer flat;
      byte_buffer low;
      byte_buffer high;
      code_memo text_ids;
    };

    std::span<const vectors::column> pick(std::span<const vectors::column> keys, vectors::row_list rows);

    code_memo key_ids_;
    std::vector<column_space> columns_;
    std::vector<vectors::column> picked_;
    std::vector<vectors::column> parts_;
    byte_buffer packed_;
  };

  key_table(const std::vector<key_column>& columns, const query_memory& memory);

  /// Keeps its memory and its packing, since the next keys are likely to be much the same.
  void clear();
  /// Of an empty table. All the keys will lie in the ranges that the first columns carry, and fill them.
  void trust_ranges();
  void expect(std::size_t keys) { words_.expect(keys); }

  /// Gives the rows that brought new keys, in order. They are valid until the next call.
  vectors::row_list insert(std::span<const vectors::column> keys, std::size_t rows, std::uint32_t* ids);
  /// Has to come between `insert` and `find`. Any number of threads may then search.
  void prepare_to_find(std::size_t expected_rows) { words_.prepare_to_find(expected_rows); }
  void find(std::span<const vectors::column> keys, std::size_t rows, std::uint32_t* ids,
            workspace& space) const;

  std::size_t size() const { return words_.size(); }
  std::size_t memory() const;
  /// One column of the keys with those ids, which are no more than `chunk_rows`.
  vectors::column show(std::size_t position, std::size_t first, std::size_t count,
                       vectors::column_buffer& into);

 private:
  struct own_column : key_column {
    /// Its value. Unless it is text, the high half of that and its NULL flag follow.
    std::size_t first_part = 0;
    std::unique_ptr<text_interner> texts;
  };

  static std::vector<own_column> lay_out(const std::vector<key_column>& columns);
  std::size_t part_count() const;
  template <class Intern>
  void reduce(std::span<const vectors::column> keys, std::size_t rows, workspace& space,
              const Intern& intern) const;
  const std::uint64_t* pack(std::size_t rows, workspace& space) const;
  vectors::row_list insert_each(std::span<const vectors::column> keys, std::size_t rows, std::uint32_t* ids);
  void find_each(std::span<const vectors::column> keys, std::size_t rows, std::uint32_t* ids,
                 workspace& space) const;
  vectors::column show_part(std::size_t part, std::size_t first, std::size_t count, layout held,
                            byte_buffer& into) const;

  std::vector<own_column> columns_;
  key_packing packing_;
  bool trusts_ranges_ = false;
  word_table words_;
  workspace own_space_;
  byte_buffer fresh_;
};

}  // namespace sixty::exec
