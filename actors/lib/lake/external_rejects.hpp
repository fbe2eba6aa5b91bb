#pragma once

#include <mutex>
#include <set>

#include "actors/lib/text/chunk_reader.hpp"
#include "actors/lib/text/reject_file.hpp"
#include "messages/plan/external_files.hpp"

namespace sixty::lake {

/// Throws if that many rejects, beside that many good rows, are more than the table allows.
void check_rejects(const external_rule& rule, const scan_report& counted);

/// The bad rows of one node's scan. Any thread may use it.
class external_rejects {
 public:
  /// `reading` has no inputs. Its options are those that the files are read with.
  external_rejects(const scanned_files& files, text::load_files reading, const std::string& node);

  /// A piece may be read several times, and only the first counts.
  bool is_first_reading(std::size_t piece);
  void add_good_rows(std::uint64_t count) { good_rows_ += count; }
  /// Throws once the scan is sure to fail.
  void add(const file_piece& piece, std::vector<bad_row> rows);
  /// Stores the rows, if the table keeps them.
  scan_report finish();

 private:
  /// With its line counted from the file's start, which can take reading all that comes before.
  bad_row placed(const file_piece& piece, bad_row row);

  const scanned_files& files_;
  text::load_files reading_;
  std::atomic<std::uint64_t> good_rows_ = 0;

  std::mutex mutex_;
  std::set<std::size_t> begun_;
  std::uint64_t count_ = 0;
  /// The first in the order of the files.
  std::optional<std::pair<file_piece, bad_row>> first_;
  std::optional<text::reject_file> kept_;
  /// By file and offset: the lines before the piece that starts there.
  std::map<std::pair<std::string, std::uint64_t>, std::uint64_t> lines_before_;
};

}  // namespace sixty::lake
