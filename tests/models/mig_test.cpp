#include "models/binding/mig.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <set>

namespace joulesim {
namespace {

using Layout = std::set<std::pair<std::int32_t, MigSlices>>;

void add_full_layouts(const std::vector<MigProfile>& profiles, const Layout& layout, MigSlices free,
                      std::set<Layout>& full) {
  bool has_room = false;
  for (const MigProfile& profile : profiles) {
    for (const MigSlices slices : profile.places_in(free)) {
      has_room = true;
      Layout more = layout;
      more.emplace(profile.id, slices);
      add_full_layouts(profiles, more, static_cast<MigSlices>(free & ~slices), full);
    }
  }
  if (!has_room) full.insert(layout);
}

std::set<Layout> full_layouts(const std::vector<MigProfile>& profiles) {
  std::set<Layout> full;
  add_full_layouts(profiles, {}, all_mig_slices, full);
  return full;
}

const MigProfile& profile(std::int32_t id) { return *std::ranges::find(mig_profiles, id, &MigProfile::id); }

TEST(Mig, FiveProfilesGiveNvidiasNineteenLayouts) {
  EXPECT_EQ(full_layouts({profile(19), profile(14), profile(9), profile(5), profile(0)}).size(), 19U);
}

TEST(Mig, WithTheDoubleMemoryProfileThereAre78AndNoneExceedsSevenComputeSlices) {
  const std::set<Layout> layouts = full_layouts({mig_profiles.begin(), mig_profiles.end()});
  EXPECT_EQ(layouts.size(), 78U);
  for (const Layout& layout : layouts) {
    std::int32_t compute = 0;
    for (const auto& [id, slices] : layout) compute += profile(id).compute;
    EXPECT_LE(compute, 7);
  }
}

TEST(Mig, AnInstanceIsPlacedExactlyWhenThereIsALegalPlace) {
  for (const MigProfile& any : mig_profiles) {
    for (unsigned free = 0; free <= all_mig_slices; ++free) {
      const std::vector<MigSlices> places = any.places_in(static_cast<MigSlices>(free));
      EXPECT_EQ(any.place_in(static_cast<MigSlices>(free)), places.empty() ? 0 : places.back());
    }
  }
}

}  // namespace
}  // namespace joulesim
