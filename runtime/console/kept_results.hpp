#pragma once

#include <functional>

#include "actors/lib/os/file.hpp"
#include "actors/lib/os/secrets.hpp"
#include "runtime/client/protocol.hpp"

namespace sixty {

class parquet_result;

/// All the rows of a run's results, on disk, so that a download gives just what was shown and runs nothing
/// again.
class kept_results {
 public:
  enum class format : std::uint8_t { csv, parquet };

  explicit kept_results(fs::path folder) : folder_(std::move(folder)) {}

  void begin_result(const std::vector<result_column>& columns) { results_.push_back({columns}); }
  /// A result for which there is no room is given up.
  void add(const result_rows& rows);
  /// The last result was cut short.
  void give_up_last();

  // These are for any thread, once the run has ended.

  bool has_whole(std::size_t result) const { return result < results_.size() && results_[result].is_whole; }
  /// Throws if the result cannot have that format.
  void check(std::size_t result, format wanted) const;
  void write(std::size_t result, format wanted, const std::function<void(std::string_view)>& out) const;

  /// Whoever knows it may download them, since a browser's download cannot give a token.
  const std::string key = os::random_token(32);

 private:
  struct result {
    std::vector<result_column> columns;
    /// Where each batch starts in the file, and its size.
    std::vector<std::pair<std::uint64_t, std::size_t>> batches;
    bool is_whole = true;
  };

  void show_ahead(const result& read, parquet_result& file) const;
  void for_each_batch(const result& read, const std::function<void(const result_rows&)>& take) const;

  fs::path folder_;
  std::optional<os::file> file_;
  std::uint64_t size_ = 0;
  std::vector<result> results_;
};

}  // namespace sixty
