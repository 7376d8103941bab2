opgauge_library(app
  SOURCES
    accelerator.cpp case_cache.cpp cases.cpp compare.cpp compile.cpp discovery.cpp exams.cpp
    export.cpp implementations.cpp init.cpp inputs.cpp installation.cpp instances.cpp
    kernel_profiles.cpp lineup.cpp list.cpp problem_files.cpp profiles.cpp profiling.cpp python.cpp
    roofline.cpp suite_file.cpp suites.cpp survey.cpp sweep.cpp
  USES
    opgauge_advise opgauge_config opgauge_kernels opgauge_measure opgauge_meters opgauge_report
    opgauge_store opgauge_topology)
target_compile_definitions(opgauge_app
  PUBLIC OPGAUGE_VERSION="${PROJECT_VERSION}"
  PRIVATE OPGAUGE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
