#include "data/coding.hpp"

#include <algorithm>
#include <cmath>

#include "numeric/message.hpp"

namespace ogive {

Coding::Coding(std::vector<Entry> entries) : entries_(std::move(entries)) {
  std::ranges::sort(entries_, {}, &Entry::code);
  if (!entries_.empty() && std::abs(entries_[0].code) < 1e9) origin_ = std::floor(entries_[0].code);
  for (int slot = 0; slot < kSlots; ++slot) shortcut_[slot] = search(origin_ + slot);
  shortcut_[kSlots] = kUnlisted;
}

Coding::Coding(double lowest, double highest, Category within_bounds)
    : lowest_(lowest), highest_(highest), within_bounds_(within_bounds) {
  shortcut_.fill(within_bounds);
  shortcut_[kSlots] = kUnlisted;
}

Coding Coding::consecutive(double lowest, std::size_t categories) {
  std::vector<Entry> entries(categories);
  for (std::size_t k = 0; k < categories; ++k) entries[k] = {lowest + k, static_cast<Category>(k)};
  return Coding(std::move(entries));
}

Coding Coding::continuous(double lowest, double highest) { return {lowest, highest, 0}; }

Coding Coding::unused() { return {-kInfinity, kInfinity, kIgnored}; }

Category Coding::search(double value) const {
  if (std::isnan(value)) return kMissing;
  if (within_bounds_ != kInvalid) {
    return std::isfinite(value) && value >= lowest_ && value <= highest_ ? within_bounds_
                                                                         : kInvalid;
  }
  const auto entry = std::ranges::lower_bound(entries_, value, {}, &Entry::code);
  return entry != entries_.end() && entry->code == value ? entry->category : kInvalid;
}

std::string Coding::describe() const {
  if (within_bounds_ != kInvalid) {
    return std::isfinite(highest_) ? message("numbers from ", lowest_, " to ", highest_)
                                   : "finite numbers";
  }
  if (entries_.size() > 2 && entries_.back().code - entries_.front().code + 1 == entries_.size()) {
    return message("whole numbers from ", entries_.front().code, " to ", entries_.back().code);
  }
  std::string out;
  for (const Entry& entry : entries_) out += message(out.empty() ? "" : ", ", entry.code);
  return out;
}

}  // namespace ogive
