#pragma once

#include <functional>

#include "ogive/export.h"

namespace ogive {

/// How calls run. Neither member changes any result.
struct Execution {
  /// 0 means OMP_NUM_THREADS, else the processors that this process may use.
  int threads = 0;
  /// Polled on the calling thread, about 20 times a second, during long work.
  std::function<bool()> interrupted;
};

/// Applies `execution` to every call that this thread makes while the scope lives.
class OGIVE_API ExecutionScope {
 public:
  explicit ExecutionScope(Execution execution);
  ~ExecutionScope();
  ExecutionScope(const ExecutionScope&) = delete;
  ExecutionScope& operator=(const ExecutionScope&) = delete;

 private:
  Execution execution_;
  const Execution* outer_;
};

/// "baseline", "avx2" or "avx512": the newest that the processor has, or the one named by the
/// environment variable OGIVE_INSTRUCTION_SET if that is older.
OGIVE_API const char* instruction_set();

OGIVE_API const char* version();

}  // namespace ogive
