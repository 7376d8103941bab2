opgauge_library(model SOURCES analysis_json.cpp compare_result.cpp contest_json.cpp json.cpp
  extent_json.cpp history_json.cpp parameter.cpp projection.cpp resolved.cpp
  tensile_json.cpp tune_json.cpp tune_result.cpp
  USES opgauge_base nlohmann_json::nlohmann_json)
add_subdirectory(saved)
