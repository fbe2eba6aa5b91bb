#include "runtime/client/collected_results.hpp"

namespace sixty {

void collected_results::add_rows(std::vector<protocol::row> rows) {
  std::ranges::move(rows, std::back_inserter(results.back().rows));
}

collected_results execute(connection& session, std::string batch) {
  collected_results collected;
  if (auto fault = session.run(std::move(batch), collected)) throw failure(std::move(*fault));
  return collected;
}

collected_results::result fetch_all(connection& session, std::string batch) {
  return std::move(execute(session, std::move(batch)).results.back());
}

}  // namespace sixty
