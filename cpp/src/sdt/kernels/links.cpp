#include "numeric/simd.hpp"
#include "sdt/link.hpp"

namespace ogive::sdt::OGIVE_ISA {

void evaluate_links(std::span<const Link* const> links, const double* d, LinkValues* out) {
  using namespace simd;
  constexpr std::size_t kRun = 32;
  for (std::size_t first = 0; first < links.size(); first += kRun) {
    const std::size_t size = std::min(kRun, links.size() - first);
    alignas(64) double ratios[kRun][2] = {};
    for (std::size_t k = 0; k < size; ++k) {
      const auto [log_p, log_q, log_f, r] = links[first + k]->logarithms(d[first + k]);
      out[first + k] = {.log_p = log_p, .log_q = log_q, .r = r};
      ratios[k][0] = log_f - log_p;
      ratios[k][1] = log_f - log_q;
    }
    for (std::size_t k = 0; k < size; k += kLanes / 2) store(ratios[k], exp(load(ratios[k])));
    for (std::size_t k = 0; k < size; ++k) {
      out[first + k].a = ratios[k][0];
      out[first + k].c = ratios[k][1];
    }
  }
}

}  // namespace ogive::sdt::OGIVE_ISA
