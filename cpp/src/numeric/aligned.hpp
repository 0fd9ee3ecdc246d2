#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

namespace ogive {

/// Doubles in the widest vector of any instruction set. Pad tables to a multiple of it.
inline constexpr std::size_t kWidestVector = 8;

template <class Value>
struct CacheLineAllocator {
  using value_type = Value;
  static constexpr std::align_val_t kAlignment{64};

  CacheLineAllocator() = default;
  template <class Other>
  CacheLineAllocator(const CacheLineAllocator<Other>&) {}

  Value* allocate(std::size_t count) {
    return static_cast<Value*>(::operator new(count * sizeof(Value), kAlignment));
  }
  void deallocate(Value* values, std::size_t) { ::operator delete(values, kAlignment); }
  template <class Other>
  void construct(Other* place) {
    ::new (static_cast<void*>(place)) Other;
  }
  bool operator==(const CacheLineAllocator&) const = default;
};

/// Starts on a cache line. Numbers are left uninitialised unless a fill value is given.
template <class Value>
using AlignedVector = std::vector<Value, CacheLineAllocator<Value>>;

}  // namespace ogive
