#include "numeric/kernels/eigen_map.hpp"

namespace ogive::OGIVE_ISA {

void add_product(View result, double scale, ConstView a, ConstView b, Transpose transpose) {
  auto out = transposed(result);
  switch (transpose) {
    case Transpose::neither:
      out.noalias() += scale * transposed(b) * transposed(a);
      break;
    case Transpose::first:
      out.noalias() += scale * transposed(b) * transposed(a).transpose();
      break;
    case Transpose::second:
      out.noalias() += scale * transposed(b).transpose() * transposed(a);
      break;
  }
}

}  // namespace ogive::OGIVE_ISA
