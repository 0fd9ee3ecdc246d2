# The shared library for C and C++ callers.
add_library(ogive SHARED)
link_core(ogive library.map)
target_include_directories(ogive INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
