# Only these files are compiled for a particular instruction set.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(targets cpu/isa/avx512.cpp cpu/isa/avx2.cpp cpu/isa/avx512_bf16.cpp cpu/isa/amx.cpp)
  set_source_files_properties(cpu/isa/avx2.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64-v3)
  set_source_files_properties(cpu/isa/avx512.cpp PROPERTIES COMPILE_OPTIONS -march=x86-64-v4)
  set_source_files_properties(cpu/isa/avx512_bf16.cpp PROPERTIES
                              COMPILE_OPTIONS "-march=x86-64-v4;-mavx512bf16")
  set_source_files_properties(cpu/isa/amx.cpp PROPERTIES
                              COMPILE_OPTIONS "-march=x86-64-v4;-mamx-tile;-mamx-bf16")
else()
  set(targets cpu/isa/neon.cpp)
endif()
set_source_files_properties(cpu/isa/portable.cpp PROPERTIES COMPILE_OPTIONS -O1)
add_library(opgauge_isa OBJECT ${targets} cpu/isa/portable.cpp)
target_link_libraries(opgauge_isa PUBLIC opgauge_device)
target_compile_options(opgauge_isa PRIVATE ${OPGAUGE_KERNEL_FLAGS})
if(OPGAUGE_SANITIZE)
  # These checks keep the unrolled tiles out of registers, and each file then takes many minutes.
  target_compile_options(opgauge_isa PRIVATE
    -g0 -fno-sanitize=undefined -fno-sanitize-address-use-after-scope)
endif()

opgauge_library(kernels
  SOURCES
    $<TARGET_OBJECTS:opgauge_isa>
    cpu/add.cpp cpu/caches.cpp cpu/kernel_set.cpp cpu/native.cpp cpu/scratch.cpp cpu/thread_pool.cpp
    cpu/tunables.cpp
    cpu/conv/conv.cpp cpu/conv/panel_patches.cpp cpu/conv/plan.cpp cpu/conv/row_patches.cpp
    cpu/matmul/dots.cpp cpu/matmul/matmul.cpp cpu/matmul/pairs.cpp cpu/matmul/part.cpp
    cpu/matmul/plan.cpp cpu/matmul/tiles.cpp
    cpu/window/pixel_slider.cpp cpu/window/plan.cpp cpu/window/plane_slider.cpp
    cpu/window/slider.cpp cpu/window/staging.cpp cpu/window/upcoming.cpp
    cpu/window/windows.cpp
  USES opgauge_ops opgauge_device)
set_source_files_properties(cpu/matmul/dots.cpp cpu/matmul/matmul.cpp cpu/matmul/pairs.cpp
  cpu/window/staging.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)

if(NOT OPGAUGE_KERNELS_ONLY)
  add_subdirectory(cuda)
endif()
