#include "actors/loader/sample.hpp"

#include "actors/common/record_scanner.hpp"

namespace sixty {

std::vector<sampled_record> sample_records(std::string_view sample, bool is_whole_file, const dialect& cut) {
  constexpr std::size_t most_sampled_records = 1000;
  std::vector<sampled_record> sampled;
  record_scanner scanner(sample, cut, is_whole_file);
  while (sampled.size() < most_sampled_records && scanner.next_block()) {
    const auto& records = scanner.records();
    const std::size_t block_start = scanner.consumed() - scanner.block().size();
    for (std::size_t i = 0; i < records.size() && sampled.size() < most_sampled_records; ++i) {
      if (scanner.is_empty_row(records[i])) continue;
      auto& next = sampled.emplace_back();
      next.end = i + 1 < records.size() ? block_start + records[i + 1].begin : scanner.consumed();
      for (const auto& field : scanner.fields_of(records[i])) next.fields.push_back(scanner.text_of(field));
    }
  }
  return sampled;
}

}  // namespace sixty
