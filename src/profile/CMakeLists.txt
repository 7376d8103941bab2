opgauge_library(profile
  SOURCES
    capture.cpp link.cpp profile.cpp profile_file.cpp search.cpp sqlite_file.cpp
    ascend/calculators/biu.cpp ascend/calculators/caches.cpp ascend/calculators/collectives.cpp
    ascend/calculators/counters.cpp ascend/calculators/join.cpp ascend/calculators/kfc.cpp
    ascend/calculators/memory.cpp ascend/calculators/scheduler.cpp ascend/calculators/summary.cpp
    ascend/calculators/task_logs.cpp ascend/chips.cpp ascend/clock.cpp ascend/device.cpp
    ascend/folder.cpp ascend/formula.cpp ascend/host_calls.cpp ascend/host_operators.cpp
    ascend/host_tasks.cpp ascend/metric_table.cpp ascend/metrics.cpp ascend/plan.cpp
    ascend/prepare.cpp ascend/raw_capture.cpp ascend/records.cpp ascend/reports/host.cpp
    ascend/reports/lanes.cpp ascend/reports/operators.cpp ascend/reports/overlap.cpp
    ascend/reports/reports.cpp ascend/reports/tasks.cpp ascend/reports/timeline.cpp
    ascend/reports/units.cpp ascend/selection.cpp ascend/task_key.cpp ascend/tensors.cpp
    ascend/to_profile.cpp ascend/track.cpp
    export/cells.cpp export/event_list.cpp export/table_files.cpp export/tables.cpp
    export/trace_file.cpp
    readers/ascend_database.cpp readers/ascend_table.cpp readers/json_text.cpp
    readers/kernel_totals.cpp readers/kineto.cpp readers/ncu_table.cpp readers/notation.cpp
    readers/nsys_database.cpp readers/nsys_table.cpp readers/rocpd_database.cpp
    readers/rocprof_table.cpp readers/table.cpp readers/trace_events.cpp readers/trace_stream.cpp
    run/launch_file.cpp run/msprof_arguments.cpp run/profiler.cpp
  USES opgauge_intake SQLite::SQLite3 simdjson::simdjson)
