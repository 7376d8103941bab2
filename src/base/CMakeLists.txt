opgauge_library(base
  SOURCES affinity.cpp files.cpp interrupt.cpp parallel.cpp process.cpp settings.cpp text.cpp
  USES fmt::fmt Threads::Threads)
target_include_directories(opgauge_base PUBLIC .. ${PROJECT_SOURCE_DIR}/include)
