#include "actors/session/deal_external_files.hpp"

#include "actors/lib/lake/deal_files.hpp"

namespace sixty {
namespace {

/// The inputs of which a row could be given, or end the step, before all their rows have been read.
///
/// A cut in quoted text is proved only when the piece before it has been read, so those are not cut. In
///   SELECT TOP 1 * FROM Notes
/// a piece that began within quotes could otherwise give a row that the file does not have.
std::set<std::uint32_t> inputs_used_early(const step& work) {
  std::set<std::uint32_t> inputs;
  std::vector<bool> is_early(work.operators.size());
  is_early.back() = !work.move && !work.exported;
  for (std::size_t place = is_early.size(); place-- > 0;) {
    const physical::node& node = work.operators[place];
    const auto* scan = std::get_if<physical::scan>(&node.what);
    const auto* sort = std::get_if<physical::sort>(&node.what);
    const auto* aggregate = std::get_if<physical::aggregate>(&node.what);
    if (scan != nullptr && is_early[place]) inputs.insert(scan->input);
    const bool reads_all = std::holds_alternative<physical::exchange>(node.what) ||
                           (aggregate != nullptr && !aggregate->is_partial) ||
                           (sort != nullptr && !sort->order.empty());
    const bool stops_early = sort != nullptr && sort->order.empty() && sort->limit;
    for (const std::uint32_t below : node.inputs)
      is_early[below] = is_early[below] || stops_early || (is_early[place] && !reads_all);
  }
  return inputs;
}

}  // namespace

std::vector<std::vector<dealt_piece>> deal_external_files(const sql::placer::planned_step& planned,
                                                          const cluster_shape& shape) {
  std::vector<std::vector<dealt_piece>> dealt(planned.inputs.size());
  for (std::uint32_t i = 0; i < dealt.size(); ++i) {
    const sql::placer::planned_input& input = planned.inputs[i];
    if (!input.table || !input.table->definition.external) continue;
    if (!input.table->files)
      fail(errc::internal, "The files of the external table {} were not listed.",
           input.table->definition.name);
    const external_listing& listing = *input.table->files;
    const external_format& format = listing.format;
    const bool is_cut_safe = format.string_delimiter.empty() || !inputs_used_early(planned.work).contains(i);
    dealt[i] =
        lake::deal_pieces(input.files,
                          {listing.least_piece, is_cut_safe && !format.is_utf16 && !listing.keeps_files_whole,
                           format.is_parquet},
                          shape);
  }
  return dealt;
}

}  // namespace sixty
