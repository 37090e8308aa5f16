// Grid Engine's `qsub -binding`.
#include "workloads/requests/cursor.hpp"
#include "workloads/requests/parsers.hpp"

namespace joulesim {

CorePattern parse_binding(std::string_view text) {
  Cursor cursor("binding", text, "Write it like linear:4, striding:2:4:0,0 or explicit:0,0:1,0.");
  if (!cursor.accept("set") && !cursor.accept("env")) cursor.accept("pe");  // Who applies it.
  const std::size_t strategy = cursor.one_of({"linear", "striding", "explicit"});
  const bool listed = strategy == 2;
  CorePattern pattern;
  if (!listed) {
    cursor.expect(':');
    pattern.amount = cursor.accept("slots") ? INT32_MAX : cursor.number(1);
  }
  if (strategy == 1) {
    cursor.expect(':');
    pattern.step = cursor.number(1);
  }
  while ((listed || pattern.places.empty()) && cursor.accept(':')) {
    const std::int32_t socket = cursor.number(0);
    cursor.expect(',');
    pattern.places.push_back({socket, cursor.number(0)});
  }
  if (listed && pattern.places.empty()) cursor.fail_expecting("':' and a socket and core");
  cursor.expect_end("its end");
  if (listed) return {static_cast<std::int32_t>(pattern.places.size()), 0, pattern.places};
  return pattern;
}

}  // namespace joulesim
