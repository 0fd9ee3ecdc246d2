#include "numeric/dispatch.hpp"

#include <cstdlib>
#include <string_view>

#include "ogive/execution.hpp"

namespace ogive {
namespace {

constexpr const char* kNames[] = {"baseline", "avx2", "avx512"};

InstructionSet newest_supported() {
#if defined(__x86_64__) && !defined(OGIVE_NO_DISPATCH)
  __builtin_cpu_init();
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                    __builtin_cpu_supports("popcnt");
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
  if (avx2) return avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
#endif
  return InstructionSet::baseline;
}

InstructionSet choose() {
  const InstructionSet newest = newest_supported();
  const char* requested = std::getenv("OGIVE_INSTRUCTION_SET");
  for (int older = 0; requested != nullptr && older < static_cast<int>(newest); ++older) {
    if (std::string_view(requested) == kNames[older]) return static_cast<InstructionSet>(older);
  }
  return newest;
}

}  // namespace

InstructionSet chosen_instruction_set() {
  static const InstructionSet chosen = choose();
  return chosen;
}

const char* instruction_set() { return kNames[static_cast<int>(chosen_instruction_set())]; }

}  // namespace ogive
