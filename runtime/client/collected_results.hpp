#pragma once

#include "runtime/client/connection.hpp"

namespace sixty {

/// Keeps a batch's results, up to a number of rows for each and a size in all.
class collected_results : public result_sink {
 public:
  struct result {
    std::vector<result_column> columns;
    std::vector<protocol::row> rows;
    /// Including those that were not kept.
    std::uint64_t row_count = 0;
  };

  explicit collected_results(std::size_t most_rows = SIZE_MAX, std::size_t most_bytes = SIZE_MAX)
      : most_rows_(most_rows), bytes_left_(most_bytes) {}

  void begin_result(const std::vector<result_column>& columns) override;
  void add_rows(std::vector<protocol::row> rows) override;
  void add_message(std::string text) override;

  /// Whether something was left out for want of room.
  bool is_full() const { return bytes_left_ == 0; }

  std::vector<result> results;
  std::vector<std::string> messages;

 private:
  bool take_room(std::size_t bytes);

  std::size_t most_rows_;
  std::size_t bytes_left_;
};

/// The last result of a batch. Its error is thrown.
collected_results::result fetch_all(connection& session, std::string batch);

/// As T-SQL, whatever it holds.
std::string text_literal(std::string_view text);

}  // namespace sixty
