#pragma once

// A kernel is a function compiled once per instruction set. Declare it with OGIVE_KERNEL in a
// header, define it in kernels/*.cpp inside `namespace OGIVE_ISA`, and call it as any function.
// Kernel files must have no static initialisers, which would run on every processor.

namespace ogive {

enum class InstructionSet { baseline, avx2, avx512 };

InstructionSet chosen_instruction_set();

template <class Signature>
struct Kernel;

template <class Result, class... Parameters>
struct Kernel<Result(Parameters...)> {
  Result (*versions[3])(Parameters...);

  Result operator()(Parameters... arguments) const {
    return versions[static_cast<int>(chosen_instruction_set())](
        static_cast<Parameters&&>(arguments)...);
  }
};

}  // namespace ogive

#if defined(__x86_64__) && !defined(OGIVE_NO_DISPATCH)
#define OGIVE_KERNEL_VERSIONS(name) baseline::name, avx2::name, avx512::name
#else
#define OGIVE_KERNEL_VERSIONS(name) baseline::name
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OGIVE_KERNEL(Result, name, parameters)               \
  namespace baseline {                                       \
  Result name parameters;                                    \
  }                                                          \
  namespace avx2 {                                           \
  Result name parameters;                                    \
  }                                                          \
  namespace avx512 {                                         \
  Result name parameters;                                    \
  }                                                          \
  inline constexpr ::ogive::Kernel<Result parameters> name { \
    {                                                        \
      OGIVE_KERNEL_VERSIONS(name)                            \
    }                                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)
