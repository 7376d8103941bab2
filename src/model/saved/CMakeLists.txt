opgauge_library(saved
  SOURCES analysis.cpp comparison.cpp extent.cpp json_view.cpp
    saved_result.cpp tensile.cpp tuning.cpp
  USES opgauge_model simdjson::simdjson)
