#include "workloads/lsf/sections.hpp"

#include <algorithm>

#include "text/error.hpp"
#include "text/strings.hpp"

namespace joulesim::lsf {
namespace {

std::string to_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return upper;
}

// At blanks outside brackets. A cell loses its outer parentheses.
std::vector<std::string> cells_of(std::string_view row) {
  std::vector<std::string> cells;
  for (row = trim(row); !row.empty(); row = trim(row)) {
    std::size_t end = 0;
    for (int depth = 0; end < row.size() && (depth > 0 || !is_blank(row[end])); ++end)
      depth += (row[end] == '(' || row[end] == '[' ? 1 : 0) - (row[end] == ')' || row[end] == ']' ? 1 : 0);
    const bool is_wrapped = row.front() == '(' && row[end - 1] == ')';
    cells.emplace_back(is_wrapped ? trim(row.substr(1, end - 2)) : row.substr(0, end));
    row.remove_prefix(end);
  }
  return cells;
}

void add_section(const std::string& name, std::span<const SiteLine> lines, std::vector<Item>& items) {
  if (lines.empty()) return;
  if (lines.front().text.find('=') != std::string::npos) {
    Item& item = items.emplace_back(Item{name});
    for (const SiteLine& line : lines) {
      std::string_view value = line.text;
      const std::string key = to_upper(trim(take_until(value, "=")));
      // A description may go on without a backslash.
      if (key.find(' ') == std::string::npos) item.fields.push_back({key, std::string(trim(value)), line});
    }
    return;
  }
  const std::vector<std::string> header = cells_of(to_upper(lines.front().text));
  for (const SiteLine& line : lines.subspan(1)) {
    Item& item = items.emplace_back(Item{name});
    const std::vector<std::string> cells = cells_of(line.text);
    for (std::size_t at = 0; at < std::min(cells.size(), header.size()); ++at)
      item.fields.push_back({header[at], cells[at], line.without_text()});
  }
}

bool says_nothing(const Item::Field& field) { return field.value.empty() || field.value == "-" || field.value == "()"; }

}  // namespace

const Item::Field* Item::take(std::string_view key) {
  const auto field = std::ranges::find(fields, key, &Field::key);
  if (field == fields.end()) return nullptr;
  field->is_used = true;
  return says_nothing(*field) ? nullptr : &*field;
}

void Item::leave_out_the_rest(Draft& draft) const {
  const bool is_unknown = std::ranges::none_of(fields, &Field::is_used);
  for (const Field& field : fields) {
    if (!field.is_used && !says_nothing(field) && field.key != "DESCRIPTION")
      draft.leave_out(field.line, is_unknown && section != "parameters" ? "section " + section : field.key);
  }
}

std::vector<Item> items_in(const SiteText& text) {
  const std::vector<SiteLine> lines = text.statements();
  const auto opens_with = [](std::string_view word) {
    return [word](const SiteLine& line) { return to_lower(line.words().front()) == word && line.words().size() == 2; };
  };
  std::vector<Item> items;
  for (auto first = lines.begin(); (first = std::find_if(first, lines.end(), opens_with("begin"))) != lines.end();) {
    const auto last = std::find_if(first, lines.end(), opens_with("end"));
    if (last == lines.end() || std::any_of(std::next(first), last, opens_with("begin")))
      throw InputError(first->place(), quote(first->text) + " is never closed", "Add its End line.");
    add_section(to_lower(first->words()[1]), {std::next(first), last}, items);
    first = last;
  }
  return items;
}

}  // namespace joulesim::lsf
