#pragma once

#include <atomic>
#include <memory>

namespace ogive {

/// A value built on first use, from any thread. It takes no lock, so neither fork nor Python's
/// interpreter lock can deadlock it; threads that race each build the value, and one copy is kept.
template <class Value>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  template <class Build>
  const Value& get(const Build& build) const {
    const Value* known = value_.load(std::memory_order_acquire);
    if (known != nullptr) return *known;
    std::unique_ptr<const Value> built(new Value(build()));
    return value_.compare_exchange_strong(known, built.get()) ? *built.release() : *known;
  }

 private:
  mutable std::atomic<const Value*> value_ = nullptr;
};

}  // namespace ogive
