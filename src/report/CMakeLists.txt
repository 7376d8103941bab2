opgauge_library(report
  SOURCES
    answer.cpp catalog.cpp compare_ck.cpp compare_csv.cpp compare_markdown.cpp compare_parts.cpp
    compare_text.cpp formats.cpp grid.cpp numbers.cpp
  USES opgauge_model)
