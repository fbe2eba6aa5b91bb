#include "actors/lib/exec/scan.hpp"

#include <algorithm>
#include <numeric>

#include "actors/lib/exec/scan_tests.hpp"
#include "actors/lib/values/stored_constants.hpp"
#include "actors/lib/vectors/reshape.hpp"

namespace sixty::exec {
namespace {

using vectors::column;

/// Goes through pieces, each a row group, some batches or a part of a file, a chunk at a time. The columns
/// that no test reads are decoded only for a row group that has a row to give.
class scan final : public row_source {
 public:
  scan(worker& self, const physical::scan& plan, scan_input& input, std::atomic<std::size_t>& next_morsel)
      : worker_(self),
        input_(input),
        defined_(input.described().columns),
        morsels_(self, plan.reads, input.index(), next_morsel),
        tests_(self, plan, defined_.size()),
        columns_(defined_.size()),
        decoded_(defined_.size()),
        initial_values_(defined_.size()),
        ranges_(defined_.size()) {}

  void open() override {
    morsels_.open();
    morsel_ = nullptr;
    file_.reset();
    next_row_ = piece_rows_ = 0;
  }

  vectors::chunk* next() override {
    while (next_row_ < piece_rows_ || take_piece()) {
      worker_.query.check_cancelled();
      const std::size_t first = next_row_;
      const std::size_t count = std::min(vectors::chunk_rows, piece_rows_ - first);
      next_row_ += count;
      show(first, count);
      const vectors::row_list passed = tests_.select(all_, live_mask(first, count));
      if (passed.empty()) continue;
      if (!std::exchange(has_all_columns_, true)) {
        decode_columns(false, passed.size() <= few && input_.described().segments.size() <= few);
        show(first, count);
      }
      if (passed.size() == count) return &all_;
      selected_.select(all_, passed);
      return &selected_;
    }
    std::ranges::fill(decoded_, nullptr);
    batch_ = {};
    return nullptr;
  }

 private:
  /// A scan that finds so few rows in so few segments is a lookup.
  static constexpr std::size_t few = 8;

  bool take_piece() {
    next_row_ = piece_rows_ = 0;
    while (morsel_ == nullptr || !(file_ ? take_part_of_file() : take_row_group())) {
      file_.reset();
      worker_.query.check_cancelled();
      const auto number = morsels_.next();
      morsel_ = number ? &input_.at(*number) : nullptr;
      if (morsel_ == nullptr) return false;
      if (morsel_->segment) {
        segment_ = &input_.described().segments[*morsel_->segment];
        reader_ = &input_.open_segment(*morsel_->segment);
        const auto groups = reader_->row_groups();
        next_group_ =
            std::ranges::lower_bound(groups, morsel_->first_row, {}, &parquet::row_group_extent::first_row) -
            groups.begin();
      } else if (morsel_->piece) {
        segment_ = nullptr;
        file_ = input_.files().open(*morsel_->piece);
      } else if (take_rows(input_.read_batches(*std::exchange(morsel_, nullptr)))) {
        break;
      }
    }
    return true;
  }

  bool take_part_of_file() {
    lake::piece_part part = file_->next([this](auto ranges) { return tests_.may_pass(ranges); });
    if (part.whole) return take_rows(std::move(*part.whole));
    if (part.rows > 0) start_decoding(part.rows);
    return part.rows > 0;
  }

  bool take_rows(batch rows) {
    segment_ = nullptr;
    batch_ = std::move(rows);
    for (std::size_t i = 0; i < columns_.size(); ++i)
      columns_[i] = vectors::view_of(batch_.columns[i], batch_.rows);
    has_all_columns_ = true;
    piece_rows_ = batch_.rows;
    return piece_rows_ > 0;
  }

  bool is_stored(std::size_t i) const {
    return defined_[i].id != row_id_column && defined_[i].id <= segment_->last_column;
  }

  bool take_row_group() {
    const auto groups = reader_->row_groups();
    while (next_group_ < groups.size() && groups[next_group_].first_row < morsel_->end_row) {
      group_ = next_group_++;
      for (std::size_t i = 0; i < defined_.size(); ++i) {
        ranges_[i] =
            tests_.reads(i) && is_stored(i) ? reader_->range_of(group_, defined_[i].id) : std::nullopt;
      }
      if (groups[group_].rows == 0 || !tests_.may_pass(ranges_)) continue;
      group_start_ = groups[group_].first_row;
      start_decoding(groups[group_].rows);
      return true;
    }
    return false;
  }

