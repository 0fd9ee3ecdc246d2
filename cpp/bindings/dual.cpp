#include "convert.hpp"

namespace ogive::bindings {

void bind_dual(py::module_) {}

}  // namespace ogive::bindings
