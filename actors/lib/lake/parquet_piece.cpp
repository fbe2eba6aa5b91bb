// The row groups of a piece of a Parquet file.
#include <deque>

#include "actors/lib/functions/evaluator.hpp"
#include "actors/lib/lake/chunk_decoder.hpp"
#include "actors/lib/lake/converted_rows.hpp"
#include "actors/lib/lake/match_columns.hpp"
#include "actors/lib/text/parquet_source.hpp"
#include "actors/lib/vectors/buffers.hpp"

namespace sixty::lake {
namespace {

/// Columns are cached as they were converted, and only for those who could read them.
std::string name_in_cache(const scanned_files& table, const file_piece& piece) {
  const store_address& store = *piece.store;
  std::string name =
      fmt::format("{}\n{}\n{}{}\n{}\n{}\n{}\n{}\n{}", store.endpoint, store.container, store.prefix,
                  piece.object.key, piece.object.version, static_cast<int>(store.credential.how),
                  store.credential.user, store.credential.secret, table.is_hadoop);
  for (const auto& each : table.columns)
    name += fmt::format("\n{} {} {}", bracketed(each.name), each.type.name(), each.nullable);
  return name;
}

/// One row group, by way of the loader's chunks.
class converted_group {
 public:
  converted_group(scan_setting& scan, const file_piece& piece, const std::vector<std::size_t>& wanted,
                  bool counts, const text_format& format, os::readable_ptr source,
                  const std::shared_ptr<const parquet::footer>& read, std::size_t group)
      : name_(piece.name()),
        rows_(scan, piece, wanted, counts),
        format_(std::make_shared<const text_format>(rows_.narrowed(format))),
        blocks_(scan.reading, std::move(source), read, {group, group + 1}) {}

  std::optional<batch> next() {
    while (true) {
      if (auto rows = rows_.next()) return rows;
      text::file_chunk chunk{
          .start = {0, blocks_.rows_given() + 1}, .format = format_, .form = text::chunk_form::field_blocks};
      text::about_file(name_, [&] { chunk.text = share(blocks_.next(*format_, rows_.columns(), mebibyte)); });
      if (chunk.text.view.empty()) return std::nullopt;
      rows_.start(std::move(chunk));
    }
  }

 private:
  std::string name_;
  converted_rows rows_;
  std::shared_ptr<const text_format> format_;
  text::parquet_source blocks_;
};

class parquet_piece : public piece_rows {
 public:
  parquet_piece(scan_setting& scan, const file_piece& piece, bool counts)
      : scan_(scan), piece_(piece), counts_(counts), constants_(scan.wanted.size()) {
    text::about_file(piece.name(), [&] {
      open();
      choose_groups();
    });
  }

  piece_part next(const range_test& may_pass) override {
    while (true) {
      if (auto rows = streamed_ ? streamed_->next() : std::nullopt) return {rows->rows, std::move(rows)};
      streamed_.reset();
      if (groups_.empty()) return {};
      group_ = groups_.front();
      groups_.pop_front();
      // A join's filter can come sooner or later, and must not change the count of rejects.
      if (!scan_.checks_all_columns() && !may_pass(ranges_of(group_))) continue;
      if (!is_streamed(group_)) return {metadata().groups[group_].rows};
      streamed_.emplace(scan_, piece_, scan_.wanted, counts_, format_, source_, file_->metadata(), group_);
    }
  }

  std::shared_ptr<const vectors::column> read(std::size_t column) override {
    const std::size_t position = scan_.wanted[column];
    if (node_of(position) == nullptr) return constant(column);
    return file_->read(group_, position,
                       [&](const parquet::column_allocator& allocate, parquet::decoded_column& out) {
                         bool is_done = false;
                         text::about_file(piece_.name(), [&] {
                           is_done = decode_chunk({*source_, *node_of(position), metadata().groups[group_],
                                                   scan_.files.columns[position], format_},
                                                  allocate, out);
                         });
                         if (!is_done) keep_column(convert(position), allocate, out);
                       });
  }

 private:
  const parquet::footer& metadata() const { return *file_->metadata(); }

  const parquet::schema_node* node_of(std::size_t position) const {
    const std::int32_t field = format_.sources[position].field;
    return field == column_source::absent ? nullptr : &nodes_[field];
  }

