#include "actors/lib/segment/batch_file.hpp"

#include <fcntl.h>

#include "actors/lib/os/secrets.hpp"
#include "messages/base/error.hpp"

namespace sixty::parquet {

void batch_file::add(const batch& rows) {
  if (!file_) {
    file_.emplace(folder_ / ("sorted-" + os::random_token(12)), O_RDWR | O_CREAT | O_EXCL);
    fs::remove(file_->path());
  }
  byte_buffer bytes(rows.size());
  stored_batch place{file_->size(), rows.size(), rows.rows};
  for (const auto& column : rows.columns) {
    for (const auto part : {column.nulls, column.values, column.text}) bytes.append(part);
    place.columns.push_back({column.held, !column.nulls.empty(), column.size()});
  }
  file_->write(bytes.view());
  batches_.push_back(std::move(place));
}

batch batch_file::read(std::size_t index) const {
  const stored_batch& place = batches_.at(index);
  byte_buffer buffer;
  if (file_->read_at(place.offset, buffer.extend(place.size), place.size) != place.size) {
    fail(errc::io_failed, "A file of sorted rows in {} was cut short.", folder_.string());
  }
  auto [bytes, owner] = share(std::move(buffer));
  batch rows{place.rows, {}, owner};
  for (const auto& column : place.columns) {
    rows.columns.push_back(
        column_view::over(bytes.substr(0, column.size), column.held, column.has_nulls, place.rows));
    bytes.remove_prefix(column.size);
  }
  return rows;
}

}  // namespace sixty::parquet
