opgauge_library(store SOURCES database.cpp file_stamps.cpp history_store.cpp
  result_cache.cpp tuning_store.cpp
  USES opgauge_intake opgauge_model SQLite::SQLite3)
