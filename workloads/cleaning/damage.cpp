#include "workloads/cleaning/damage.hpp"

#include "models/text/error.hpp"

namespace joulesim {

void count_damage(const Damage& damage, const std::string& where, bool strict, const TraceSource& source,
                  FileReport& file, Notes& notes) {
  constexpr std::int64_t most_shown = 5;
  if (!damage.remedy.empty()) throw InputError(where, damage.detail, std::string(damage.remedy));
  if (strict || source.strict) {
    throw InputError(where, "damaged record: " + damage.detail,
                     source.strict ? "Mend it." : "Mend it, or leave out --strict to skip it.");
  }
  ++file.skipped[damage.reason];
  if (++file.damaged <= most_shown) notes.warn(where + ": skipped: " + damage.detail + ".");
}

}  // namespace joulesim
