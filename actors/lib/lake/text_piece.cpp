// A piece of a file of delimited text.
#include "actors/lib/lake/converted_rows.hpp"
#include "messages/base/error.hpp"

namespace sixty::lake {
namespace {

/// Small, so that it is still in the cache when it is converted.
constexpr std::size_t chunk_size = 512 * kibibyte;

text::load_files reading_of(const scan_setting& scan, const file_piece& piece) {
  text::load_files reading = scan.reading;
  reading.inputs = {piece};
  return reading;
}

class text_piece : public piece_rows {
 public:
  text_piece(scan_setting& scan, const file_piece& piece, bool counts)
      : scan_(scan),
        piece_(piece),
        reader_(reading_of(scan, piece), scan.files.columns, chunk_size),
        rows_(scan, piece, scan.wanted, counts) {
    start_chunk();
  }

  piece_part next(const range_test& /*may_pass*/) override {
    do {
      if (auto rows = rows_.next()) return {rows->rows, std::move(rows)};
    } while (start_chunk());
    return {};
  }

  std::shared_ptr<const vectors::column> read(std::size_t /*column*/) override {
    fail(errc::internal, "Text is converted a whole row at a time.");
  }

 private:
  bool start_chunk() {
    auto chunk = reader_.next();
    if (!chunk) return false;
    if (!format_) {
      text::about_file(piece_.name(), [&] { scan_.check_pruning(*chunk->format); });
      format_ = std::make_shared<const text_format>(rows_.narrowed(*chunk->format));
    }
    chunk->format = format_;
    rows_.start(std::move(*chunk));
    return true;
  }

  scan_setting& scan_;
  const file_piece& piece_;
  text::chunk_reader reader_;
  converted_rows rows_;
  std::shared_ptr<const text_format> format_;
};

}  // namespace

std::unique_ptr<piece_rows> open_text_piece(scan_setting& scan, std::size_t number) {
  return std::make_unique<text_piece>(scan, scan.files.pieces[number].piece,
                                      scan.rejects.is_first_reading(number));
}

}  // namespace sixty::lake
