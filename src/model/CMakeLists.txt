opgauge_library(model SOURCES analysis_json.cpp compare_result.cpp json.cpp json_reader.cpp
  parameter.cpp tensile_json.cpp tune_json.cpp tune_result.cpp
  USES opgauge_base nlohmann_json::nlohmann_json)
