#include "results/tags/tag_database.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "models/version.hpp"
#include "results/tags/sqlite.hpp"
#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim {
namespace {

namespace fs = std::filesystem;
using sqlite::Connection;
using sqlite::Statement;

constexpr std::int64_t application_id = 0x4A744167;  // "JtAg"

constexpr const char* schema = R"(
  CREATE TABLE tags (
    id INTEGER PRIMARY KEY,
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    job_id INTEGER NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('imported', 'simulated')),
    default_khz INTEGER NOT NULL,
    UNIQUE (user, name));
  CREATE TABLE predictions (
    tag INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
    khz INTEGER NOT NULL,
    runtime_s REAL NOT NULL,
    energy_j REAL NOT NULL,
    PRIMARY KEY (tag, khz)) WITHOUT ROWID;)";

std::int64_t query_number(const Connection& db, const char* sql) {
  Statement query(db, sql);
  return query.step() ? query.integer(0) : 0;
}

// Opens a transaction. False for a file that is still empty.
bool begin(const Connection& db, bool to_write) {
  db.execute(to_write ? "PRAGMA foreign_keys = ON; BEGIN IMMEDIATE" : "BEGIN");
  const std::int64_t version = query_number(db, "PRAGMA user_version");
  if (version == 0 && query_number(db, "SELECT count(*) FROM sqlite_master") == 0) return false;
  if (query_number(db, "PRAGMA application_id") != application_id || version < 1)
    db.fail_as_damaged("it is another program's");
  require_known_format(db.path(), version, tag_database_version);
  Statement check(db, "PRAGMA quick_check(1)");
  if (check.step() && check.text(0) != "ok") db.fail_as_damaged(quote(check.text(0)));
  return true;
}

Frequency frequency_at(const Statement& row, int column) {
  return Frequency{static_cast<std::int32_t>(std::clamp<std::int64_t>(row.integer(column), 0, INT32_MAX))};
}

std::vector<EnergyTag> read_all(const Connection& db) {
  std::vector<EnergyTag> tags;
  Statement heads(db, "SELECT id, user, name, job_id, origin, default_khz FROM tags ORDER BY id");
  Statement rows(db, "SELECT khz, runtime_s, energy_j FROM predictions WHERE tag = ? ORDER BY khz");
  while (heads.step()) {
    const TagOrigin origin = heads.text(4) == to_text(TagOrigin::imported) ? TagOrigin::imported : TagOrigin::simulated;
    EnergyTag tag{to_utf8(heads.text(1)), heads.text(2), heads.integer(3), origin, frequency_at(heads, 5)};
    rows.with({heads.integer(0)});
    while (rows.step()) tag.rows.push_back({frequency_at(rows, 0), rows.real(1), Joules{rows.real(2)}});
    if (const auto defect = tag.defect()) db.fail_as_damaged(fmt::format("tag {}: {}", quote(tag.key()), *defect));
    tags.push_back(std::move(tag));
  }
  return tags;
}

void erase(const Connection& db, std::span<const EnergyTag> tags) {
  Statement statement(db, "DELETE FROM tags WHERE user = ? AND name = ?");
  for (const EnergyTag& tag : tags) statement.with({tag.user, tag.name}).step();
}

void insert_missing(const Connection& db, const EnergyTag& tag, Statement& head, Statement& row) {
  if (!head.with({tag.user, tag.name, tag.job_id, to_text(tag.origin), std::int64_t{tag.default_frequency.value}})
           .step())
    return;
  const std::int64_t id = head.integer(0);
  if (head.step()) db.fail_as_damaged("one tag made two rows");
  for (const Prediction& p : tag.rows)
    row.with({id, std::int64_t{p.frequency.value}, p.seconds, p.energy.value}).step();
}

}  // namespace

bool TagDatabase::exists() const {
  std::error_code error;
  return fs::exists(path_, error) || error;  // If the check fails, opening the file will report why.
}

std::vector<EnergyTag> TagDatabase::read() const {
  if (!exists()) return {};
  const Connection db(path_, false);
  return begin(db, false) ? read_all(db) : std::vector<EnergyTag>{};
}

void TagDatabase::check_writable() const {
  fs::path folder = fs::absolute(path_).parent_path();
  std::error_code error;
  while (!fs::exists(folder, error) && folder.has_relative_path()) folder = folder.parent_path();
  if (!fs::is_directory(folder, error) || access(folder.c_str(), W_OK) != 0 ||
      (exists() && access(path_.c_str(), W_OK) != 0)) {
    throw InputError(path_, "cannot be written", "Check the permissions of the file and of its folder.");
  }
  if (exists()) begin(Connection(path_, false), true);
}

void TagDatabase::write(std::span<const EnergyTag> tags, bool overwrite) const {
  std::error_code left_to_opening;
  fs::create_directories(fs::absolute(path_).parent_path(), left_to_opening);
  const Connection db(path_, true);
  if (begin(db, true)) {
    read_all(db);  // Nothing is added to a damaged file.
  } else {
    db.execute(fmt::format("{} PRAGMA application_id = {}; PRAGMA user_version = {};", schema, application_id,
                           tag_database_version));
  }
  Statement head(db, "INSERT INTO tags VALUES (NULL, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id");
  Statement row(db, "INSERT INTO predictions VALUES (?, ?, ?, ?)");
  for (const EnergyTag& tag : tags) {
    if (overwrite) erase(db, {&tag, 1});
    insert_missing(db, tag, head, row);
  }
  db.execute("COMMIT");
}

std::vector<EnergyTag> TagDatabase::remove(
    const std::function<std::vector<EnergyTag>(std::vector<EnergyTag>)>& choose) const {
  if (!exists()) return choose({});
  const Connection db(path_, false);
  if (!begin(db, true)) return choose({});
  std::vector<EnergyTag> chosen = choose(read_all(db));
  erase(db, chosen);
  db.execute("COMMIT");
  return chosen;
}

}  // namespace joulesim
