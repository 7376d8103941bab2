# One library per folder. What it links is all that it may use.
function(opgauge_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
  add_library(opgauge_${name} STATIC ${arg_SOURCES})
  target_link_libraries(opgauge_${name} PUBLIC ${arg_USES})
endfunction()

add_subdirectory(base)
add_subdirectory(tensor)
add_subdirectory(ops)
add_subdirectory(device)
add_subdirectory(kernels)
if(OPGAUGE_KERNELS_ONLY)
  return()
endif()
add_subdirectory(backends)
add_subdirectory(worker)
add_subdirectory(measure)
add_subdirectory(profile)
add_subdirectory(advise)
add_subdirectory(tune)

# Nothing below loops over a tensor or runs in a timing, and it compiles a quarter faster so.
add_compile_options($<$<CONFIG:Release>:-O1>)
add_subdirectory(model)
add_subdirectory(tensile)
add_subdirectory(report)
add_subdirectory(config)
add_subdirectory(store)
add_subdirectory(cluster)
add_subdirectory(app)
if(HTTPLIB_FOUND)
  add_subdirectory(serve)
endif()
add_subdirectory(cli)

# A first build is mostly these headers. With the usual tests, ccache and clang-tidy serve better,
# and a wheel can reuse what they compiled.
if(OPGAUGE_SANITIZE OR NOT (OPGAUGE_TESTS OR (SKBUILD AND CCACHE)))
  foreach(name advise app measure profile report tensile tune)
    target_precompile_headers(opgauge_${name} PRIVATE
      <algorithm> <chrono> <cmath> <deque> <filesystem> <functional> <map> <memory> <optional> <set>
      <span> <string> <unordered_map> <vector> <fmt/core.h>)
    # GCC 12 crashes on a header that was precompiled at another level of optimisation.
    get_target_property(sources opgauge_${name} SOURCES)
    list(TRANSFORM sources PREPEND ${name}/)
    foreach(source IN LISTS sources)
      get_property(has_own_flags SOURCE ${source} DIRECTORY ${name} PROPERTY COMPILE_OPTIONS SET)
      if(has_own_flags)
        set_property(SOURCE ${source} DIRECTORY ${name} PROPERTY SKIP_PRECOMPILE_HEADERS ON)
      endif()
    endforeach()
  endforeach()
  # With them, GCC 12 warns about its own std::string::find.
  target_compile_options(opgauge_advise PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
endif()

# Users' sources compile against these copies, wherever the build is moved.
configure_file(../include/opgauge/plugin.h ${OPGAUGE_SUPPORT_DIR}/include/opgauge/plugin.h COPYONLY)
configure_file(${DLPACK_INCLUDE_DIR}/dlpack/dlpack.h ${OPGAUGE_SUPPORT_DIR}/include/dlpack/dlpack.h
               COPYONLY)

# Copies the files under a folder of the source tree into the support folder.
function(opgauge_support_files target pattern)
  # A new file changes its folder. CONFIGURE_DEPENDS would leave work to do in every build.
  file(GLOB_RECURSE files RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/${pattern})
  foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH folder)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder})
    add_custom_command(OUTPUT ${OPGAUGE_SUPPORT_DIR}/${file} DEPENDS ${PROJECT_SOURCE_DIR}/${file}
      COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/${file} ${OPGAUGE_SUPPORT_DIR}/${file})
  endforeach()
  list(TRANSFORM files PREPEND ${OPGAUGE_SUPPORT_DIR}/)
  add_custom_target(${target} ALL DEPENDS ${files})
endfunction()
opgauge_support_files(python-package python/*.py)
opgauge_support_files(rule-files rules/*.yaml)
opgauge_support_files(template-files templates/*.j2)

add_custom_target(product
  DEPENDS opgauge opgauge-worker backends python-host python-package rule-files template-files)
