opgauge_library(base
  SOURCES affinity.cpp draft.cpp files.cpp interrupt.cpp parallel.cpp process.cpp settings.cpp text.cpp
    wording.cpp
  USES fmt::fmt Threads::Threads)
target_include_directories(opgauge_base PUBLIC .. ${PROJECT_SOURCE_DIR}/include)

if(NOT OPGAUGE_KERNELS_ONLY)
  # Apart, so that workers and plugins do not load yaml-cpp.
  opgauge_library(intake
    SOURCES
      byte_stream.cpp csv.cpp csv_row.cpp decimal.cpp document.cpp expression_evaluator.cpp
      expression_parser.cpp hash.cpp texts.cpp turns.cpp values.cpp yaml.cpp yaml_values.cpp
    USES opgauge_base ${YAML_LIBRARY} ZLIB::ZLIB)
  # Its loops over rows vectorise only if a comparison cannot trap. Fused multiply-adds would make
  # a remainder depend on the CPU.
  set_source_files_properties(expression_evaluator.cpp
    PROPERTIES COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-trapping-math;-ffp-contract=off>")
  target_include_directories(opgauge_intake SYSTEM PRIVATE ${YAML_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
endif()
