opgauge_library(base
  SOURCES affinity.cpp files.cpp interrupt.cpp parallel.cpp process.cpp settings.cpp text.cpp
  USES fmt::fmt Threads::Threads)
target_include_directories(opgauge_base PUBLIC .. ${PROJECT_SOURCE_DIR}/include)

if(NOT OPGAUGE_KERNELS_ONLY)
  # Apart, so that workers and plugins do not load yaml-cpp.
  opgauge_library(intake
    SOURCES csv.cpp document.cpp hash.cpp values.cpp yaml.cpp
    USES opgauge_base ${YAML_LIBRARY})
  target_include_directories(opgauge_intake SYSTEM PRIVATE ${YAML_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
endif()
