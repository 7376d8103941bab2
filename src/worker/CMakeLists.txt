opgauge_library(worker
  SOURCES feed.cpp gpu_survey.cpp host.cpp pinning.cpp plugin.cpp protocol.cpp serve.cpp
  USES opgauge_gpu nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(plugin.cpp PROPERTIES COMPILE_OPTIONS "-O2;-falign-loops=64")

add_executable(opgauge-worker main.cpp)
target_link_libraries(opgauge-worker PRIVATE opgauge_worker)
set_target_properties(opgauge-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OPGAUGE_SUPPORT_DIR})
if(OPGAUGE_ONEDNN_ROOT)
  # conda-forge's oneDNN needs the newer libstdc++ beside it, and the worker loads one first.
  set_target_properties(opgauge-worker PROPERTIES BUILD_RPATH ${OPGAUGE_ONEDNN_ROOT}/lib)
endif()

add_executable(opgauge-launcher launcher.cpp)
target_link_libraries(opgauge-launcher PRIVATE opgauge_worker)
set_target_properties(opgauge-launcher PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OPGAUGE_SUPPORT_DIR})
add_dependencies(opgauge-worker opgauge-launcher)

# The same worker, as a library that the user's interpreter loads. That may have brought an older
# C++ library of its own, as conda's does, so this one carries what it needs.
add_library(python-host MODULE python/devices.cpp python/entry.cpp python/guest.cpp)
target_link_libraries(python-host PRIVATE opgauge_worker)
target_link_options(python-host PRIVATE -static-libstdc++ -Wl,--exclude-libs,ALL)

add_library(block-cache MODULE python/block_cache.cpp)
target_compile_options(block-cache PRIVATE -fno-sanitize=all -fno-exceptions)
target_link_options(block-cache PRIVATE -fno-sanitize=all -Wl,--as-needed)
add_dependencies(python-host block-cache)
set_target_properties(python-host block-cache PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${OPGAUGE_SUPPORT_DIR})
