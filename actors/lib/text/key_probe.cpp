#include "actors/lib/text/key_probe.hpp"

#include <set>

#include "actors/lib/text/record_scanner.hpp"
#include "actors/lib/values/from_text.hpp"
#include "actors/lib/values/hash.hpp"

namespace sixty::text {
namespace {

constexpr std::size_t probes_in_a_chunk = 16;

/// Of up to `count` records at the start of `text`.
std::vector<distribution_id> destinations(std::string_view text, std::size_t count, const text_format& format,
                                          const load_grant& grant) {
  constexpr std::size_t usual_record = 256;
  std::size_t size = count * usual_record;
  while (size < text.size() && whole_records_length(text.substr(0, size), format.cut) == 0) size *= 2;
  record_scanner scanner(text.substr(0, size), format.cut, size >= text.size());
  scanner.next_block();
  std::vector<distribution_id> found;
  for (const auto& record : std::span(scanner.records()).first(std::min(count, scanner.records().size()))) {
    const auto fields = scanner.fields_of(record);
    std::optional<std::uint64_t> hash;
    for (const std::uint32_t position : grant.keys) {
      const auto field = static_cast<std::size_t>(format.sources.at(position).field);
      const sql_type& type = grant.columns.at(position).type;
      const std::string written = field < fields.size() ? scanner.text_of(fields[field]) : "";
      value key;
      key.null = values::read_field(written, type, format.values, key) != values::text_fault::none ||
                 written == format.null_token;
      hash =
          hash ? values::combine_hashes(*hash, values::hash_value(key, type)) : values::hash_value(key, type);
    }
    found.push_back(values::distribution_of(hash.value_or(0), grant.distributions));
  }
  return found;
}

}  // namespace

std::vector<key_run> find_key_runs(const file_chunk& chunk, const load_grant& grant, std::size_t longest) {
  if (chunk.form != chunk_form::records) return {};
  const text_format& format = *chunk.format;
  std::string_view rest = chunk.text.view;
  const auto first = destinations(rest, 32, format, grant);
  if (std::set(first.begin(), first.end()).size() > 2) return {};

  const std::size_t stride =
      std::max<std::size_t>(std::min(rest.size() / probes_in_a_chunk, longest / 2), 256);
  std::vector<key_run> runs;
  std::size_t probes = 0;
  std::size_t changes = 0;
  for (; !rest.empty(); ++probes) {
    std::size_t size = 0;
    for (std::size_t tried = stride; size == 0; tried *= 2) {
      size = tried >= rest.size() ? rest.size() : whole_records_length(rest.substr(0, tried), format.cut);
    }
    const distribution_id to = destinations(rest.substr(0, size), 1, format, grant).at(0);
    const bool goes_on = !runs.empty() && runs.back().to == to;
    changes += goes_on || runs.empty() ? 0 : 1;
    if (!goes_on || runs.back().size + size > longest) runs.push_back({0, to});
    runs.back().size += size;
    rest.remove_prefix(size);
  }
  return 2 * changes > probes ? std::vector<key_run>() : runs;
}

}  // namespace sixty::text
