#include "data/cells.hpp"

#include "numeric/message.hpp"

namespace ogive {

void refuse_cells(const Responses& responses,
                  const std::function<bool(std::size_t, double)>& is_bad,
                  const std::string& complaint) {
  if (const auto cell = find_cell(responses, is_bad)) {
    refuse("The value ", cell->value, " in ", responses.describe_cell(cell->row, cell->item), " ",
           complaint);
  }
}

}  // namespace ogive
