add_executable(kernel_tests
  add_test.cpp conv_test.cpp harness.cpp matmul_test.cpp pool_test.cpp thread_pool_test.cpp)
target_link_libraries(kernel_tests PRIVATE opgauge_kernels GTest::gtest_main)
if(OPGAUGE_KERNELS_ONLY)
  return()
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # QEMU has no AVX-512 or AMX, so those files are built again on stand-ins for their intrinsics.
  set(isa ${PROJECT_SOURCE_DIR}/src/kernels/cpu/isa)
  add_library(emulated_isa OBJECT ${isa}/amx.cpp ${isa}/avx512.cpp ${isa}/avx512_bf16.cpp)
  target_include_directories(emulated_isa BEFORE PRIVATE emulation)
  target_link_libraries(emulated_isa PRIVATE opgauge_device)
  target_compile_options(emulated_isa PRIVATE -O0 -fno-strict-aliasing)
  target_compile_definitions(emulated_isa PRIVATE kAvx512Kernels=kEmulatedAvx512
    kAvx512PairKernels=kEmulatedAvx512Pairs kAmxPairKernels=kEmulatedAmxPairs)
  set_target_properties(emulated_isa PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(kernel_tests PRIVATE emulated_isa)
  target_compile_definitions(kernel_tests PRIVATE OPGAUGE_EMULATED_ISA)
  set(other_processor aarch64)
else()
  set(other_processor x86_64)
endif()
gtest_discover_tests(kernel_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

function(skip_test name reason)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:")
endfunction()

add_subdirectory(cuda)

if(OPGAUGE_SANITIZE)
  return()  # QEMU cannot map a sanitizer's shadow memory.
endif()

# The linker keeps one copy of an inline function. It must not be one built for a newer CPU.
add_test(NAME kernels.share_no_code_between_instruction_sets
  COMMAND ${CMAKE_NM} --defined-only $<FILTER:$<TARGET_OBJECTS:opgauge_isa>,EXCLUDE,portable>
  COMMAND_EXPAND_LISTS)
set_tests_properties(kernels.share_no_code_between_instruction_sets PROPERTIES
  PASS_REGULAR_EXPRESSION " t " FAIL_REGULAR_EXPRESSION " [WT] ")

find_program(QEMU_X86 qemu-x86_64)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND QEMU_X86)
  add_test(NAME kernels.on_a_cpu_without_avx
    COMMAND ${QEMU_X86} -cpu Nehalem $<TARGET_FILE:kernel_tests> --gtest_filter=*/portable)
  add_test(NAME kernels.on_an_emulated_avx2_cpu
    COMMAND ${QEMU_X86} -cpu max $<TARGET_FILE:kernel_tests> --gtest_filter=*OddShapes/avx2)
  set_tests_properties(kernels.on_a_cpu_without_avx kernels.on_an_emulated_avx2_cpu PROPERTIES
    FAIL_REGULAR_EXPRESSION "Running 0 tests")
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  skip_test(kernels.on_a_cpu_without_avx "qemu-x86_64 is not installed")
endif()

find_program(CROSS_COMPILER ${other_processor}-linux-gnu-g++)
find_program(CROSS_QEMU qemu-${other_processor})
if(CROSS_COMPILER AND CROSS_QEMU AND EXISTS /usr/src/googletest)
  include(ExternalProject)
  set(cross_build ${PROJECT_BINARY_DIR}/${other_processor})
  ExternalProject_Add(cross_kernel_tests
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${cross_build}
    CMAKE_ARGS
      -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=${other_processor}
      -DCMAKE_CXX_COMPILER=${CROSS_COMPILER} -DCMAKE_C_COMPILER=${other_processor}-linux-gnu-gcc
      -DCMAKE_EXE_LINKER_FLAGS=-static -DOPGAUGE_KERNELS_ONLY=ON -DOPGAUGE_TESTS=ON
    BUILD_ALWAYS ON
    USES_TERMINAL_BUILD ON
    INSTALL_COMMAND "")
  add_test(NAME kernels.on_${other_processor}
    COMMAND ${CROSS_QEMU} -cpu max ${cross_build}/tests/kernels/kernel_tests)
else()
  skip_test(kernels.on_${other_processor} "needs a cross compiler, QEMU and GoogleTest's sources")
endif()
