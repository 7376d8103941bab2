opgauge_library(model SOURCES analysis_json.cpp compare_result.cpp json.cpp json_reader.cpp
  USES opgauge_base nlohmann_json::nlohmann_json)
