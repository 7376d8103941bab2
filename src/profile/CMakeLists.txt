opgauge_library(profile
  SOURCES
    capture.cpp link.cpp profile.cpp profile_file.cpp search.cpp sqlite_file.cpp
    export/table_files.cpp export/tables.cpp export/trace_file.cpp
    readers/ascend_database.cpp readers/ascend_table.cpp readers/json_text.cpp
    readers/kernel_totals.cpp readers/kineto.cpp readers/ncu_table.cpp readers/notation.cpp
    readers/nsys_database.cpp readers/nsys_table.cpp readers/rocpd_database.cpp
    readers/rocprof_table.cpp readers/table.cpp readers/trace_events.cpp readers/trace_stream.cpp
  USES opgauge_intake SQLite::SQLite3 simdjson::simdjson)
