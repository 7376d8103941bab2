cmake_minimum_required(VERSION 3.25)
project(opgauge VERSION 0.1.0 LANGUAGES CXX)

option(OPGAUGE_TESTS "Build the tests" OFF)
option(OPGAUGE_KERNELS_ONLY "Build only the CPU kernels, as the cross-compiled tests do" OFF)
option(OPGAUGE_FUZZ "Link the fuzz targets with libFuzzer, as scripts/fuzz does" OFF)
set(OPGAUGE_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)

# The build tree has the layout of an installation: the program finds this folder beside itself.
set(OPGAUGE_SUPPORT_DIR ${PROJECT_BINARY_DIR}/lib/opgauge)

add_subdirectory(src)

if(NOT OPGAUGE_KERNELS_ONLY)
  add_executable(gpu-check EXCLUDE_FROM_ALL bench/gpu_check.cpp)
  target_link_libraries(gpu-check PRIVATE opgauge_cuda_kernels opgauge_worker)
  include(cmake/install.cmake)
endif()

if(OPGAUGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(OPGAUGE_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
