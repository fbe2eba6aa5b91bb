#include "actors/lib/exec/text_size.hpp"

namespace sixty::exec {

std::size_t text_size(vectors::chunk& rows, bool counts_coded) {
  std::size_t total = 0;
  for (std::size_t i = 0; i < rows.width(); ++i) {
    const vectors::column& form = rows.outline(i);
    if (form.coded != nullptr ? counts_coded && form.coded->entries.held == layout::bytes
                              : form.held == layout::bytes) {
      const vectors::column texts = rows[i];
      if (texts.coded != nullptr) {
        vectors::with_codes(texts,
                            [&, entries = texts.coded->entries.as<std::string_view>()](const auto* codes) {
                              for (const auto code : std::span(codes, rows.rows()))
                                total += entries[code].size();
                            });
      } else if (texts.is_constant) {
        total += rows.rows() * texts.as<std::string_view>()->size();
      } else {
        for (const auto each : std::span(texts.as<std::string_view>(), rows.rows())) total += each.size();
      }
    }
  }
  return total;
}

}  // namespace sixty::exec
