opgauge_library(store SOURCES database.cpp file_stamps.cpp result_cache.cpp
  USES opgauge_intake SQLite::SQLite3)
