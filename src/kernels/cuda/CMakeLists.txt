opgauge_library(cuda_kernels
  SOURCES
    add.cpp launch.cpp matmul.cpp matmul_choice.cpp matmul_plan.cpp native.cpp nvrtc.cpp pool.cpp
    pool_tiles.cpp program.cpp
  USES opgauge_device opgauge_ops ${CMAKE_DL_LIBS})
target_compile_options(opgauge_cuda_kernels PRIVATE $<$<CONFIG:Release>:-O1>)

# The kernels' sources are part of the library, so they go wherever it does.
set(device_files "")
foreach(name add.cu matmul.cu matmul_fma.cuh matmul_mma.cuh matmul_tiles.cuh numbers.cuh packs.cuh
    pool.cu pool_scan.cuh pool_tally.cuh primitives.cuh tile_layout.h tile_schedule.h
    window_bounds.h)
  file(READ device/${name} text)
  string(APPEND device_files "{\"${name}\", R\"cuda(${text})cuda\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS device/${name})
endforeach()
configure_file(device_files.h.in generated/kernels/cuda/device_files.h @ONLY)
target_include_directories(opgauge_cuda_kernels SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
