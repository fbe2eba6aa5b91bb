#pragma once

#include <functional>

#include "actors/lib/store/log_record.hpp"
#include "actors/lib/store/object_store.hpp"

namespace sixty::storage {

/// What a log's records build up.
class log_state {
 public:
  virtual ~log_state() = default;

  /// An empty one is no state at all.
  virtual void replace(std::string_view whole) = 0;
  virtual void apply(std::string_view changes) = 0;
};

/// The whole state as of one record.
struct checkpoint {
  std::uint64_t number = 0;
  std::int64_t time = 0;
};

/// Numbered records in a store, which one writer at a time adds to, and any number of readers follow:
///
///   log/N              a record, written only if absent
///   fences/N           says that record N may be a takeover, and has to stay for ever
///   checkpoints/N-T    the state as of record N, which was written at the time T
///
/// 1. A writer begins with a takeover, which takes the number that the writer before it would use next. That
///    record is never deleted, so the earlier writer can never add another, however long it was away.
/// 2. A record is deleted only if a checkpoint covers it. Someone who was away may then write it again, so a
///    takeover counts only if no checkpoint covers it.
/// 3. A record names the checksum of the one before. So a state is the true one if it came from the latest
///    checkpoint, or has a record after that, and only such a state is taken over from.
///
/// None of this rests on clocks. Times say only how far back the log reaches. The calls that are const may be
/// made by any thread, and the others by one at a time, beside one that trims.
class commit_log {
 public:
  /// `writer` differs for each object of this class. With a `width` of 1, reading uses no other thread.
  commit_log(std::shared_ptr<object_store> store, std::uint64_t writer, std::function<std::int64_t()> now,
             std::size_t width = 64)
      : store_(std::move(store)), writer_(writer), now_(std::move(now)), width_(width) {}

  /// The last record that was read or written.
  checkpoint position() const { return {number_, time_}; }
  std::uint64_t last_writer() const { return last_writer_; }

  /// Reads on to the log's end.
  void follow(log_state& state);
  /// Reads from a checkpoint to the last record that was written by then. Throws if the log starts later.
  void read_until(std::int64_t time, log_state& state);
  /// Follows, and becomes the writer. False if someone else wrote first.
  bool take_over(log_state& state);

  /// Durable once it returns. If it throws, the record may or may not count, and this is no longer the
  /// writer.
  void append(record_kind kind, std::string_view payload);
  /// For a writer whose own state no longer matches the log.
  void give_up() { is_writer_ = false; }
  bool is_writer() const { return is_writer_; }
  /// Asks the store. If it is true, no takeover had begun when it was called.
  bool confirm_writer() const;

  /// The state has to be that of `position`. What it gives writes it, on any thread.
  std::function<void()> make_checkpoint(std::string_view whole) const;
  /// Oldest first.
  std::vector<checkpoint> checkpoints() const;
  /// Deletes what is not needed to go back to `since`, and keeps one checkpoint in each `spacing` after that.
  /// Gives the checkpoints that are left.
  std::vector<checkpoint> trim(std::int64_t since, std::int64_t spacing);

 private:
  enum class ending : std::uint8_t { at_last_record, at_time, at_stray };

  /// False if the checkpoint has been deleted.
  bool load(const checkpoint& from, log_state& state);
  void load_latest(log_state& state);
  ending read_on(log_state& state, std::int64_t until);
  bool is_covered(std::uint64_t number) const;
  bool write(record_kind kind, std::string_view payload);
  void move_to(std::uint64_t number, const log_record& record, std::uint64_t checksum);
  void delete_records_up_to(std::uint64_t last) const;
  [[noreturn]] void fail_broken() const;

  std::shared_ptr<object_store> store_;
  std::uint64_t writer_;
  std::function<std::int64_t()> now_;
  std::size_t width_;
  bool is_loaded_ = false;
  std::atomic<bool> is_writer_ = false;
  std::atomic<std::uint64_t> number_ = 0;
  std::atomic<std::int64_t> time_ = 0;
  std::uint64_t checksum_ = 0;
  std::uint64_t last_writer_ = 0;
  /// The number of the checkpoint that the state began as.
  std::uint64_t loaded_from_ = 0;
  /// For `trim` alone.
  std::uint64_t trimmed_to_ = 0;
};

}  // namespace sixty::storage
