opgauge_library(measure
  SOURCES
    checker.cpp lane.cpp race.cpp signed_rank.cpp standings.cpp statistics.cpp
    totals.cpp worker_process.cpp workspace.cpp
  USES opgauge_ops opgauge_worker opgauge_model)
set_source_files_properties(checker.cpp PROPERTIES COMPILE_OPTIONS -O3)
