#include "runtime/client/collected_results.hpp"

#include "messages/base/words.hpp"

namespace sixty {

void collected_results::add_rows(std::vector<protocol::row> rows) {
  std::ranges::move(rows, std::back_inserter(results.back().rows));
}

collected_results::result fetch_all(connection& session, std::string batch) {
  collected_results collected;
  if (auto fault = session.run(std::move(batch), collected)) throw failure(std::move(*fault));
  return std::move(collected.results.back());
}

std::string text_literal(std::string_view text) {
  // A literal drops a backslash together with the line break after it, so such a pair is put between the two.
  const std::string kept = replace_all(replace_all(text, "\\\n", "\\\\\n\n"), "\\\r\n", "\\\\\n\r\n");
  return "N'" + replace_all(kept, "'", "''") + "'";
}

}  // namespace sixty
