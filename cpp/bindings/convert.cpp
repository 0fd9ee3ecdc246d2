#include "convert.hpp"

#include <chrono>
#include <thread>

namespace ogive::bindings {
namespace {

struct ColumnToPython {
  py::object operator()(const Table::Numbers& values) const { return to_array(values); }
  py::object operator()(const Table::Integers& values) const { return to_array(values); }
  py::object operator()(const Table::Flags& values) const {
    return to_array(values).attr("astype")("bool");
  }
  py::object operator()(const Table::Texts& values) const { return py::cast(values); }
};

}  // namespace

py::dict to_dict(const Table& table) {
  py::dict columns;
  for (const auto& [name, column] : table.columns) {
    columns[py::str(name)] = std::visit(ColumnToPython(), column);
  }
  return columns;
}

py::array to_array(Matrix matrix) {
  auto owned = std::make_unique<Matrix>(std::move(matrix));
  const py::capsule owner(owned.get(), [](void* pointer) { delete static_cast<Matrix*>(pointer); });
  const Matrix& kept = *owned.release();
  return Array<double>({kept.rows, kept.columns}, kept.values.data(), owner);
}

// Before 3.14, Python ends a daemon thread that asks for the lock during shutdown by unwinding its
// stack, which aborts the process at a destructor or a parallel region. Such a thread waits here
// for the process to end, as it does in later versions.
void Unlocked::lock() const {
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

bool Unlocked::interrupted() const {
  lock();
  const bool raised = PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
  PyEval_SaveThread();
  return raised;
}

}  // namespace ogive::bindings
