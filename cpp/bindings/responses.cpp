#include <optional>

#include "convert.hpp"
#include "data/text_column.hpp"

namespace ogive::bindings {
namespace {

NumberType number_type(const py::array& array) {
  const py::dtype type = array.dtype();
  const char kind = type.byteorder() == '>' ? '?' : type.kind();
  const py::ssize_t bytes = type.itemsize();
  if (kind == 'f' && bytes == 8) return NumberType::float64;
  if (kind == 'f' && bytes == 4) return NumberType::float32;
  if (kind == 'i' && bytes == 8) return NumberType::int64;
  if (kind == 'i' && bytes == 4) return NumberType::int32;
  if (kind == 'i' && bytes == 2) return NumberType::int16;
  if (kind == 'i' && bytes == 1) return NumberType::int8;
  if ((kind == 'u' || kind == 'b') && bytes == 1) return NumberType::uint8;
  throw py::type_error("the core does not read this array type");
}

Responses from_columns(std::size_t persons, const py::tuple& arrays) {
  std::vector<Column> columns;
  for (const py::handle entry : arrays) {
    if (!py::isinstance<py::array>(entry)) throw py::type_error("each column must be an array");
    const auto array = py::reinterpret_borrow<py::array>(entry);
    if (array.ndim() != 1 || static_cast<std::size_t>(array.size()) != persons) {
      throw py::value_error("each column must have one entry per person");
    }
    columns.push_back({array.data(), array.strides(0), number_type(array)});
  }
  return Responses::dense(persons, std::move(columns));
}

/// Fits keep copies of the responses, and may drop them without the interpreter lock.
void set_identifier(Responses& responses, py::function identifier) {
  const std::shared_ptr<py::function> shared(new py::function(std::move(identifier)),
                                             [](const py::function* function) {
                                               const py::gil_scoped_acquire acquire;
                                               delete function;
                                             });
  responses.identifier = [shared](std::size_t row) {
    const py::gil_scoped_acquire acquire;
    return (*shared)(row).cast<std::string>();
  };
}

/// Borrows the buffers of a valid Arrow array.
template <class Offset>
TextColumn<Offset> text_column(const Array<Offset>& offsets, const Array<std::uint8_t>& bytes) {
  const auto places = as_span(offsets);
  if (places.empty() || places.front() < 0 || places.back() > bytes.size())
    throw py::value_error("the offsets lie outside the bytes");
  return {places, {reinterpret_cast<const char*>(bytes.data()), as_span(bytes).size()}};
}

template <class Offset>
py::tuple numbered_texts(const Array<Offset>& offsets, const Array<std::uint8_t>& bytes,
                         const Array<bool>& is_null) {
  const auto column = text_column(offsets, bytes);
  const std::size_t rows = column.offsets.size() - 1;
  if (is_null.size() != 0 && as_span(is_null).size() != rows)
    throw py::value_error("is_null must have one entry per cell");
  Array<std::int32_t> numbers(offsets.size() - 1);
  const std::span into(numbers.mutable_data(), rows);
  const auto first_rows = run(1, [&] { return number_texts(column, as_span(is_null), into); });
  return py::make_tuple(numbers, to_array(first_rows));
}

template <class Offset>
void bind_text_passes(py::module_& module) {
  module.def("number_texts", &numbered_texts<Offset>, "offsets"_a.noconvert(), "bytes"_a,
             "is_null"_a);
  module.def(
      "is_trimmed_ascii",
      [](const Array<Offset>& offsets, const Array<std::uint8_t>& bytes) {
        return is_trimmed_ascii(text_column(offsets, bytes));
      },
      "offsets"_a.noconvert(), "bytes"_a);
}

py::object decimals(const Array<std::int32_t>& offsets, const Array<std::uint8_t>& bytes, char mark,
                    const std::vector<std::string>& missing) {
  const auto column = text_column(offsets, bytes);
  Array<double> values(offsets.size() - 1);
  const std::span into(values.mutable_data(), column.offsets.size() - 1);
  const auto found = run(1, [&] { return read_decimals(column, mark, missing, into); });
  if (!found) return py::none();
  return py::make_tuple(values, found->has_mark, found->has_missing);
}

}  // namespace

Responses responses_from_matrix(const py::array& matrix) {
  if (matrix.ndim() != 2) throw py::type_error("the array must have two dimensions");
  Responses::check_size(matrix.shape(0), matrix.shape(1));
  std::vector<Column> columns(matrix.shape(1), {nullptr, matrix.strides(0), number_type(matrix)});
  const auto* data = static_cast<const char*>(matrix.data());
  const py::ssize_t step = matrix.strides(1);
  for (py::ssize_t item = 0; item < std::ssize(columns); ++item)
    columns[item].data = data + item * step;
  return Responses::dense(matrix.shape(0), std::move(columns));
}

void bind_responses(py::module_& module) {
  bind_text_passes<std::int32_t>(module);
  bind_text_passes<std::int64_t>(module);
  module.def("read_decimals", &decimals, "offsets"_a.noconvert(), "bytes"_a, "mark"_a, "missing"_a);
  py::class_<Responses>(module, "Responses")
      .def(py::init(&from_columns), "persons"_a, "columns"_a, py::keep_alive<1, 3>())
      .def(py::init([](std::size_t items, const Array<std::int64_t>& starts,
                       const Array<std::int32_t>& indices, const Array<double>& values) {
             return Responses::sparse(items, {as_span(starts), as_span(indices), as_span(values)});
           }),
           "items"_a, "starts"_a.noconvert(), "indices"_a.noconvert(), "values"_a.noconvert(),
           py::keep_alive<1, 3>(), py::keep_alive<1, 4>(), py::keep_alive<1, 5>())
      .def_static("check_size", &Responses::check_size)
      .def_readwrite("missing_codes", &Responses::missing_codes)
      .def("set_item_names", &Responses::set_item_names)
      .def("set_identifier", &set_identifier)
      .def("copy", [](const Responses& responses, int threads) {
        return run(threads, [&] { return responses.copy(); });
      });
}

}  // namespace ogive::bindings
