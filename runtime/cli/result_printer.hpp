#pragma once

#include <functional>
#include <memory>

#include "runtime/cli/options.hpp"
#include "runtime/client/connection.hpp"
#include "runtime/client/row_formats.hpp"

namespace sixty::cli {

/// Writes results as they arrive, holding only a few rows at a time.
class result_printer : public result_sink {
 public:
  /// Ends the batch's output. JSON includes the error; the other formats leave it to the caller.
  virtual void end_batch(const std::optional<error>& fault) = 0;
  /// To standard error, unless the format has a place for it.
  void add_message(std::string text) override;
};

using text_output = std::function<void(std::string_view)>;

std::unique_ptr<result_printer> make_csv_printer(text_output write, csv_style style);
/// A table ends with its number of rows if `counts_rows`.
std::unique_ptr<result_printer> make_printer(output_format format, text_output write,
                                             bool counts_rows = true);

/// A report's rows. Columns whose type is "bigint" are aligned to the right.
void print_rows(output_format format, const text_output& write, const std::vector<result_column>& columns,
                std::vector<protocol::row> rows);

}  // namespace sixty::cli
