#include "actors/lib/store/folder_store.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <mutex>
#include <set>

#include "actors/lib/os/secrets.hpp"
#include "messages/base/error.hpp"
#include "messages/types/unicode.hpp"

namespace sixty::storage {
namespace {

/// Empty for anything but a regular file. It has nothing that differs among the machines that share a folder.
std::string version_of(const struct stat& facts) {
  if (!S_ISREG(facts.st_mode)) return "";
  return fmt::format("{}-{}.{}-{}", facts.st_size, facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_ino);
}

/// A file that was written over can have its old time put back, but not that of its last change of any kind.
/// A new link changes that too, so it only tells versions apart in a cache.
std::string listed_version_of(const struct stat& facts) {
  return fmt::format("{} {}.{}", version_of(facts), facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
}

std::string version_of(const os::file& opened) {
  struct stat facts{};
  if (::fstat(opened.descriptor(), &facts) != 0) opened.fail_to("examine");
  return version_of(facts);
}

[[noreturn]] void fail_changed() {
  fail(errc::bad_file, "It changed while it was being read. Try again once it is complete.");
}

fs::path hidden_name_in(const fs::path& folder) {
  return folder / fmt::format(".sixty-{}.part", os::random_token(12));
}

/// A file under a name that no reader takes for data.
class draft_file {
 public:
  draft_file(const fs::path& folder, bool is_private) : file_(create(hidden_name_in(folder), is_private)) {}
  draft_file(const draft_file&) = delete;
  ~draft_file() {
    std::error_code gone;
    if (!is_kept_) fs::remove(file_.path(), gone);
  }

  const os::file& handle() const { return file_; }
  void keep() { is_kept_ = true; }

 private:
  static os::file create(const fs::path& path, bool is_private) {
    os::file made(::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_private ? 0600 : 0666),
                  path);
    if (made.descriptor() < 0) os::file(-1, path.parent_path()).fail_to("write in");
    return made;
  }

  os::file file_;
  bool is_kept_ = false;
};

class folder_writer : public object_writer {
 public:
  folder_writer(std::shared_ptr<object_store> store, std::string key, const fs::path& folder)
      : store_(std::move(store)), key_(std::move(key)), draft_(folder, store_->address()->is_private) {}

  void write(std::string_view bytes) override {
    draft_.handle().write(bytes);
    draft_.handle().start_writeback();
  }

  finished_upload finish() override {
    draft_.handle().sync();
    draft_.keep();
    return {key_, draft_.handle().path()};
  }

  void publish() override {
    draft_.handle().sync();
    store_->publish({key_, draft_.handle().path()});
  }

 private:
  std::shared_ptr<object_store> store_;
  std::string key_;
  draft_file draft_;
};

class folder_store : public object_store {
 public:
  using object_store::object_store;

  std::optional<stored_object> find(const std::string& key) override {
    const fs::path path = path_of(key);
    struct stat facts{};
    if (::stat(path.c_str(), &facts) != 0 && errno != ENOENT && errno != ENOTDIR)
      os::file(-1, path).fail_to("examine");
    if (!S_ISREG(facts.st_mode)) return std::nullopt;
    return stored_object{key, static_cast<std::uint64_t>(facts.st_size), listed_version_of(facts)};
  }

  os::readable_ptr open(const stored_object& object) override {
    auto opened = std::make_shared<unchanging_file>(os::file(path_of(object.key), O_RDONLY | O_NONBLOCK));
    if (!object.version.empty() && !object.version.starts_with(opened->version() + " ")) fail_changed();
    return opened;
  }

  std::optional<std::string> get(const std::string& key) override {
    return find(key) ? std::optional(os::read_file(path_of(key))) : std::nullopt;
  }

  void put(const std::string& key, std::string_view bytes) override {
    const auto writer = write(key, "");
    writer->write(bytes);
    writer->publish();
  }

