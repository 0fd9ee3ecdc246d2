#include "ogive/sdt.hpp"

#include "convert.hpp"

namespace ogive::bindings {
namespace {

using sdt::Fit;
using sdt::Group;
using sdt::Item;

/// Binds a result that may be costly, taking a thread count.
template <class Result>
auto threaded(Result (Fit::*result)() const) {
  return [result](const Fit& fit, int threads) {
    return run(threads, [&] { return (fit.*result)(); });
  };
}

Fit fit(const Responses& responses, const std::vector<Item>& items, sdt::Method method,
        std::optional<Responses> trials, const Array<std::int32_t>& groups,
        std::vector<std::string> group_names, bool columns_are_items, int threads) {
  const sdt::FitOptions options{method,
                                std::move(trials),
                                {groups.data(), groups.data() + groups.size()},
                                std::move(group_names),
                                columns_are_items};
  return run(threads, [&] { return Fit(responses, items, options); });
}

}  // namespace

void bind_sdt(py::module_ module) {
  py::enum_<sdt::Method>(module, "Method")
      .value("marginal", sdt::Method::marginal)
      .value("approximate", sdt::Method::approximate)
      .value("joint", sdt::Method::joint);

  py::class_<Item>(module, "Item")
      .def(py::init<std::string, double, double, std::optional<double>, std::vector<double>>())
      .def_readonly("name", &Item::name)
      .def_readonly("m", &Item::m)
      .def_readonly("location", &Item::location)
      .def_readonly("key", &Item::key)
      .def_readonly("options", &Item::options);

  py::class_<Group>(module, "Group")
      .def(py::init<std::string, double, double>())
      .def_readonly("name", &Group::name)
      .def_readonly("mean", &Group::mean)
      .def_readonly("sd", &Group::sd);

  py::class_<Fit>(module, "Fit")
      .def(py::init(&fit))
      .def("items", threaded(&Fit::items))
      .def("persons", threaded(&Fit::persons))
      .def("reliability", threaded(&Fit::reliability))
      .def("loglik", threaded(&Fit::loglik))
      .def("rasch_locations", threaded(&Fit::rasch_locations))
      .def("observed",
           [](const Fit& fit, const Array<std::int32_t>& band_of, std::size_t bands) {
             return run(0, [&] { return fit.observed(as_span(band_of), bands); });
           })
      .def("groups", &Fit::groups)
      .def("bank", &Fit::bank)
      .def_property_readonly("iterations", &Fit::iterations)
      .def_property_readonly("components", &Fit::components)
      .def_property_readonly("notes", &Fit::notes)
      .def_property_readonly("failure", &Fit::failure);

  module.def("make_bank", &sdt::make_bank);
  module.def("items_of", &sdt::items_of, py::return_value_policy::copy);
  module.def("groups_of", &sdt::groups_of, py::return_value_policy::copy);
  module.def("score_counts", [](const Bank& bank, const Responses& right, const Responses& trials,
                                const ScoreOptions& options, int threads) {
    return run(threads, [&] { return sdt::score_counts(bank, right, trials, options); });
  });
  module.def("log_probabilities", [](const Array<double>& d, const Array<double>& m) {
    return run(0, [&] { return sdt::log_probabilities(as_span(d), as_span(m)); });
  });
  module.def("dprime", [](const Array<double>& p, const Array<double>& m) {
    return to_array(run(0, [&] { return sdt::dprime(as_span(p), as_span(m)); }));
  });
  module.def("compare_measures", [](const Array<double>& x, const Array<double>& y) {
    return sdt::compare_measures(as_span(x), as_span(y));
  });
}

}  // namespace ogive::bindings
