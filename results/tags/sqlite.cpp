#include "results/tags/sqlite.hpp"

#include <sqlite3.h>

#include <filesystem>

#include "text/error.hpp"

namespace joulesim::sqlite {

Connection::Connection(std::string path, bool create) : path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
  constexpr int patience_ms = 5000;  // Another process's save takes far less.
  sqlite3* opened = nullptr;
  // The file is opened for writing if it allows that, since a reader may have to roll back a save that was killed. The
  // path is made absolute, so that ":memory:" or "file:x" is a file like any other.
  const int status = sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | (create ? SQLITE_OPEN_CREATE : 0), nullptr);
  handle_.reset(opened);
  check(status);
  check(sqlite3_busy_timeout(opened, patience_ms));
}

void Connection::execute(const std::string& sql) const {
  check(sqlite3_exec(handle(), sql.c_str(), nullptr, nullptr, nullptr));
}

void Connection::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const std::string message = sqlite3_errmsg(handle());
  switch (status) {
    case SQLITE_BUSY:
    case SQLITE_LOCKED: throw InputError(path_, "is locked by another process", "Try again when that has finished.");
    case SQLITE_ERROR:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: fail_as_damaged(message);
    default:
      throw InputError(path_, "cannot be used: " + message, "Check the path, its permissions and the free space.");
  }
}

void Connection::fail_as_damaged(const std::string& cause) const {
  throw InputError(path_, "is damaged, or is no tag database (" + cause + ")",
                   "Restore it from a copy, or name another file.");
}

Statement::Statement(const Connection& connection, const char* sql)
    : connection_(connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  connection.check(sqlite3_prepare_v2(connection.handle(), sql, -1, &prepared, nullptr));
  handle_.reset(prepared);
}

Statement& Statement::with(std::initializer_list<Value> parameters) {
  sqlite3_reset(handle_.get());
  int place = 0;
  for (const Value& value : parameters) {
    ++place;
    if (const auto* whole = std::get_if<std::int64_t>(&value)) {
      connection_.check(sqlite3_bind_int64(handle_.get(), place, *whole));
    } else if (const auto* number = std::get_if<double>(&value)) {
      connection_.check(sqlite3_bind_double(handle_.get(), place, *number));
    } else {
      const std::string words(std::get<std::string_view>(value));
      // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLITE_TRANSIENT is such a cast.
      connection_.check(
          sqlite3_bind_text64(handle_.get(), place, words.c_str(), words.size(), SQLITE_TRANSIENT, SQLITE_UTF8));
    }
  }
  return *this;
}

bool Statement::step() {
  const int status = sqlite3_step(handle_.get());
  connection_.check(status);
  return status == SQLITE_ROW;
}

std::int64_t Statement::integer(int column) const { return sqlite3_column_int64(handle_.get(), column); }
double Statement::real(int column) const { return sqlite3_column_double(handle_.get(), column); }

std::string Statement::text(int column) const {
  const unsigned char* bytes = sqlite3_column_text(handle_.get(), column);
  return bytes == nullptr ? std::string() : std::string(bytes, bytes + sqlite3_column_bytes(handle_.get(), column));
}

}  // namespace joulesim::sqlite
