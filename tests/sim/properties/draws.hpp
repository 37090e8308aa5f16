// Random choices within a RapidCheck property. A failing case shrinks towards the first of each choice's values.
#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <functional>
#include <initializer_list>
#include <vector>

namespace joulesim {

// Draws an integer from `least` to `most`, inclusive.
int draw(int least, int most);
bool one_in(int cases);

template <class Value>
Value one_of(std::initializer_list<Value> values) {
  return std::data(values)[draw(0, static_cast<int>(values.size()) - 1)];
}

// Draws a list of 1 to `most` values. A failing list shrinks by dropping values.
template <class Draw>
auto list_of(int most, Draw draw_one) {
  using List = std::vector<decltype(draw_one())>;
  const auto lists = rc::gen::container<List>(rc::gen::exec(std::move(draw_one)));
  return *rc::gen::resize(most, rc::gen::nonEmpty(lists));
}

// Checks `property` on that many cases, and fails the test with the smallest counterexample that RapidCheck finds. The
// cases are the same in every run, unless the environment overrides them: RC_PARAMS="seed=7 max_success=100000".
void for_many_cases(std::size_t cases, const std::function<void()>& property);

// True if the values are equal except for rounding errors.
bool is_close(double a, double b);

}  // namespace joulesim
