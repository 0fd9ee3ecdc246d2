// The one place in the core that knows every family.

#include "bank/model.hpp"
#include "dual/model.hpp"
#include "numeric/message.hpp"
#include "rasch_cj/model.hpp"
#include "sdt/model.hpp"

namespace ogive {

std::shared_ptr<const Model> read_model(const std::string& family, const SavedModel& saved) {
  if (family == "dual") return dual::read_model(saved);
  if (family == "sdt") return sdt::read_model(saved);
  if (family == "rasch_cj") return rasch_cj::read_model(saved);
  refuse("its family '", family, "' is not one that this version of ogive knows");
}

}  // namespace ogive
