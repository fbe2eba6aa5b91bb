#pragma once

#include <atomic>
#include <limits>

#include "actors/lib/os/file.hpp"
#include "messages/plan/stored_files.hpp"

namespace sixty::storage {

/// Once it is set, waits end with an error. It may be null.
using cancellation = std::shared_ptr<const std::atomic<bool>>;

/// Takes one object's bytes in order. If it is dropped before it has finished, nothing is left of them.
class object_writer {
 public:
  virtual ~object_writer() = default;

  virtual void write(std::string_view bytes) = 0;
  /// For any process to publish or abandon.
  virtual finished_upload finish() = 0;
  /// Finishes it, and puts it in the place of any other object with its key.
  virtual void publish() = 0;
};

/// A folder, an Azure container or an S3 bucket. An object appears whole or not at all, and is durable by
/// then. Any thread may call it, every call may wait, and an error names the URL and the cause.
class object_store : public std::enable_shared_from_this<object_store> {
 public:
  static constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

  explicit object_store(store_ptr address) : address_(std::move(address)) {}
  virtual ~object_store() = default;

  const store_ptr& address() const { return address_; }
  std::string name_of(std::string_view key) const { return address_->shown + std::string(key); }

  /// Those whose keys start so, in order of key. Given `enough`, it may stop once it has that many.
  std::vector<stored_object> list(const std::string& start, std::size_t enough = all);
  virtual std::optional<stored_object> find(const std::string& key) = 0;
  /// Reading it throws once the object is no longer that version, if one is given. Those errors leave the URL
  /// to the caller.
  virtual os::readable_ptr open(const stored_object& object) = 0;
  /// For a small object.
  virtual std::optional<std::string> get(const std::string& key) = 0;

  virtual void put(const std::string& key, std::string_view bytes) = 0;
  /// False if there is an object with that key already. Of several at once, just one succeeds. A put whose
  /// answer is lost is known by its bytes, so rivals' bytes have to differ.
  virtual bool put_if_absent(const std::string& key, std::string_view bytes) = 0;
  /// It need not be there.
  virtual void remove(const std::string& key) = 0;

  /// `drafts` is empty, or what `make_drafts` gave.
  virtual std::unique_ptr<object_writer> write(const std::string& key, const std::string& drafts) = 0;
  virtual void publish(const finished_upload& upload) = 0;
  /// It is not stopped by a cancellation.
  virtual void abandon(const finished_upload& upload) = 0;
  /// Makes a place for uploads whose keys start so, and which no other's do.
  virtual std::string make_drafts(const std::string& start) = 0;
  /// Frees what is there and has not been published, also if its writer has died.
  virtual void discard_drafts(const std::string& drafts) = 0;

 protected:
  virtual std::vector<stored_object> list_unsorted(const std::string& start, std::size_t enough) = 0;

 private:
  store_ptr address_;
};

/// It sends nothing yet, and costs little.
std::shared_ptr<object_store> open_store(store_ptr address, cancellation cancelled = nullptr);
/// The folder as a store of its own, where only their owner can read the files that are made.
store_ptr private_folder(const store_path& folder);
/// The store in which a key is a path on this machine.
const store_ptr& local_files();

/// Copies all of it, a few ranges at once.
void copy_to(object_writer& to, const os::readable_ptr& from);

}  // namespace sixty::storage
