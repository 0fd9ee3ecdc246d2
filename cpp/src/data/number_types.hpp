#pragma once

#include <cstdint>
#include <cstring>

#include "numeric/constants.hpp"
#include "ogive/responses.hpp"

namespace ogive {

/// The element of a NumberType::small_code column.
enum class SmallCode : std::int8_t { missing = -128, zero = 0 };

/// Calls visit with a zero of the type's own element.
template <class Visit>
[[gnu::always_inline]] inline auto with_element(NumberType type, const Visit& visit) {
  if (type == NumberType::float64) return visit(double{});
  if (type == NumberType::int64) return visit(std::int64_t{});
  if (type == NumberType::small_code) return visit(SmallCode{});
  if (type == NumberType::float32) return visit(float{});
  if (type == NumberType::int32) return visit(std::int32_t{});
  if (type == NumberType::int16) return visit(std::int16_t{});
  if (type == NumberType::int8) return visit(std::int8_t{});
  return visit(std::uint8_t{});
}

/// Arrays need not be aligned.
template <class Element>
[[gnu::always_inline]] inline Element element_at(const char* address) {
  Element element;
  std::memcpy(&element, address, sizeof element);
  return element;
}

template <class Element>
[[gnu::always_inline]] inline double as_number(Element element) {
  return static_cast<double>(element);
}
[[gnu::always_inline]] inline double as_number(SmallCode code) {
  const double number = static_cast<std::int8_t>(code);
  return number == static_cast<std::int8_t>(SmallCode::missing) ? kNaN : number;
}

inline const char* address_of(const Column& column, std::size_t row) {
  return static_cast<const char*>(column.data) + static_cast<std::ptrdiff_t>(row) * column.stride;
}

inline double value_at(const Column& column, std::size_t row) {
  return with_element(column.type, [&]<class Element>(Element) {
    return as_number(element_at<Element>(address_of(column, row)));
  });
}

}  // namespace ogive
