opgauge_library(device
  SOURCES cpu_device.cpp gpu/libraries.cpp host_limits.cpp isa.cpp own_process.cpp
  USES opgauge_tensor)

if(NOT OPGAUGE_KERNELS_ONLY)
  # Apart, so that workers and plugins do not load hwloc.
  opgauge_library(topology SOURCES topology.cpp USES opgauge_device ${HWLOC_LIBRARY})
  target_include_directories(opgauge_topology SYSTEM PRIVATE ${HWLOC_INCLUDE_DIR})
  opgauge_library(meters SOURCES amd_smi.cpp dcmi.cpp nvml.cpp rapl.cpp
    USES opgauge_device nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
  opgauge_library(gpu
    SOURCES gpu/driver.cpp gpu/facts.cpp gpu/gate.cpp gpu/gpu_device.cpp gpu/module.cpp
      gpu/stopwatch.cpp
    USES opgauge_meters)
endif()
