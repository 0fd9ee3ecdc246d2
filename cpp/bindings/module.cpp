#include <filesystem>

#include "convert.hpp"

namespace {

namespace py = pybind11;

void translate(std::exception_ptr thrown) {  // NOLINT(performance-unnecessary-value-param)
  try {
    if (thrown) std::rethrow_exception(thrown);
  } catch (const ogive::Interrupted&) {
    if (PyErr_Occurred() == nullptr) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const ogive::InputError& error) {
    py::set_error(py::module_::import("ogive.errors").attr("InputError"), error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    py::set_error(PyExc_OSError, py::make_tuple(error.code().value(), error.code().message(),
                                                error.path1().string()));
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  using namespace ogive::bindings;
  py::register_local_exception_translator(translate);
  module.def("version", ogive::version);
  module.def("instruction_set", ogive::instruction_set);
  bind_responses(module);
  bind_bank(module);
  bind_dual(module.def_submodule("dual"));
  bind_plots(module.def_submodule("plots"));
  bind_rasch_cj(module.def_submodule("rasch_cj"));
  bind_sdt(module.def_submodule("sdt"));
}
