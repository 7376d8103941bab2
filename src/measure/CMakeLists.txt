opgauge_library(measure
  SOURCES
    allowance.cpp arena.cpp ceiling.cpp checker.cpp clock_watch.cpp exam.cpp fork_server.cpp
    gate.cpp lane.cpp metering.cpp oracle.cpp poison.cpp problem_judge.cpp race.cpp screening.cpp
    signed_rank.cpp standings.cpp statistics.cpp totals.cpp worker_process.cpp workspace.cpp
  USES opgauge_ops opgauge_worker opgauge_model)
set_source_files_properties(poison.cpp problem_judge.cpp PROPERTIES COMPILE_OPTIONS -O3)
