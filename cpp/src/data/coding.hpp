#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "numeric/constants.hpp"

namespace ogive {

/// A coded answer is a category counted from 0, or one of the values below.
using Category = std::uint8_t;
inline constexpr std::size_t kMaxCategories = 250;
inline constexpr Category kInvalid = 253;  ///< not an answer to this item
inline constexpr Category kIgnored = 254;  ///< a legitimate answer that the model cannot use
inline constexpr Category kMissing = 255;

/// How one item's original codes become categories.
class Coding {
 public:
  struct Entry {
    double code;
    Category category;  ///< may be kIgnored
  };

  /// Codes may share a category. Any other code is invalid.
  explicit Coding(std::vector<Entry> entries);
  /// lowest, lowest + 1, ... become categories 0, 1, ...
  static Coding consecutive(double lowest, std::size_t categories);
  /// Finite numbers within the bounds are kept as values, in category 0.
  static Coding continuous(double lowest = -kInfinity, double highest = kInfinity);
  /// Every finite answer is ignored.
  static Coding unused();

  Category find(double value) const;
  /// For messages: "1 to 5", "0, 1, 3".
  std::string describe() const;

  bool is_continuous() const { return within_bounds_ == 0; }
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  const std::vector<Entry>& entries() const { return entries_; }

  /// A shortcut for vector code: four bits each for the categories of the codes packed_origin(),
  /// packed_origin() + 1, and so on. kUnpacked means "ask find".
  static constexpr Category kUnpacked = 15;
  std::uint64_t packed() const { return packed_; }
  double packed_origin() const { return packed_origin_; }

 private:
  Coding(double lowest, double highest, Category within_bounds)
      : lowest_(lowest), highest_(highest), within_bounds_(within_bounds) {}

  std::vector<Entry> entries_;
  double lowest_ = 0;
  double highest_ = 0;
  Category within_bounds_ = kInvalid;
  std::uint64_t packed_ = ~std::uint64_t{0};
  double packed_origin_ = 0;
};

}  // namespace ogive
