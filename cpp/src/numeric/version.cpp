#include "ogive/execution.hpp"

namespace ogive {

const char* version() { return OGIVE_VERSION; }

}  // namespace ogive
