# The stand-in is compiled against the vendors' own headers, which come with torch and Triton.
file(GLOB wheels ${PROJECT_SOURCE_DIR}/build/venv/lib/python3*/site-packages)
set(vendor_headers nvidia/cu13/include nvidia/cudnn/include triton/backends/nvidia/include
  triton/backends/amd/include)
list(TRANSFORM vendor_headers PREPEND ${wheels}/)
if(EXISTS ${wheels}/nvidia/cudnn/include AND EXISTS ${wheels}/triton/backends/amd/include)
  add_library(stand_in SHARED
    stand_in/cublas.cpp stand_in/cuda.cpp stand_in/cudnn.cpp stand_in/hip.cpp stand_in/kernels.cpp
    stand_in/machine.cpp stand_in/module.cpp stand_in/nvml.cpp)
  target_include_directories(stand_in SYSTEM PRIVATE ${vendor_headers})
  target_compile_definitions(stand_in PRIVATE __HIP_PLATFORM_AMD__)
  target_compile_options(stand_in PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(stand_in PRIVATE cuda_checks)
  target_link_options(stand_in PRIVATE -Wl,-Bsymbolic,--exclude-libs,ALL,--as-needed)
  add_dependencies(stand_in gpu-check)
  set_target_properties(stand_in PROPERTIES CXX_VISIBILITY_PRESET default NO_SONAME ON)
  foreach(name cuda/libcuda.so.1 cuda/libnvidia-ml.so.1 hip/libamdhip64.so)
    cmake_path(GET name PARENT_PATH folder)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
    file(CREATE_LINK ../libstand_in.so ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
  endforeach()
endif()

add_test(NAME gpu COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(gpu PROPERTIES TIMEOUT 900 RUN_SERIAL ON ENVIRONMENT
  "OPGAUGE_PROGRAM=$<TARGET_FILE:opgauge>;OPGAUGE_SANITIZE=${OPGAUGE_SANITIZE}")
