#include "convert.hpp"

namespace ogive::bindings {

void bind_sdt(py::module_) {}

}  // namespace ogive::bindings
