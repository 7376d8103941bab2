find_package(Threads REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

if(OPGAUGE_KERNELS_ONLY)
  # A cross build has this machine's headers, but none of its libraries.
  find_path(FMT_INCLUDE_DIR fmt/core.h REQUIRED)
  add_library(fmt::fmt INTERFACE IMPORTED)
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
  target_compile_options(fmt::fmt INTERFACE -idirafter${FMT_INCLUDE_DIR})
  return()
endif()

find_package(fmt 9 REQUIRED)
find_package(CLI11 2 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(simdjson 3 REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(HWLOC_LIBRARY hwloc REQUIRED)
find_path(YAML_INCLUDE_DIR yaml-cpp/yaml.h REQUIRED)
find_library(YAML_LIBRARY yaml-cpp REQUIRED)

# Optional. Its own CMake package asks for OpenCL's headers, which the CPU engine does not need.
set(OPGAUGE_ONEDNN_ROOT "" CACHE PATH "The prefix of a oneDNN 2.x or 3.x other than the system's")
find_path(ONEDNN_INCLUDE_DIR oneapi/dnnl/dnnl.hpp HINTS ${OPGAUGE_ONEDNN_ROOT}/include NO_CACHE)
find_library(ONEDNN_LIBRARY dnnl HINTS ${OPGAUGE_ONEDNN_ROOT}/lib NO_CACHE)
find_package(OpenMP COMPONENTS CXX)

# Optional. Without D3 the pages have no charts, and without cpp-httplib there is no server.
find_file(D3_SCRIPT d3.min.js PATHS /usr/share/javascript/d3 /usr/local/share/javascript/d3
  DOC "D3 3.5, for the pages' charts")
find_file(D3_NOTICE copyright PATHS /usr/share/doc/libjs-d3 NO_DEFAULT_PATH DOC "D3's licence")
find_package(PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(HTTPLIB IMPORTED_TARGET cpp-httplib>=0.11)
endif()
