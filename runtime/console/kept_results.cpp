#include "runtime/console/kept_results.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/client/parquet_result.hpp"
#include "runtime/client/row_formats.hpp"
#include "runtime/console/scratch_room.hpp"

namespace sixty {

void kept_results::add(const result_rows& rows) {
  result& last = results_.back();
  if (!last.is_whole) return;
  const shared_bytes packed = protocol::pack<protocol::reply>(rows);
  const std::size_t size = packed.view.size();
  last.is_whole = has_room(folder_, size_ + size, size) && !attempt([&] {
                    if (!file_) file_.emplace(folder_, O_RDWR | O_TMPFILE);
                    file_->write_at(size_, packed.view);
                  });
  if (!last.is_whole) return give_up_last();
  last.batches.emplace_back(std::exchange(size_, size_ + size), size);
}

void kept_results::give_up_last() {
  result& last = results_.back();
  last.is_whole = false;
  if (last.batches.empty()) return;
  size_ = std::exchange(last.batches, {}).front().first;
  if (::ftruncate(file_->descriptor(), static_cast<off_t>(size_)) != 0) file_->fail_to("shorten");
}

void kept_results::for_each_batch(const result& read,
                                  const std::function<void(const result_rows&)>& take) const {
  for (const auto& [start, size] : read.batches) {
    byte_buffer bytes;
    file_->read_at(start, bytes.extend(size), size);
    take(std::get<result_rows>(protocol::unpack<protocol::reply>(share(std::move(bytes)))));
  }
}

void kept_results::show_ahead(const result& read, parquet_result& file) const {
  file.foresee(
      [&](const auto& take) { for_each_batch(read, [&](const result_rows& rows) { take(rows.rows); }); });
}

void kept_results::check(std::size_t result, format wanted) const {
  if (wanted != format::parquet) return;
  parquet_result file(results_.at(result).columns, [](std::string_view /*bytes*/) {});
  show_ahead(results_[result], file);
}

void kept_results::write(std::size_t result, format wanted,
                         const std::function<void(std::string_view)>& out) const {
  const auto& read = results_.at(result);
  if (wanted == format::parquet) {
    parquet_result file(read.columns, out);
    show_ahead(read, file);
    for_each_batch(read, [&](const result_rows& rows) { file.add(rows); });
    return file.finish();
  }
  std::vector<protocol::row> header(1);
  for (const auto& each : read.columns) header[0].emplace_back(each.name);
  csv_rows lines({.is_for_spreadsheet = true});
  const auto write_lines = [&](const auto& rows) {
    lines.clear();
    protocol::write_rows(rows, lines);
    out(lines.written.view());
  };
  out("\xEF\xBB\xBF");
  write_lines(header);
  for_each_batch(read, write_lines);
}

}  // namespace sixty
