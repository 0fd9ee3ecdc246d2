# Supplies the header-only dependencies as the target ogive_extern: from the build requirements
# under pip, else from an installed copy, else by download.
add_library(ogive_extern INTERFACE)

if(SKBUILD)
  # Isolated builds put their requirements on sys.path, outside site-packages.
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -c "import sys; print(';'.join(sys.path), end='')"
    OUTPUT_VARIABLE search_path COMMAND_ERROR_IS_FATAL ANY)
  find_path(OGIVE_EIGEN_DIR Eigen/Core REQUIRED NO_CACHE NO_DEFAULT_PATH PATHS ${search_path}
            PATH_SUFFIXES cmeel.prefix/include/eigen3 ../../../include/eigen3)
  find_path(OGIVE_JSON_DIR nlohmann/json.hpp REQUIRED NO_CACHE NO_DEFAULT_PATH PATHS ${search_path}
            PATH_SUFFIXES nlohmann_json/include)
  target_include_directories(ogive_extern SYSTEM INTERFACE "${OGIVE_EIGEN_DIR}" "${OGIVE_JSON_DIR}")
  return()
endif()

include(FetchContent)
if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# SOURCE_SUBDIR names no folder, so the download's own CMake project is not added to this one.
function(download_headers name url sha256 folder)
  FetchContent_Declare(${name} URL ${url} URL_HASH SHA256=${sha256} SOURCE_SUBDIR headers-only)
  FetchContent_MakeAvailable(${name})
  target_include_directories(ogive_extern SYSTEM INTERFACE "${${name}_SOURCE_DIR}/${folder}")
endfunction()

find_package(Eigen3 3.4 QUIET NO_MODULE)
if(Eigen3_FOUND)
  target_link_libraries(ogive_extern INTERFACE Eigen3::Eigen)
else()
  download_headers(eigen https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
                   8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72 .)
endif()

find_package(nlohmann_json 3.11 QUIET)
if(nlohmann_json_FOUND)
  target_link_libraries(ogive_extern INTERFACE nlohmann_json::nlohmann_json)
else()
  download_headers(json https://github.com/nlohmann/json/releases/download/v3.11.3/json.tar.xz
                   d6c65aca6b1ed68e7a182f4757257b107ae403032760ed6ef121c9d55e81757d include)
endif()
