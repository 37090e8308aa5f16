// A minimal wrapper for SQLite. Every failure becomes an InputError that tells the user what to do.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;       // NOLINT(readability-identifier-naming)
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace joulesim::sqlite {

class Connection {
 public:
  Connection(std::string path, bool create);

  // Runs any number of statements that have no parameters.
  void execute(const std::string& sql) const;
  // Throws unless `status` is a success.
  void check(int status) const;
  [[noreturn]] void fail_as_damaged(const std::string& cause) const;

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

 private:
  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;  // Closing it rolls back what is not committed.
};

class Statement {
 public:
  using Value = std::variant<std::int64_t, double, std::string_view>;

  Statement(const Connection& connection, const char* sql);

  // Resets the statement and binds these parameters.
  Statement& with(std::initializer_list<Value> parameters);
  // False when there is no further row.
  bool step();

  [[nodiscard]] std::int64_t integer(int column) const;
  [[nodiscard]] double real(int column) const;
  [[nodiscard]] std::string text(int column) const;

 private:
  const Connection& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

}  // namespace joulesim::sqlite
