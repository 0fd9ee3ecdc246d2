# The shared library for C and C++ callers, and its installation.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(ogive SHARED)
add_library(ogive::ogive ALIAS ogive)
link_core(ogive library.map)
target_include_directories(ogive INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>)
target_compile_features(ogive INTERFACE cxx_std_20)
# OpenMP's idle threads would crash a host that unloaded their code.
target_link_options(ogive PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>")
# The C++ structs may change with each minor version, so the soname does too.
set_target_properties(ogive PROPERTIES VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ogive)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS ogive EXPORT ogive INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/ogive TYPE INCLUDE)
install(FILES LICENSE extern/NOTICES.md TYPE DOC)

install(EXPORT ogive NAMESPACE ogive:: FILE ogive-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(ogive-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ogive-config-version.cmake DESTINATION ${package_dir})

# Paths are relative to the pkg-config file, so that the prefix can be chosen late, or moved.
file(RELATIVE_PATH pkgconfig_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/ogive.pc.in ogive.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ogive.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
