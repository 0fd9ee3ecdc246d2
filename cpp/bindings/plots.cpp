#include "bank/observed.hpp"
#include "convert.hpp"
#include "dual/model.hpp"

namespace ogive::bindings {

void bind_plots(py::module_ module) {
  using Indices = Array<std::int32_t>;
  module.def(
      "observed_scores",
      [](const Bank& bank, const Responses& responses, const Indices& items, const Indices& columns,
         const Indices& band_of, std::size_t bands, const ScoreOptions& options, int threads) {
        ObservedScores observed = run(threads, [&] {
          return observed_scores(bank, responses, as_span(items), as_span(columns),
                                 as_span(band_of), bands, options);
        });
        return std::pair(std::move(observed.counts), std::move(observed.means));
      });
  module.def("dual_expected_score", [](const Bank& bank, std::size_t item,
                                       const Array<double>& traits, double pdd) {
    const dual::Parameters& parameters = dual::DualModel::of(bank).parameters();
    if (item >= parameters.items.size()) throw py::index_error("no such item");
    return to_array(dual::item_curves(parameters, item, as_span(traits), pdd).expected_score);
  });
}

}  // namespace ogive::bindings
