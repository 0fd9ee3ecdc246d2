# Programs that use an installed ogive: the examples, and the tests of the C and C++ interfaces.
cmake_minimum_required(VERSION 3.21)
project(ogive_native_tests LANGUAGES C CXX)

find_package(ogive 0.1 REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    "$<$<COMPILE_LANGUAGE:C>:-pedantic;-Werror>")
add_subdirectory(../../examples/c c)
add_subdirectory(../../examples/cpp cpp)

enable_testing()
file(GLOB saved_banks CONFIGURE_DEPENDS ../bank/saved/*.json)
foreach(source test_calibration.c test_refusals.c test_banks.cpp test_families.cpp)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ogive::ogive Threads::Threads m)
  add_test(NAME ${name} COMMAND ${name} ${saved_banks})
endforeach()

add_executable(fuzz_bank EXCLUDE_FROM_ALL fuzz_bank.cpp)
target_link_libraries(fuzz_bank PRIVATE ogive::ogive)
target_link_options(fuzz_bank PRIVATE -fsanitize=fuzzer)
