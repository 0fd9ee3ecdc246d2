#include "ogive/rasch_cj.hpp"

#include "convert.hpp"

namespace ogive::bindings {
namespace {

using namespace rasch_cj;

/// Borrows the arrays in a mapping of columns, in which a column of text is (rows, labels).
class Columns {
 public:
  explicit Columns(py::dict columns) : columns_(std::move(columns)) {}

  template <class Number>
  static std::span<const Number> borrow(py::handle array) {
    if (!py::isinstance<Array<Number>>(array)) throw py::type_error("the array has another type");
    return as_span(py::reinterpret_borrow<Array<Number>>(array));
  }
  static LabelColumn labels(const py::tuple& column) {
    return {column[1].cast<std::vector<std::string>>(), borrow<std::int32_t>(column[0])};
  }

  LabelColumn text(const char* name) const {
    return columns_.contains(name) ? labels(columns_[name].cast<py::tuple>()) : LabelColumn();
  }
  template <class Number = double>
  std::span<const Number> numbers(const char* name) const {
    return columns_.contains(name) ? borrow<Number>(columns_[name]) : std::span<const Number>();
  }

 private:
  py::dict columns_;
};

using TestTuple = std::tuple<std::string, Responses, std::vector<std::string>>;

std::shared_ptr<Fit> fit_tables(std::vector<TestTuple> tests,
                                const std::optional<py::dict>& comparisons,
                                const std::optional<py::dict>& rankings, const Options& options,
                                int threads) {
  Data data;
  for (auto& [name, responses, persons] : tests) {
    data.tests.push_back({std::move(name), std::move(responses), std::move(persons)});
  }
  if (comparisons) {
    const Columns own(*comparisons);
    data.comparisons = {own.text("object_a"),       own.text("object_b"),
                        own.text("winner"),         own.numbers("threshold_a"),
                        own.numbers("threshold_b"), own.numbers("count"),
                        own.text("judge")};
  }
  if (rankings) {
    const Columns own(*rankings);
    data.rankings = {own.numbers<std::int32_t>("ranking"),
                     own.text("item"),
                     own.numbers("rank"),
                     own.numbers("threshold"),
                     own.numbers("count"),
                     own.text("judge")};
  }
  return std::const_pointer_cast<Fit>(run(threads, [&] { return fit(data, options); }));
}

}  // namespace

void bind_rasch_cj(py::module_ module) {
  using Texts = std::vector<std::string>;
  py::class_<Anchor>(module, "Anchor")
      .def_readonly("item", &Anchor::item)
      .def_property_readonly("used_codes", [](const Anchor& anchor) {
        std::vector<double> codes;
        for (const ScoredCode& entry : codes_of(anchor)) {
          if (entry.score >= 0) codes.push_back(entry.code);
        }
        return codes;
      });
  module.def("anchors_from_table", [](const Texts& items, const Array<double>& k,
                                      const Array<double>& tau, const Texts& tests) {
    return anchors_from_table(items, as_span(k), as_span(tau), tests);
  });
  module.def("anchors_from_bank", anchors_from_bank);
  module.attr("EVERY_PLACE") = kEveryPlace;
  module.def("make_bank", [](const std::vector<Anchor>& items, double mean, double sd) {
    return make_bank(items, mean, sd);
  });

  py::class_<Options>(module, "Options")
      .def(py::init<std::string, std::string, std::string, Texts, std::vector<Anchor>, int, double,
                    Texts, bool, int, double, std::optional<bool>>(),
           "objects"_a, "unit_estimator"_a, "winner_is"_a, "fixed_units"_a, "anchors"_a, "top_k"_a,
           "prior_sd"_a, "declared_items"_a, "columns_are_items"_a, "max_iterations"_a,
           "tolerance"_a, "exact"_a);

  py::class_<Overview>(module, "Overview")
      .def_readonly("failure", &Overview::failure)
      .def_readonly("notes", &Overview::notes)
      .def_readonly("frames", &Overview::frames)
      .def_readonly("tests", &Overview::tests)
      .def_readonly("collapsed_units", &Overview::collapsed_units)
      .def_readonly("runaway_units", &Overview::runaway_units)
      .def_readonly("loglik", &Overview::loglik)
      .def_readonly("loglik_separate", &Overview::loglik_separate)
      .def_readonly("iterations", &Overview::iterations)
      .def_readonly("persons", &Overview::persons)
      .def_readonly("comparisons", &Overview::comparisons)
      .def_readonly("rankings", &Overview::rankings)
      .def_readonly("contrasts", &Overview::contrasts)
      .def_readonly("is_corrected", &Overview::is_corrected)
      .def_readonly("is_adaptive", &Overview::is_adaptive)
      .def_readonly("has_classes", &Overview::has_classes)
      .def_readonly("is_exact", &Overview::is_exact)
      .def_readonly("has_judges", &Overview::has_judges);

  py::class_<Fit, std::shared_ptr<Fit>>(module, "Fit")
      .def_property_readonly("overview", &Fit::overview)
      .def("table", [](const Fit& fit, const std::string& name,
                       int threads) { return run(threads, [&] { return fit.table(name); }); })
      .def("covariance",
           [](const Fit& fit, const std::string& of, int threads) {
             return run(threads, [&] { return fit.covariance(of); });
           })
      .def("reliability",
           [](const Fit& fit, int threads) {
             return run(threads, [&] { return fit.reliability(); });
           })
      .def("dif",
           [](const Fit& fit, const py::tuple& groups, int threads) {
             const LabelColumn column = Columns::labels(groups);
             return run(threads, [&] { return fit.dif(column); });
           })
      .def("bank",
           [](const Fit& fit, int threads) { return run(threads, [&] { return fit.bank(); }); });
  module.def("fit", fit_tables);
}

}  // namespace ogive::bindings
