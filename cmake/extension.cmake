# The Python extension, ogive._core. It holds its own copy of the core.
find_package(pybind11 CONFIG REQUIRED)

file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
add_library(ogive_bindings OBJECT ${binding_sources})
target_link_libraries(ogive_bindings PRIVATE ogive_settings pybind11::module)
# Bindings only convert, and compile much faster at this level.
target_compile_options(ogive_bindings PRIVATE $<$<CONFIG:Release>:-O1>)

Python_add_library(_core MODULE WITH_SOABI)
link_core(_core extension.map $<TARGET_OBJECTS:ogive_bindings>)
install(TARGETS _core LIBRARY DESTINATION ogive COMPONENT python)
