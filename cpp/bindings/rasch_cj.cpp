#include "convert.hpp"

namespace ogive::bindings {

void bind_rasch_cj(py::module_) {}

}  // namespace ogive::bindings
