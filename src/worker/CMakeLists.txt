opgauge_library(worker
  SOURCES host.cpp pinning.cpp plugin.cpp protocol.cpp
  USES opgauge_device nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(host.cpp PROPERTIES COMPILE_OPTIONS "-O2;-falign-loops=64")

add_executable(opgauge-worker main.cpp)
target_link_libraries(opgauge-worker PRIVATE opgauge_worker)
set_target_properties(opgauge-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OPGAUGE_SUPPORT_DIR})
if(OPGAUGE_ONEDNN_ROOT)
  # conda-forge's oneDNN needs the newer libstdc++ beside it, and the worker loads one first.
  set_target_properties(opgauge-worker PROPERTIES BUILD_RPATH ${OPGAUGE_ONEDNN_ROOT}/lib)
endif()
