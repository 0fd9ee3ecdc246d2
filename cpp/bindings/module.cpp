#include <pybind11/stl/filesystem.h>

#include "convert.hpp"
#include "numeric/normal.hpp"

namespace {

namespace py = pybind11;

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const ogive::Interrupted&) {
    if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const ogive::InputError& error) {
    // A message may quote a file name that is not UTF-8.
    py::set_error(py::module_::import("ogive.errors").attr("InputError"),
                  py::bytes(error.what()).attr("decode")("utf-8", "backslashreplace"));
  } catch (const std::filesystem::filesystem_error& error) {
    py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), error.code().message(),
                                                py::str(py::cast(error.path1()))));
  }
}

/// Without a __reduce__ of their own, bound objects abort the process under pickle protocols 0
/// and 1.
void refuse_pickling(const py::handle module) {
  const auto refuse = [](const py::object&) {
    throw py::type_error(
        "An ogive fit or analysis cannot be pickled or deep-copied. Keep what you need of it: its "
        "bank, its tables (such as fit.tables()), its summary() and its report() can all be.");
  };
  for (const auto& [name, member] : py::dict(module.attr("__dict__"))) {
    if (py::isinstance<py::module_>(member)) refuse_pickling(member);
    if (!py::isinstance<py::type>(member)) continue;
    member.attr("__reduce__") = py::cpp_function(refuse, py::is_method(member));
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace ogive::bindings;
  py::register_local_exception_translator(translate);
  module.def("version", ogive::version);
  module.def("instruction_set", ogive::instruction_set);
  module.attr("Z_95") = ogive::kZ95;
  bind_responses(module);
  bind_bank(module);
  bind_dual(module.def_submodule("dual"));
  bind_plots(module.def_submodule("plots"));
  bind_rasch_cj(module.def_submodule("rasch_cj"));
  bind_sdt(module.def_submodule("sdt"));
  refuse_pickling(module);
}
