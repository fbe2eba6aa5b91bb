#pragma once

#include "messages/catalog/external.hpp"
#include "messages/plan/stored_files.hpp"

// What a step needs in order to read or write an external table's files, and what it says of that.
namespace sixty {

/// What one statement found at an external table's location.
struct external_listing {
  external_format format;
  bool is_hadoop = false;
  /// Whole files, in order of their names.
  std::vector<file_piece> files;
  /// What the names of files of rejected rows start with, if the table keeps those.
  std::optional<store_path> rejects;
  /// No file is cut into pieces that are much smaller.
  std::uint64_t least_piece = 0;
  /// An earlier try showed that a file cannot be cut into pieces, or that folders' names do not say what the
  /// files hold.
  bool keeps_files_whole = false;
  bool reads_all_folders = false;
};

struct dealt_piece {
  file_piece piece;
  std::uint32_t distribution = 0;
  SIXTY_FIELDS(piece, distribution)
};

/// One node's share of a scan of an external table.
struct scanned_files {
  /// All of the table's.
  std::vector<column_definition> columns;
  external_format format;
  bool is_hadoop = false;
  external_rule rule;
  std::optional<store_path> rejects;
  /// Files were passed over for their folders' values of these columns, so no file may have those itself.
  std::vector<std::int32_t> pruned_by;
  std::vector<dealt_piece> pieces;
  SIXTY_FIELDS(columns, format, is_hadoop, rule, rejects, pruned_by, pieces)
};

/// Has a step's rows written to files, in place of being returned.
struct file_export {
  /// What the files' keys start with.
  store_path stem;
  /// Where they wait to be published.
  std::string drafts;
  external_format format;
  std::vector<column_definition> columns;
  /// The positions of those whose times are in nanoseconds, whatever a file's own values are.
  std::vector<std::uint32_t> in_nanoseconds;
  SIXTY_FIELDS(stem, drafts, format, columns, in_nanoseconds)
};

/// Of one of a step's inputs, on one node.
struct scan_report {
  std::uint32_t input = 0;
  std::uint64_t rows = 0;
  std::uint64_t rejects = 0;
  /// What was wrong with the first of them, and the key and the offset of the piece that it is in.
  std::string first_reject;
  std::pair<std::string, std::uint64_t> first_place;
  SIXTY_FIELDS(input, rows, rejects, first_reject, first_place)
};

struct file_reports {
  void add_written(file_reports more);

  /// Only of scans that tolerate rejects.
  std::vector<scan_report> scans;
  std::vector<finished_upload> written;
  std::uint64_t rows_written = 0;
  /// The positions of the columns that are in nanoseconds, once for each file in which they are.
  std::vector<std::uint32_t> in_nanoseconds;
  SIXTY_FIELDS(scans, written, rows_written, in_nanoseconds)
};

}  // namespace sixty
