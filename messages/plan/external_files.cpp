#include "messages/plan/external_files.hpp"

#include <algorithm>

namespace sixty {

void file_reports::add_written(file_reports more) {
  rows_written += more.rows_written;
  std::ranges::move(more.written, std::back_inserter(written));
  std::ranges::copy(more.in_nanoseconds, std::back_inserter(in_nanoseconds));
}

}  // namespace sixty
