// The parts of the module joulesim._core. python/joulesim/_core.pyi describes what they bind.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <memory>
#include <stdexcept>

#include "models/state/state.hpp"

namespace joulesim::python {

namespace py = pybind11;

void bind_views(py::module_& module);
void bind_policies(py::module_& module);
void bind_studies(py::module_& module);

// Python may keep a view for longer than what it shows exists.
template <class Target>
class Loan {
 public:
  explicit Loan(Target& target) : target_(std::make_shared<Target*>(&target)) {}

  void end() { *target_ = nullptr; }
  Target& operator*() const {
    if (*target_ == nullptr) throw std::runtime_error("this object was only valid during its run or pass");
    return **target_;
  }
  Target* operator->() const { return &**this; }

 private:
  std::shared_ptr<Target*> target_;
};

template <class Target>
class Lender {
 public:
  explicit Lender(Target& target) : loan_(target) {}
  Lender(const Lender&) = delete;
  Lender& operator=(const Lender&) = delete;
  ~Lender() { loan_.end(); }

  [[nodiscard]] const Loan<Target>& loan() const { return loan_; }

 private:
  Loan<Target> loan_;
};

using StateLoan = Loan<const State>;

template <class IdType>
struct View {
  StateLoan state;
  IdType id;
};

using JobView = View<JobId>;
using HostView = View<HostId>;
using PoolView = View<PoolId>;

struct ClusterView {
  StateLoan state;
};

// A job on its hosts: running, or as offered.
struct Placed {
  JobView job;
  Time start;
  Time expected_end;
  Allocation allocation;
};

inline Placed placed(const StateLoan& state, const Run& run) {
  return {{state, run.job}, run.start, run.expected_end, run.allocation};
}

}  // namespace joulesim::python
