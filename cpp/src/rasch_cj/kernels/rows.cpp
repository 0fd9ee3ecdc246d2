#include "rasch_cj/kernels/rows.hpp"

#include "numeric/simd.hpp"

namespace ogive::rasch_cj::OGIVE_ISA {

void sum_rows(const double* table, std::size_t width, std::span<const std::int32_t> rows,
              const double* start, double sign, double* out) {
  for (std::size_t column = 0; column < width; column += simd::kLanes) {
    simd::Vector even{}, odd{};
    std::size_t k = rows.size() % 2;
    if (k == 1) odd = simd::load(table + rows[0] * width + column);
    for (; k < rows.size(); k += 2) {
      even += simd::load(table + rows[k] * width + column);
      odd += simd::load(table + rows[k + 1] * width + column);
    }
    simd::store(out + column, simd::load(start + column) + sign * (even + odd));
  }
}

}  // namespace ogive::rasch_cj::OGIVE_ISA
