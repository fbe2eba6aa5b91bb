#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "actors/lib/os/file.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace sixty::sqlite {

using blob = std::vector<std::uint8_t>;

/// A value to bind.
struct parameter {
  template <std::integral T>
  parameter(T number) : held(static_cast<std::int64_t>(number)) {}
  parameter(std::string_view text) : held(text) {}
  parameter(const std::string& text) : held(text) {}
  parameter(const blob& bytes) : held(&bytes) {}

  std::variant<std::int64_t, std::string_view, const blob*> held;
};

class row {
 public:
  explicit row(sqlite3_stmt* statement) : statement_(statement) {}

  // Each reads the next column.
  template <class T = std::int64_t>
  T integer() {
    return static_cast<T>(next_integer());
  }
  std::string text();
  blob bytes();

 private:
  std::int64_t next_integer();

  sqlite3_stmt* statement_;
  int next_ = 0;
};

/// A file that is `unchanging` is only read, and can be on a disk that cannot be written.
enum class access : std::uint8_t { read_write, unchanging };

/// Is told what each transaction changes, in the tables that have a primary key.
struct change_listener {
  /// If it throws, the transaction is rolled back.
  std::function<void(std::string_view changes)> before_commit;
  std::function<void()> on_failed_commit;
};

/// One connection, for one thread at a time. Every failure throws.
class database {
 public:
  explicit database(fs::path path, access wanted = access::read_write);
  ~database();

  void run_script(const char* sql);
  /// Runs one statement, and calls `visit` for each row that it gives.
  void run(const std::string& sql, std::initializer_list<parameter> parameters = {},
           const std::function<void(row)>& visit = nullptr);
  std::int64_t integer(const std::string& sql, std::initializer_list<parameter> parameters = {});

  /// All or nothing, and durable once it returns.
  void transaction(const std::function<void()>& work);
  /// A commit failed, and may be found in the log after a crash, until a later one has been written over it.
  bool has_commit_in_doubt() const { return has_commit_in_doubt_; }

  void tell_changes_to(change_listener listener) { listener_ = std::move(listener); }
  /// Makes the changes that a listener was told of. Foreign keys have to be off.
  void apply(std::string_view changes);
  /// The bytes of a file that would hold all of it.
  std::string whole();

 private:
  void run_for_listener(const std::function<void()>& work);
  [[noreturn]] void raise() const;

  fs::path path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::map<std::string, sqlite3_stmt*> statements_;
  bool has_commit_in_doubt_ = false;
  change_listener listener_;
};

}  // namespace sixty::sqlite
