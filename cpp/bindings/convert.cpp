#include "convert.hpp"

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

bool python_interrupted() {
  const py::gil_scoped_acquire acquire;
  return PyErr_Occurred() != nullptr || PyErr_CheckSignals() != 0;
}

}  // namespace ogive::bindings
