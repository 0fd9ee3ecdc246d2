#include "ogive/bank.hpp"

#include <pybind11/stl/filesystem.h>

#include "bank/model.hpp"
#include "convert.hpp"

namespace ogive::bindings {
namespace {

using LabelPairs = std::vector<std::pair<std::string, double>>;

/// An array for each of `numbers`, then status, n_answered and n_ignored, as `fill` sets them.
template <class Fill>
py::tuple score_arrays(std::span<double*> numbers, std::size_t persons, int threads,
                       const Fill& fill) {
  const std::size_t count = numbers.size();
  py::tuple arrays(count + 3);
  const auto allocate = [&]<class Number>(std::size_t place, Number) {
    Array<Number> array(static_cast<py::ssize_t>(persons));
    arrays[place] = array;
    return array.mutable_data();
  };
  for (std::size_t k = 0; k < count; ++k) numbers[k] = allocate(k, 0.0);
  const ScoreBuffers buffers{numbers, reinterpret_cast<Status*>(allocate(count, std::uint8_t{})),
                             allocate(count + 1, std::int32_t{}),
                             allocate(count + 2, std::int32_t{})};
  run(threads, [&] { fill(buffers); });
  return arrays;
}

py::tuple score(const Bank& bank, const Responses& responses, const ScoreOptions& options,
                int threads) {
  double* estimates[kMaxEstimates];
  return score_arrays(
      {estimates, bank.estimate_names().size()}, responses.persons(), threads,
      [&](const ScoreBuffers& buffers) { bank.score(responses, options, buffers); });
}

/// The names of the draws, and the arrays.
py::tuple plausible_values(const Bank& bank, const Responses& responses, std::size_t count,
                           std::uint64_t seed, const ScoreOptions& options, int threads) {
  const std::vector<std::string> names = bank.plausible_value_names(count, responses.persons());
  std::vector<double*> draws(names.size());
  return py::make_tuple(
      names, score_arrays(draws, responses.persons(), threads, [&](const ScoreBuffers& buffers) {
        bank.plausible_values(responses, seed, options, buffers);
      }));
}

template <auto kMethod>
Table curve_table(const Bank& bank, const Array<double>& locations,
                  const std::vector<std::string>& items, const ScoreOptions& options) {
  return run(1, [&] { return (bank.*kMethod)(as_span(locations), items, options); });
}

Bank with_input_codes(const Bank& bank, std::vector<double> missing_codes,
                      std::vector<std::string> missing_texts,
                      const std::vector<LabelPairs>& pairs) {
  std::vector<std::vector<Label>> labels(pairs.size());
  for (std::size_t item = 0; item < pairs.size(); ++item) {
    for (const auto& [text, code] : pairs[item]) labels[item].push_back({text, code});
  }
  return bank.with_input_codes(std::move(missing_codes), std::move(missing_texts),
                               std::move(labels));
}

/// Each item's, from text to code. Callers need not map those that are all numbers, as banks do.
py::list labels_of(const Bank& bank, bool with_numeric) {
  py::list by_item;
  for (std::size_t item = 0; item < bank.item_names().size(); ++item) {
    py::dict codes;
    if (with_numeric || !bank.has_numeric_labels(item)) {
      for (const auto& [text, code] : bank.labels(item)) codes[py::str(text)] = code;
    }
    by_item.append(codes);
  }
  return by_item;
}

py::dict curves(const Bank& bank, std::size_t item, const Array<double>& locations,
                const ScoreOptions& options) {
  ItemCurves curves = bank.curves(item, as_span(locations), options);
  return py::dict("probabilities"_a = to_array(std::move(curves.probabilities)),
                  "scores"_a = to_array(curves.scores),
                  "expected_score"_a = to_array(curves.expected_score),
                  "information"_a = to_array(curves.information));
}

}  // namespace

void bind_bank(py::module_& module) {
  py::list statuses;
  for (int status = 0; status < kStatusCount; ++status) {
    statuses.append(status_name(static_cast<Status>(status)));
  }
  module.attr("STATUS_NAMES") = statuses;

  py::class_<ScoreOptions>(module, "ScoreOptions")
      .def(py::init<std::string, std::string, std::string, bool, bool>(), "estimator"_a, "test"_a,
           "group"_a, "scored"_a, "flag_invalid"_a);

  py::class_<Bank>(module, "Bank")
      .def_static("from_json", &Bank::from_json)
      .def_static("load", &Bank::load)
      .def("to_json", &Bank::to_json)
      .def("save", &Bank::save)
      .def("with_input_codes", &with_input_codes)
      .def_property_readonly("family", &Bank::family)
      .def_property_readonly("item_names", &Bank::item_names)
      .def_property_readonly("estimate_names", &Bank::estimate_names)
      .def_property_readonly("missing_codes", &Bank::missing_codes)
      .def_property_readonly("missing_texts", &Bank::missing_texts)
      .def("labels", &labels_of, py::arg("with_numeric") = true)
      .def("match", [](const Bank& bank,
                       const std::vector<std::string>& names) { return bank.match(names); })
      .def("curves", &curves)
      .def("item_curves", &curve_table<&Bank::item_curves>)
      .def("test_curves", &curve_table<&Bank::test_curves>)
      .def("plausible_values", &plausible_values)
      .def("score", &score)
      .def("score_matrix",
           [](const Bank& bank, const py::array& matrix, const ScoreOptions& options, int threads) {
             return score(bank, responses_from_matrix(matrix), options, threads);
           });
}

}  // namespace ogive::bindings
