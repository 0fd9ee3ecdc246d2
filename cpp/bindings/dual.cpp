#include "ogive/dual.hpp"

#include "convert.hpp"

namespace ogive::bindings {
namespace {

using namespace ogive::dual;

/// Keeps a result table in the core, for the functions that take it back.
struct PersonTable {
  Table table;
};

void bind_settings(py::module_& module) {
  py::class_<Scale>(module, "Scale")
      .def(py::init<double, double>())
      .def_readonly("lowest", &Scale::lowest)
      .def_readonly("highest", &Scale::highest);

  using Numbers = std::vector<double>;
  using Optional = std::optional<double>;
  py::class_<Scoring>(module, "Scoring")
      .def(py::init<double, Optional, Optional, int, bool, Numbers, Numbers>(), "prior_df"_a,
           "prior_scale"_a, "pdd_max"_a, "quadrature"_a, "constant_pdd"_a, "trait_nodes"_a,
           "trait_weights"_a)
      .def_readonly("prior_df", &Scoring::prior_df)
      .def_readonly("prior_scale", &Scoring::prior_scale)
      .def_readonly("pdd_max", &Scoring::pdd_max)
      .def_readonly("quadrature", &Scoring::quadrature)
      .def_readonly("constant_pdd", &Scoring::constant_pdd)
      .def_readonly("trait_nodes", &Scoring::trait_nodes)
      .def_readonly("trait_weights", &Scoring::trait_weights);

  py::class_<Options>(module, "Options")
      .def(py::init([](std::string_view model, std::optional<Scale> scale, Optional mean_pdd,
                       bool equal_idd, bool estimate_trait_prior, bool columns_are_items,
                       const Scoring& scoring) {
             return Options{kind_named(model), scale,  mean_pdd, equal_idd, estimate_trait_prior,
                            columns_are_items, scoring};
           }),
           "model"_a, "scale"_a, "mean_pdd"_a, "equal_idd"_a, "estimate_trait_prior"_a,
           "columns_are_items"_a, "scoring"_a);

  py::class_<PublishedItems>(module, "PublishedItems")
      .def(py::init<std::vector<std::string>, Numbers, Numbers, std::vector<Numbers>, Numbers,
                    Numbers, Numbers, Numbers>(),
           "names"_a, "loadings"_a, "idd"_a, "deltas"_a, "means"_a, "sds"_a, "locations"_a,
           "slopes"_a);
}

void bind_results(py::module_& module) {
  py::class_<Description>(module, "Description")
      .def_property_readonly("model", [](const Description& bank) { return kind_name(bank.kind); })
      .def_readonly("scale", &Description::scale)
      .def_readonly("mean_pdd", &Description::mean_pdd)
      .def_readonly("scoring", &Description::scoring)
      .def_readonly("items", &Description::items)
      .def_readonly("thresholds", &Description::thresholds);

  py::class_<Calibration>(module, "Calibration")
      .def_readonly("bank", &Calibration::bank)
      .def_readonly("correlations", &Calibration::correlations)
      .def_readonly("marker", &Calibration::marker)
      .def_readonly("persons", &Calibration::persons)
      .def_readonly("converged", &Calibration::converged)
      .def_readonly("notes", &Calibration::notes);

  py::class_<PersonTable>(module, "PersonTable").def_readonly("columns", &PersonTable::table);
}

/// A function with the thread count as a further, last argument.
template <class Result, class... Parameters>
auto threaded(Result (*function)(Parameters...)) {
  return [function](Parameters... arguments, int threads) {
    return run(threads, [&] { return function(arguments...); });
  };
}

}  // namespace

void bind_dual(py::module_ module) {
  bind_settings(module);
  bind_results(module);
  module.attr("MOST_OPERATIONS") = kMostOperations;
  module.def("make_bank", &make_bank);
  module.def("describe", &describe);
  module.def("calibrate", threaded(calibrate));
  module.def("polychoric", threaded(polychoric));
  module.def("fit_indices", threaded(fit_indices));
  module.def("t_size_table", &t_size_table);
  module.def("bootstrap_fit", threaded(bootstrap_fit));
  module.def("bootstrap_q", threaded(bootstrap_q));
  module.def("half_sums", threaded(half_sums));
  module.def("analyse_persons", [](const Bank& bank, const Responses& responses, int threads) {
    return PersonTable{run(threads, [&] { return analyse_persons(bank, responses); })};
  });
  module.def("reliability", [](const Bank& bank, const Responses& responses,
                               const PersonTable& persons, int threads) {
    return run(threads, [&] { return reliability(bank, responses, persons.table); });
  });
  module.def("total_errors", [](const Calibration& calibration, const Responses& responses,
                                const PersonTable& persons, int threads) {
    return run(threads, [&] { return total_errors(calibration, responses, persons.table); });
  });
  module.def("likelihood_ratio_test",
             [](const PersonTable& persons) { return likelihood_ratio_test(persons.table); });
  module.def("moderation", [](const Array<double>& predictor, const Array<double>& criterion,
                              const PersonTable& persons) {
    return moderation(as_span(predictor), as_span(criterion), persons.table.numbers("pdd"));
  });
}

}  // namespace ogive::bindings