  bool put_if_absent(const std::string& key, std::string_view bytes) override {
    const fs::path path = path_of(key);
    const draft_file draft(made_once(path.parent_path()), address()->is_private);
    draft.handle().write(bytes);
    draft.handle().sync();
    if (::link(draft.handle().path().c_str(), path.c_str()) != 0) {
      if (errno == EEXIST) return false;
      os::file(-1, path).fail_to("write");
    }
    os::sync_folder(path.parent_path());
    return true;
  }

  void remove(const std::string& key) override {
    const fs::path path = path_of(key);
    if (::unlink(path.c_str()) != 0 && errno != ENOENT) os::file(-1, path).fail_to("delete");
  }

  std::unique_ptr<object_writer> write(const std::string& key, const std::string& drafts) override {
    return std::make_unique<folder_writer>(
        shared_from_this(), key, drafts.empty() ? made_folder(path_of(key).parent_path()) : fs::path(drafts));
  }

  void publish(const finished_upload& upload) override {
    const fs::path path = path_of(upload.key);
    made_folder(path.parent_path());
    if (::rename(upload.id.c_str(), path.c_str()) != 0) os::file(-1, path).fail_to("write");
    os::sync_folder(path.parent_path());
  }

  void abandon(const finished_upload& upload) override { fs::remove(upload.id); }

  // In a folder that exists, so that a failure leaves none behind.
  std::string make_drafts(const std::string& start) override {
    fs::path holder = path_of(start).parent_path();
    while (!fs::is_directory(holder)) holder = holder.parent_path();
    return made_folder(hidden_name_in(holder));
  }

  void discard_drafts(const std::string& drafts) override {
    // A writer that has yet to hear of this can then make no more.
    const fs::path aside = drafts + ".gone";
    fs::rename(drafts, aside);
    for (std::error_code overtaken;
         fs::remove_all(aside, overtaken), overtaken == std::errc::no_such_file_or_directory;) {
    }
  }

 private:
  std::vector<stored_object> list_unsorted(const std::string& start, std::size_t enough) override {
    const std::string folder = start.substr(0, start.rfind('/') + 1);
    const fs::path root = path_of(folder);
    std::vector<stored_object> found;
    if (!fs::is_directory(root)) return found;
    for (auto entry = fs::recursive_directory_iterator(root);
         entry != fs::end(entry) && found.size() < enough; ++entry) {
      const std::string key = folder + entry->path().lexically_relative(root).string();
      if (!key.starts_with(start)) {
        entry.disable_recursion_pending();
      } else if (auto object = find(key)) {
        found.push_back(std::move(*object));
      }
    }
    return found;
  }

  /// If one that has been used is gone, so is its disk, and a put in a new folder would be no one else's
  /// rival.
  fs::path made_once(const fs::path& folder) {
    const std::scoped_lock lock(mutex_);
    if (!used_.contains(folder)) used_.insert(made_folder(folder));
    return folder;
  }

  fs::path path_of(const std::string& key) const { return fs::absolute(address()->prefix + key); }

  fs::path made_folder(const fs::path& folder) const {
    if (fs::is_directory(folder)) return folder;
    made_folder(folder.parent_path());
    if (::mkdir(folder.c_str(), address()->is_private ? 0700 : 0777) != 0 && errno != EEXIST) {
      os::file(-1, folder).fail_to("make the folder");
    }
    os::sync_folder(folder.parent_path());
    return folder;
  }

  std::mutex mutex_;
  std::set<fs::path> used_;
};

}  // namespace

unchanging_file::unchanging_file(os::file opened) : file_(std::move(opened)), version_(version_of(file_)) {}

void unchanging_file::check_unchanged() const {
  if (is_regular() && version_of(file_) != version_) fail_changed();
}

std::size_t unchanging_file::read_at(std::uint64_t offset, char* to, std::size_t size) const {
  const std::size_t got = file_.read_at(offset, to, size);
  check_unchanged();
  return got;
}

std::shared_ptr<object_store> open_folder_store(store_ptr address) {
  return std::make_shared<folder_store>(std::move(address));
}

}  // namespace sixty::storage
