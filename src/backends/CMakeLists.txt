opgauge_library(backend_common
  SOURCES common/float32_detour.cpp common/routes.cpp
  USES opgauge_kernels)
add_library(opgauge_backend_entry OBJECT common/entry.cpp)
target_link_libraries(opgauge_backend_entry PUBLIC opgauge_backend_common)
opgauge_library(cblas SOURCES blas/cblas.cpp blas/library.cpp
  USES opgauge_backend_common ${CMAKE_DL_LIBS})

add_custom_target(backends)

function(opgauge_backend name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(backend_${name} MODULE ${arg_SOURCES})
  target_link_libraries(backend_${name} PRIVATE opgauge_backend_entry ${arg_USES})
  set_target_properties(backend_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${OPGAUGE_SUPPORT_DIR})
  add_dependencies(backends backend_${name})
endfunction()

opgauge_backend(native SOURCES native.cpp)
target_compile_definitions(backend_native PRIVATE OPGAUGE_VERSION="${PROJECT_VERSION}")

# The same plugin, for programs to link.
add_library(kernels SHARED native.cpp)
target_link_libraries(kernels PRIVATE opgauge_backend_entry)
target_compile_definitions(kernels PRIVATE OPGAUGE_VERSION="${PROJECT_VERSION}")
set_target_properties(kernels PROPERTIES OUTPUT_NAME opgauge-kernels SOVERSION 1)

opgauge_backend(openblas SOURCES blas/openblas.cpp USES opgauge_cblas)
opgauge_backend(mkl SOURCES blas/mkl.cpp USES opgauge_cblas)

# They load their libraries at run time, and need no toolkit to build.
opgauge_library(backend_gpu SOURCES cuda/support.cpp USES opgauge_backend_common opgauge_gpu)
opgauge_backend(native_cuda SOURCES cuda/native.cpp
  USES opgauge_backend_gpu opgauge_cuda_kernels opgauge_intake)
target_compile_definitions(backend_native_cuda PRIVATE OPGAUGE_VERSION="${PROJECT_VERSION}")
opgauge_backend(cublas SOURCES cuda/cublas.cpp USES opgauge_backend_gpu)
opgauge_backend(cudnn SOURCES cuda/cudnn.cpp USES opgauge_backend_gpu)
foreach(name native_cuda cublas cudnn)
  target_compile_definitions(backend_${name} PRIVATE OPGAUGE_GPU)
  target_link_options(backend_${name} PRIVATE -Wl,--as-needed)
endforeach()

if(ONEDNN_INCLUDE_DIR AND ONEDNN_LIBRARY AND OpenMP_CXX_FOUND)
  opgauge_backend(onednn
    SOURCES
      onednn/add.cpp onednn/conv.cpp onednn/matmul.cpp onednn/onednn.cpp onednn/pool.cpp
      onednn/primitive.cpp
    USES ${ONEDNN_LIBRARY} OpenMP::OpenMP_CXX)
  target_include_directories(backend_onednn SYSTEM PRIVATE ${ONEDNN_INCLUDE_DIR})
else()
  message(STATUS "oneDNN or OpenMP was not found: the onednn back end is left out")
endif()
