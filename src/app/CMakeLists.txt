opgauge_library(app
  SOURCES
    accelerator.cpp case_cache.cpp cases.cpp compare.cpp compile.cpp discovery.cpp exams.cpp
    export.cpp implementations.cpp init.cpp inputs.cpp installation.cpp instances.cpp
    kernel_profiles.cpp kernel_subject.cpp lineup.cpp list.cpp native_tuning.cpp problem_files.cpp
    profiles.cpp profiling.cpp python.cpp race_setup.cpp roofline.cpp suite_file.cpp suites.cpp
    survey.cpp sweep.cpp tensile.cpp tune.cpp tune_command.cpp tune_journal.cpp tune_kernel.cpp
    tune_replay.cpp tune_session.cpp winners.cpp
  USES
    opgauge_advise opgauge_config opgauge_kernels opgauge_measure opgauge_meters opgauge_report
    opgauge_store opgauge_tensile opgauge_topology opgauge_tune)
target_compile_definitions(opgauge_app
  PUBLIC OPGAUGE_VERSION="${PROJECT_VERSION}"
  PRIVATE OPGAUGE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