  void open() {
    source_ =
        storage::open_store(piece_.store, text::cancellation_of(scan_.reading.progress))->open(piece_.object);
    file_ = scan_.cache.open(name_in_cache(scan_.files, piece_), scan_.files.columns.size(), [&] {
      source_ = text::with_footer_ahead(source_);
      return parquet::read_footer(*source_);
    });
    nodes_ = parquet::columns_of(metadata());
    format_ = match_columns(scan_.files, piece_.name(), nodes_);
    scan_.check_pruning(format_);
  }

  std::vector<std::optional<vectors::value_range>> ranges_of(std::size_t group) const {
    std::vector<std::optional<vectors::value_range>> ranges;
    for (const std::size_t position : scan_.wanted) {
      const parquet::schema_node* node = node_of(position);
      ranges.push_back(node != nullptr ? range_of_chunk(*node, metadata().groups[group],
                                                        scan_.files.columns[position].type)
                                       : std::nullopt);
    }
    return ranges;
  }

  bool is_streamed(std::size_t group) const {
    const parquet::row_group_metadata& stored = metadata().groups[group];
    uint128 bytes = 0;
    for (const std::size_t position : scan_.wanted) {
      const parquet::schema_node* node = node_of(position);
      if (node != nullptr && node->is_nested()) return true;
      if (node != nullptr)
        bytes +=
            uint128{stored.rows} * sizeof(std::int64_t) + stored.chunks[node->first_leaf].uncompressed_size;
    }
    return scan_.checks_all_columns() || bytes > scan_.largest_group;
  }

  /// Also starts fetching what they need.
  void choose_groups() {
    const auto [first, end] =
        parquet::groups_within(metadata(), piece_.first, piece_.end, piece_.object.size);
    std::vector<storage::read_stage> stages;
    for (std::size_t group = first; group < end; ++group) {
      const auto ranges = ranges_of(group);
      const auto may_hold = [&](const scalar& each) { return functions::may_hold(each, ranges); };
      if (metadata().groups[group].rows == 0 || !std::ranges::all_of(scan_.conditions, may_hold)) continue;
      groups_.push_back(group);
      if (!source_->is_remote() || is_streamed(group)) continue;
      storage::read_stage& stage = stages.emplace_back();
      for (const std::size_t position : scan_.wanted) {
        if (node_of(position) != nullptr && !file_->holds(group, position))
          parquet::add_ranges(stage, *node_of(position), metadata().groups[group]);
      }
    }
    source_ = storage::read_ahead(source_, std::move(stages), scan_.reading.window);
  }

  batch convert(std::size_t position) const {
    converted_group rows(scan_, piece_, {position}, counts_, format_, source_, file_->metadata(), group_);
    std::vector<batch> parts;
    std::uint64_t bytes = 0;
    while (auto next = rows.next()) check_column_size(bytes += parts.emplace_back(std::move(*next)).size());
    return concatenate(parts);
  }

  std::shared_ptr<const vectors::column> constant(std::size_t column) {
    auto& made = constants_[column];
    if (!made) {
      const std::size_t position = scan_.wanted[column];
      const column_definition& defined = scan_.files.columns[position];
      made = std::make_shared<vectors::constant_column>(
          text::value_of({defined.name, format_.sources[position].fallback}, defined).value(),
          defined.type.held_as());
    }
    return {made, &made->view()};
  }

  scan_setting& scan_;
  const file_piece& piece_;
  bool counts_;
  os::readable_ptr source_;
  std::shared_ptr<parquet::cached_file> file_;
  std::vector<parquet::schema_node> nodes_;
  text_format format_;
  /// Those that are still to come.
  std::deque<std::size_t> groups_;
  std::size_t group_ = 0;
  std::optional<converted_group> streamed_;
  std::vector<std::shared_ptr<vectors::constant_column>> constants_;
};

}  // namespace

std::unique_ptr<piece_rows> open_parquet_piece(scan_setting& scan, std::size_t number) {
  return std::make_unique<parquet_piece>(scan, scan.files.pieces[number].piece,
                                         scan.rejects.is_first_reading(number));
}

}  // namespace sixty::lake
