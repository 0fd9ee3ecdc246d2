# The core as object files. Sources in a kernels/ folder are compiled once per instruction set,
# and all others once.
find_package(Threads REQUIRED)
add_library(ogive_settings INTERFACE)
target_include_directories(ogive_settings INTERFACE cpp/include cpp/src)
target_compile_definitions(ogive_settings INTERFACE EIGEN_DONT_PARALLELIZE EIGEN_MPL2_ONLY
                                                    OGIVE_BUILDING)
# By default a product takes 256 kB of stack, which is twice all that a thread has under musl.
target_compile_definitions(ogive_settings INTERFACE EIGEN_STACK_ALLOCATION_LIMIT=20480)
# Eigen's shortcut for tiny products rounds by the result's address, so runs would differ in a bit.
target_compile_definitions(ogive_settings INTERFACE EIGEN_GEMM_TO_COEFFBASED_THRESHOLD=0)
target_compile_options(ogive_settings INTERFACE -Wall -Wextra -Wno-missing-field-initializers
                                                -fno-math-errno -fno-trapping-math)
target_link_libraries(ogive_settings INTERFACE ogive_extern Threads::Threads)

file(GLOB common_sources CONFIGURE_DEPENDS cpp/src/*/*.cpp)
file(GLOB kernel_sources CONFIGURE_DEPENDS cpp/src/*/kernels/*.cpp)

add_library(ogive_common OBJECT ${common_sources})
target_link_libraries(ogive_common PRIVATE ogive_settings)
set_source_files_properties(cpp/src/numeric/version.cpp PROPERTIES COMPILE_DEFINITIONS
                            OGIVE_VERSION="${PROJECT_VERSION}")
set(ogive_objects $<TARGET_OBJECTS:ogive_common>)

if(OGIVE_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(OpenMP_CXX_FOUND)
  target_link_libraries(ogive_common PRIVATE OpenMP::OpenMP_CXX)
endif()

# Renaming Eigen's namespace keeps its templates for one instruction set apart from another's.
macro(add_kernels name)
  add_library(ogive_${name} OBJECT ${kernel_sources})
  target_link_libraries(ogive_${name} PRIVATE ogive_settings)
  target_compile_definitions(ogive_${name} PRIVATE OGIVE_ISA=${name} Eigen=Eigen_${name})
  target_compile_options(ogive_${name} PRIVATE -ffp-contract=fast ${ARGN})
  list(APPEND ogive_objects $<TARGET_OBJECTS:ogive_${name}>)
endmacro()

include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" OGIVE_TARGET_IS_X86_64)
add_kernels(baseline ${OGIVE_KERNEL_FLAGS})
if(NOT OGIVE_DISPATCH)
  target_compile_definitions(ogive_settings INTERFACE OGIVE_NO_DISPATCH)
elseif(OGIVE_TARGET_IS_X86_64)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # There GCC spills wide vectors with aligned moves to a stack that it cannot align.
    list(APPEND avx2_flags -Wa,-muse-unaligned-vector-move)
  endif()
  add_kernels(avx2 ${avx2_flags})
  # GCC's own AVX-512 headers trip its warnings about uninitialised values.
  add_kernels(avx512 ${avx2_flags} -mavx512f -mavx512dq -mavx512bw -mavx512vl
              -mprefer-vector-width=512
              "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
endif()

# Links the core into `target`, exporting only the symbols that the version script lists.
#
# Standard-library templates are emitted by every object that uses them, and the linker keeps the
# first copy. Objects are therefore listed from the oldest instruction set to the newest, after
# the caller's own (the remaining arguments), so no code can reach an instruction it did not ask
# for. The version script keeps those copies from being offered to the host program.
function(link_core target version_script)
  target_sources(${target} PRIVATE ${ARGN} ${ogive_objects})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_libraries(${target} PRIVATE Threads::Threads)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(${target} PRIVATE OpenMP::OpenMP_CXX)
  endif()
  if(UNIX AND NOT APPLE)
    target_link_options(${target} PRIVATE
                        "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/${version_script}")
  endif()
endfunction()
