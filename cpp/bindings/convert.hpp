#pragma once

// Conversions shared by the bindings. Returned tables become dicts of columns, matrices become
// arrays, and notes become (text, is_warning) pairs.

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <span>

#include "ogive/diagnostics.hpp"
#include "ogive/execution.hpp"
#include "ogive/matrix.hpp"
#include "ogive/responses.hpp"
#include "ogive/table.hpp"

namespace ogive::bindings {

namespace py = pybind11;
using namespace pybind11::literals;

template <class Number>
using Array = py::array_t<Number, py::array::c_style | py::array::forcecast>;

template <class Number>
std::span<const Number> as_span(const Array<Number>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

template <class Number>
Array<Number> to_array(const std::vector<Number>& values) {
  return Array<Number>(std::ssize(values), values.data());
}

py::dict to_dict(const Table& table);
py::array to_array(Matrix matrix);

/// Borrows a two-dimensional array, which must outlive the result.
Responses responses_from_matrix(const py::array& matrix);

/// Gives up the interpreter lock while it lives.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  ~Unlocked() { lock(); }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;

  /// Whether a signal handler raised, as Ctrl-C's does. Call it on the thread that made this.
  bool interrupted() const;

 private:
  void lock() const;

  PyThreadState* state_;
};

/// Runs `work` on `threads` threads (0 for the default), without the interpreter lock, until it
/// ends or Ctrl-C is pressed.
template <class Work>
auto run(int threads, const Work& work) {
  const Unlocked unlocked;
  const ExecutionScope scope({threads, [&] { return unlocked.interrupted(); }});
  return work();
}

void bind_responses(py::module_& module);
void bind_bank(py::module_& module);
void bind_dual(py::module_ module);
void bind_plots(py::module_ module);
void bind_rasch_cj(py::module_ module);
void bind_sdt(py::module_ module);

}  // namespace ogive::bindings

namespace pybind11::detail {

template <>
struct type_caster<ogive::Table> {
  static constexpr auto name = const_name("dict");
  static handle cast(const ogive::Table& table, return_value_policy, handle) {
    return ogive::bindings::to_dict(table).release();
  }
};

template <>
struct type_caster<ogive::Matrix> {
  static constexpr auto name = const_name("numpy.ndarray");
  static handle cast(ogive::Matrix matrix, return_value_policy, handle) {
    return ogive::bindings::to_array(std::move(matrix)).release();
  }
};

template <>
struct type_caster<ogive::Note> {
  static constexpr auto name = const_name("tuple[str, bool]");
  static handle cast(const ogive::Note& note, return_value_policy, handle) {
    return pybind11::make_tuple(note.text, note.warning).release();
  }
};

}  // namespace pybind11::detail
