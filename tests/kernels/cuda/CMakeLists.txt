add_library(cuda_checks STATIC
  cases.cpp compiled_check.cpp emulated_check.cpp results_cache.cpp
  emulator/block.cpp emulator/emulator.cpp emulator/fibres.cpp emulator/shared_memory.cpp
  emulator/warp.cpp)
target_link_libraries(cuda_checks PUBLIC opgauge_cuda_kernels opgauge_intake)
set_source_files_properties(compiled_check.cpp PROPERTIES
  COMPILE_DEFINITIONS OPGAUGE_VENV="${PROJECT_SOURCE_DIR}/build/venv")
set_source_files_properties(emulator/emulator.cpp PROPERTIES COMPILE_DEFINITIONS
  "OPGAUGE_EMULATOR_DIR=\"${CMAKE_CURRENT_SOURCE_DIR}/emulator\";OPGAUGE_HOST_COMPILER=\"${CMAKE_CXX_COMPILER}\"")

add_executable(cuda_kernel_tests arithmetic_test.cpp compiled_test.cpp plan_test.cpp)
if(NOT OPGAUGE_SANITIZE)  # A sanitizer cannot follow the emulator from stack to stack.
  target_sources(cuda_kernel_tests PRIVATE emulated_test.cpp)
endif()
target_compile_options(cuda_kernel_tests PRIVATE $<$<CONFIG:Release>:-O0>)
target_link_libraries(cuda_kernel_tests PRIVATE cuda_checks GTest::gmock GTest::gtest_main)
gtest_discover_tests(cuda_kernel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
