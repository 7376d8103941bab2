opgauge_library(report
  SOURCES
    analysis_parts.cpp analysis_tables.cpp analysis_text.cpp diff.cpp plan.cpp rule_list.cpp
    answer.cpp catalog.cpp compare_ck.cpp compare_csv.cpp compare_kernels.cpp compare_markdown.cpp
    compare_parts.cpp compare_text.cpp formats.cpp grid.cpp numbers.cpp
    tensile.cpp tensile_plan.cpp tensile_results.cpp tune.cpp tune_header.cpp
  USES opgauge_intake opgauge_model)
