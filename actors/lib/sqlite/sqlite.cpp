#include "actors/lib/sqlite/sqlite.hpp"

#include <fcntl.h>
#include <sqlite3.h>

#include "messages/base/error.hpp"

namespace sixty::sqlite {
namespace {

int bind(sqlite3_stmt* statement, int index, const parameter& given) {
  if (const auto* number = std::get_if<std::int64_t>(&given.held)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* text = std::get_if<std::string_view>(&given.held)) {
    return sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  const blob& bytes = *std::get<const blob*>(given.held);
  return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC);
}

std::string unchanging_uri(const fs::path& path) {
  std::string uri = "file://";
  for (const unsigned char byte : fs::absolute(path).string()) {
    uri += byte == '/' ? "/" : fmt::format("%{:02X}", byte);
  }
  return uri + "?immutable=1";
}

}  // namespace

std::int64_t row::next_integer() { return sqlite3_column_int64(statement_, next_++); }

std::string row::text() {
  const blob characters = bytes();
  return {characters.begin(), characters.end()};
}

blob row::bytes() {
  const auto* start = static_cast<const std::uint8_t*>(sqlite3_column_blob(statement_, next_));
  return {start, start + sqlite3_column_bytes(statement_, next_++)};
}

database::database(fs::path path, access wanted) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  // Made here, so that only its owner can read it. Closing one that is in use would drop its locks.
  if (wanted == access::read_write && !fs::exists(path_)) os::file(path_, O_RDWR | O_CREAT).size();
  sqlite3* opened = nullptr;
  const int outcome = wanted == access::read_write
                          ? sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READWRITE, nullptr)
                          : sqlite3_open_v2(unchanging_uri(path_).c_str(), &opened,
                                            SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, nullptr);
  handle_.reset(opened);
  if (outcome != SQLITE_OK) raise();
  // A backup reads beside the writer, and either may hold a lock for a moment.
  sqlite3_busy_timeout(opened, 5000);
}

database::~database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
}

void database::raise() const {
  const int cause = sqlite3_errcode(handle_.get()) == SQLITE_IOERR ? sqlite3_system_errno(handle_.get()) : 0;
  fail(errc::io_failed, "The catalog {} failed: {}{}.", path_.string(), sqlite3_errmsg(handle_.get()),
       cause != 0 ? ": " + std::generic_category().message(cause) : "");
}

void database::run_script(const char* sql) {
  if (sqlite3_exec(handle_.get(), sql, nullptr, nullptr, nullptr) != SQLITE_OK) raise();
}

void database::run(const std::string& sql, std::initializer_list<parameter> parameters,
                   const std::function<void(row)>& visit) {
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr &&
      sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
    raise();
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> resetting(statement, sqlite3_reset);
  int index = 0;
  for (const auto& given : parameters) {
    if (bind(statement, ++index, given) != SQLITE_OK) raise();
  }
  for (int outcome = 0; (outcome = sqlite3_step(statement)) != SQLITE_DONE;) {
    if (outcome != SQLITE_ROW) raise();
    if (visit) visit(row(statement));
  }
}

std::int64_t database::integer(const std::string& sql, std::initializer_list<parameter> parameters) {
  std::int64_t found = 0;
  run(sql, parameters, [&](row first) { found = first.integer(); });
  return found;
}

void database::run_for_listener(const std::function<void()>& work) {
  sqlite3_session* made = nullptr;
  if (sqlite3session_create(handle_.get(), "main", &made) != SQLITE_OK) throw std::bad_alloc();
  const std::unique_ptr<sqlite3_session, void (*)(sqlite3_session*)> session(made, sqlite3session_delete);
  if (sqlite3session_attach(made, nullptr) != SQLITE_OK) throw std::bad_alloc();
  work();
  int size = 0;
  void* changes = nullptr;
  const int outcome = sqlite3session_patchset(made, &size, &changes);
  const std::unique_ptr<void, void (*)(void*)> held(changes, sqlite3_free);
  if (outcome != SQLITE_OK)
    fail(errc::io_failed, "The catalog cannot list a commit's changes: {}.", sqlite3_errstr(outcome));
  if (size > 0) listener_.before_commit({static_cast<const char*>(changes), static_cast<std::size_t>(size)});
}

void database::apply(std::string_view changes) {
  std::string own(changes);
  const auto refuse = [](void* /*context*/, int /*conflict*/, sqlite3_changeset_iter* /*place*/) {
    return SQLITE_CHANGESET_ABORT;
  };
  const int outcome = sqlite3changeset_apply(handle_.get(), static_cast<int>(own.size()), own.data(), nullptr,
                                             refuse, nullptr);
  if (outcome != SQLITE_OK)
    fail(errc::io_failed, "The catalog {} cannot take a commit's changes: {}.", path_.string(),
         sqlite3_errstr(outcome));
}

std::string database::whole() {
  sqlite3_int64 size = 0;
  const std::unique_ptr<void, void (*)(void*)> bytes(sqlite3_serialize(handle_.get(), "main", &size, 0),
                                                     sqlite3_free);
  if (!bytes) throw std::bad_alloc();
  return {static_cast<const char*>(bytes.get()), static_cast<std::size_t>(size)};
}

void database::transaction(const std::function<void()>& work) {
  run("BEGIN IMMEDIATE");
  const std::int64_t changes_before = sqlite3_total_changes64(handle_.get());
  auto fault = attempt([&] { listener_.before_commit ? run_for_listener(work) : work(); });
  if (!fault && sqlite3_exec(handle_.get(), "COMMIT", nullptr, nullptr, nullptr) != SQLITE_OK) {
    has_commit_in_doubt_ = true;
    fault = attempt([&] { raise(); });
    if (listener_.on_failed_commit) listener_.on_failed_commit();
  }
  if (!fault) {
    has_commit_in_doubt_ &= sqlite3_total_changes64(handle_.get()) == changes_before;
    return;
  }
  sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr,
               nullptr);  // The failure may have done so already.
  throw failure(*fault);
}

}  // namespace sixty::sqlite