  void start_decoding(std::size_t rows) {
    piece_rows_ = rows;
    has_all_columns_ = false;
    std::ranges::fill(decoded_, nullptr);
    std::ranges::fill(columns_, vectors::null_column(layout::u8));
    decode_columns(true, false);
  }

  void decode_columns(bool are_tested, bool is_lookup) {
    for (std::size_t i = 0; i < defined_.size(); ++i) {
      if (tests_.reads(i) != are_tested || defined_[i].id == row_id_column) continue;
      if (file_ || is_stored(i)) {
        decoded_[i] = file_ ? file_->read(i) : reader_->read(group_, defined_[i], is_lookup);
        columns_[i] = *decoded_[i];
      } else {
        auto& initial = initial_values_[i];
        if (!initial) initial.emplace(values::initial_value(defined_[i]), defined_[i].type.held_as());
        columns_[i] = initial->view();
      }
    }
  }

  void show(std::size_t first, std::size_t count) {
    all_.reset(count);
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const bool is_row_id = segment_ != nullptr && defined_[i].id == row_id_column;
      all_.add(is_row_id ? row_ids(first, count) : vectors::from_row(columns_[i], first));
    }
  }

  column row_ids(std::size_t first, std::size_t count) {
    auto* ids = vectors::array_in<row_id>(row_ids_, count);
    std::iota(ids, ids + count, segment_->first_row_id + static_cast<row_id>(group_start_ + first));
    return {.held = layout::i64, .values = ids, .range = vectors::value_range{ids[0], ids[count - 1]}};
  }

  const std::uint8_t* live_mask(std::size_t first, std::size_t count) {
    if (segment_ == nullptr || segment_->deleted.count == 0) return nullptr;
    const std::size_t start = group_start_ + first;
    const std::size_t skipped = start % 8;
    const std::size_t bytes = (skipped + count + 7) / 8;
    const auto& bits = segment_->deleted.bits;
    auto* is_live = vectors::array_in<std::uint8_t>(live_mask_, bytes * 8);
    for (std::size_t i = 0; i < bytes; ++i) {
      const std::uint8_t live = start / 8 + i < bits.size() ? ~bits[start / 8 + i] : 0xFF;
      // Each bit to a byte of its own.
      const std::uint64_t spread = live * 0x0101010101010101ULL & 0x8040201008040201;
      store(is_live, i, (spread + 0x7F7F7F7F7F7F7F7F) >> 7 & 0x0101010101010101);
    }
    return is_live + skipped;
  }

  worker& worker_;
  scan_input& input_;
  const std::vector<column_definition>& defined_;
  morsel_cursor morsels_;
  scan_tests tests_;

  /// Null unless it is a segment's or a file's, and may have more rows.
  const scan_input::morsel* morsel_ = nullptr;
  std::unique_ptr<lake::piece_rows> file_;
  /// Null unless the piece is a segment's.
  const scanned_segment* segment_ = nullptr;
  parquet::cached_segment* reader_ = nullptr;
  std::size_t group_ = 0;
  std::size_t next_group_ = 0;
  std::size_t group_start_ = 0;
  batch batch_;
  std::size_t piece_rows_ = 0;
  std::size_t next_row_ = 0;
  bool has_all_columns_ = false;
  std::vector<column> columns_;
  std::vector<std::shared_ptr<const column>> decoded_;
  /// Of the columns that were added after a segment was written.
  std::vector<std::optional<vectors::constant_column>> initial_values_;
  std::vector<std::optional<vectors::value_range>> ranges_;

  byte_buffer row_ids_;
  byte_buffer live_mask_;
  vectors::chunk all_;
  vectors::chunk selected_;
};

}  // namespace

source_ptr make_scan(worker& self, const physical::scan& plan, scan_input& input,
                     std::atomic<std::size_t>& next_morsel) {
  return std::make_unique<scan>(self, plan, input, next_morsel);
}

}  // namespace sixty::exec
