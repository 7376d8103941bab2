opgauge_library(app
  SOURCES
    accelerator.cpp candidate_files.cpp candidate_store.cpp case_cache.cpp cases.cpp checkouts.cpp
    compare.cpp compile.cpp contest.cpp discovery.cpp exams.cpp export.cpp gpu.cpp
    history.cpp python_reports.cpp
    implementations.cpp init.cpp inputs.cpp installation.cpp instances.cpp jury.cpp kernel_profiles.cpp
    kernel_subject.cpp lineup.cpp list.cpp native_kernels.cpp native_tuning.cpp problem_files.cpp
    profiles.cpp profiling.cpp python.cpp roofline.cpp suite_cases.cpp suite_file.cpp
    suites.cpp survey.cpp sweep.cpp tensile.cpp toolchain.cpp tune.cpp tune_command.cpp
    tune_journal.cpp tune_kernel.cpp tune_replay.cpp tune_session.cpp turn_taking.cpp winners.cpp
    on_slurm.cpp profile_cases.cpp resolve.cpp retrier.cpp shards.cpp tensile_profile.cpp tensile_shard.cpp
    workbench.cpp
  USES
    opgauge_advise opgauge_cluster
    opgauge_config opgauge_kernels opgauge_measure opgauge_meters opgauge_report
    opgauge_store opgauge_tensile opgauge_topology opgauge_tune opgauge_cuda_kernels)
target_compile_definitions(opgauge_app
  PUBLIC OPGAUGE_VERSION="${PROJECT_VERSION}"
  PRIVATE OPGAUGE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
