#include "actors/lib/text/load_files.hpp"

#include <fcntl.h>

#include "actors/lib/store/folder_store.hpp"
#include "actors/lib/store/read_ahead.hpp"
#include "actors/lib/text/bulk_source.hpp"
#include "actors/lib/text/decoders.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::text {
namespace {

/// As much as holds most footers, and the start of a text file from which its format is found.
constexpr std::uint64_t end_size = 256 * kibibyte;

}  // namespace

std::string shown_name(const std::string& path) {
  if (path.ends_with(bulk_suffix)) return "the bulk rows";
  return path == "-" ? "standard input" : printable(path);
}

void about_file(const std::string& path, const std::function<void()>& work) {
  if (const auto fault = attempt(work)) fail(fault->number, "{}: {}", shown_name(path), fault->message);
}

bool input_file::is_pipe() const {
  return !piece && (name == "-" || (fs::exists(name) && !fs::is_regular_file(name)));
}

os::readable_ptr with_footer_ahead(os::readable_ptr file) {
  const std::uint64_t size = file->size();
  return storage::read_ahead(std::move(file), {{{size - std::min(size, end_size), size}}}, end_size);
}

std::optional<std::uint64_t> load_files::size() const {
  std::uint64_t total = 0;
  for (std::error_code not_a_file; const auto& [name, piece] : inputs) {
    total += piece ? piece->end - piece->first : fs::file_size(name == "-" ? "/dev/stdin" : name, not_a_file);
    if (not_a_file) return std::nullopt;
  }
  return total;
}

os::readable_ptr load_files::open(std::size_t file) const {
  const input_file& input = inputs[file];
  if (input.piece)
    return storage::open_store(input.piece->store, cancellation_of(progress))->open(input.piece->object);
  return input.is_pipe() ? nullptr
                         : std::make_shared<storage::unchanging_file>(os::file(input.name, O_RDONLY));
}

os::readable_ptr load_files::open_ahead(std::size_t file) const {
  const input_file& input = inputs[file];
  os::readable_ptr opened = open(file);
  if (!input.is_remote()) return opened;
  const std::uint64_t size = opened->size();
  const bool seems_parquet = options.kind == file_kind::parquet ||
                             (options.kind == file_kind::either && input.name.ends_with(".parquet"));
  if (seems_parquet && (size > window || !input.piece->is_whole()))
    return with_footer_ahead(std::move(opened));
  return storage::read_ahead(std::move(opened), {{{0, input.piece->is_whole() ? size : end_size}}}, window);
}

bool load_files::is_parquet(std::size_t file, const os::readable_ptr& opened) const {
  if (options.kind != file_kind::either) return options.kind == file_kind::parquet;
  const auto has_mark_at = [&](std::uint64_t offset) {
    std::string mark(4, '\0');
    opened->read_at(offset, mark.data(), mark.size());
    return mark == "PAR1";
  };
  return opened && has_mark_at(0) &&
         (inputs[file].name.ends_with(".parquet") || has_mark_at(opened->size() - 4));
}

source_ptr load_files::open_text(std::size_t file, os::readable_ptr opened) const {
  const input_file& input = inputs[file];
  source_ptr stored = input.piece ? open_range_source(std::move(opened), 0, input.piece->object.size,
                                                      !input.is_remote(), *progress)
                                  : open_file_source(input.name, *progress);
  return as_utf8(decompressed(std::move(stored)), options.encoding, options.values.rules);
}

std::map<std::size_t, folder_value> load_files::folder_values(
    std::size_t file, const std::vector<column_definition>& columns) const {
  if (options.values.rules != loader_rules::sixty && !options.takes_folder_values) return {};
  return folder_values_for(inputs[file].name, columns);
}

}  // namespace sixty::text
