opgauge_library(app
  SOURCES
    cases.cpp compare.cpp compile.cpp implementations.cpp installation.cpp instances.cpp list.cpp
    roofline.cpp suite_file.cpp suites.cpp survey.cpp sweep.cpp
  USES opgauge_intake opgauge_measure opgauge_kernels opgauge_topology opgauge_report)
target_include_directories(opgauge_app SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
target_compile_definitions(opgauge_app
  PUBLIC OPGAUGE_VERSION="${PROJECT_VERSION}"
  PRIVATE OPGAUGE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
