#pragma once

#include "runtime/client/connection.hpp"

namespace sixty {

/// Keeps all of a batch's results.
class collected_results : public result_sink {
 public:
  struct result {
    std::vector<result_column> columns;
    std::vector<protocol::row> rows;
  };

  void begin_result(const std::vector<result_column>& columns) override { results.push_back({columns}); }
  void add_rows(std::vector<protocol::row> rows) override;
  void add_message(std::string text) override { messages.push_back(std::move(text)); }

  std::vector<result> results;
  std::vector<std::string> messages;
};

/// The batch's error is thrown.
collected_results execute(connection& session, std::string batch);
/// The last result of a batch. Its error is thrown.
collected_results::result fetch_all(connection& session, std::string batch);

}  // namespace sixty
