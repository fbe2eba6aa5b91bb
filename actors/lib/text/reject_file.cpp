#include "actors/lib/text/reject_file.hpp"

#include <fcntl.h>

#include <span>

#include "actors/lib/text/formula_guard.hpp"
#include "actors/lib/text/sample.hpp"
#include "messages/base/error.hpp"
#include "messages/base/words.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

const std::vector<std::string> own_columns{"rejected_file", "rejected_line", "rejected_column",
                                           "rejected_reason"};

std::string cell(std::string_view text) {
  std::string guarded = (needs_apostrophe(text) ? "'" : "") + std::string(text);
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) return guarded;
  return '"' + replace_all(guarded, "\"", "\"\"") + '"';
}

}  // namespace

void reject_file::append(std::optional<os::file>& to, const fs::path& path, std::string_view start,
                         std::string_view text) const {
  if (path.empty()) return;
  if (!to) {
    if (!policy_.store) os::make_private_folder(fs::absolute(path).parent_path());
    to.emplace(policy_.store ? os::scratch_file() : os::file(path, O_WRONLY | O_CREAT | O_TRUNC))
        .write(start);
  }
  to->write(text);
}

reject_file::reject_file(reject_policy policy, const std::vector<column_definition>& columns)
    : policy_(std::move(policy)), header_("\xEF\xBB\xBF" + join(own_columns, ",")) {
  for (const auto& column : columns) header_ += "," + cell(column.name);
  header_ += "\n";
}

void reject_file::add(const std::string& source, const std::vector<bad_row>& rows) {
  std::string records;
  std::string reasons;
  for (const auto& row : rows) {
    const std::string reason =
        fmt::format("{},{},{},{}", cell(source), row.line, row.column.empty() ? "" : cell(row.column),
                    cell("Because " + row.problem));
    reasons += reason + "\n";
    records += reason;
    for (const auto& text : row.cells) records += "," + (text ? cell(*text) : "");
    records += "\n";
  }
  append(rows_, policy_.path, header_, records);
  append(reasons_, policy_.reasons_path, "", reasons);
}

void reject_file::sync(const storage::cancellation& cancelled) const {
  if (!policy_.store) {
    if (rows_ && fs::is_regular_file(rows_->path())) rows_->sync();
    return;
  }
  for (const auto& [written, key] :
       {std::tie(rows_, policy_.path), std::tie(reasons_, policy_.reasons_path)}) {
    if (!written) continue;
    const auto upload = storage::open_store(policy_.store, cancelled)->write(key, "");
    storage::copy_to(*upload, {os::readable_ptr(), &*written});
    upload->publish();
  }
}

std::optional<file_format> format_of_rejects(std::string_view sample, bool is_whole_file,
                                             const std::vector<column_definition>& columns) {
  const std::size_t name_size = own_columns[0].size();
  if (!sample.starts_with(own_columns[0]) || sample.size() == name_size) return std::nullopt;
  // A spreadsheet may have saved it with another delimiter.
  const dialect cut{std::string(sample.substr(name_size, 1))};
  const auto records = sample_records({sample, is_whole_file}, cut);
  if (records.empty() || records[0].fields.size() < own_columns.size() ||
      records[0].fields[3] != own_columns[3]) {
    return std::nullopt;
  }
  const auto names = std::span(records[0].fields).subspan(own_columns.size());
  file_format found{{.cut = cut,
                     .field_count = static_cast<std::uint32_t>(own_columns.size() + columns.size()),
                     .skips_empty_rows = true,
                     .has_guarded_text = true},
                    records[0].end};
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (i >= names.size() || !(same_name(names[i], columns[i].name) || names[i] == "'" + columns[i].name)) {
      fail(errc::bad_file, "It holds rows that were rejected from a table with other columns.");
    }
    found.text.sources.push_back({static_cast<std::int32_t>(own_columns.size() + i)});
  }
  return found;
}

}  // namespace sixty::text
