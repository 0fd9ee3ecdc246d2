#pragma once

#include <array>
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

  Category find(double value) const {
    const double slot = value - origin_;
    const bool listed = slot >= 0 && slot < kSlots && static_cast<int>(slot) + origin_ == value;
    return listed && !is_continuous() ? shortcut_[static_cast<int>(slot)] : search(value);
  }
  /// For messages: "1 to 5", "0, 1, 3".
  std::string describe() const;

  bool is_continuous() const { return within_bounds_ == 0; }
  double lowest() const { return lowest_; }
  double highest() const { return highest_; }
  const std::vector<Entry>& entries() const { return entries_; }

  /// A table for vector code: the categories of the codes origin(), origin() + 1, and so on. In a
  /// continuous coding, slot 0 stands for any answer within the bounds. The entry after the last
  /// slot is kUnlisted, which means "ask find".
  static constexpr int kSlots = 15;
  static constexpr Category kUnlisted = 252;
  const std::array<Category, kSlots + 1>& shortcut() const { return shortcut_; }
  std::int32_t origin() const { return origin_; }

 private:
  Coding(double lowest, double highest, Category within_bounds);
  Category search(double value) const;

  std::vector<Entry> entries_;
  double lowest_ = 0;
  double highest_ = 0;
  Category within_bounds_ = kInvalid;
  std::array<Category, kSlots + 1> shortcut_;
  std::int32_t origin_ = 0;
};

}  // namespace ogive
