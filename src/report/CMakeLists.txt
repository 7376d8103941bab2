set(web_files charts.js openapi.json report.css report.js server.css server.html server.js tables.js
  theme.css theme.js timeline.js units.js)
list(TRANSFORM web_files PREPEND ${PROJECT_SOURCE_DIR}/web/)
add_custom_command(OUTPUT assets.cpp DEPENDS ${web_files} page/embed.cmake page/assets.cpp.in
  COMMAND ${CMAKE_COMMAND} "-DFILES=${web_files}" -DD3=${D3_SCRIPT} -DNOTICE=${D3_NOTICE}
          -DOUTPUT=assets.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/page/embed.cmake
  VERBATIM)

opgauge_library(report
  SOURCES
    analysis_parts.cpp analysis_tables.cpp analysis_text.cpp diff.cpp diff_parts.cpp plan.cpp
    rule_list.cpp
    answer.cpp catalog.cpp compare_ck.cpp compare_csv.cpp compare_kernels.cpp compare_markdown.cpp
    compare_comment.cpp compare_junit.cpp compare_parts.cpp compare_text.cpp contest_parts.cpp
    formats.cpp gate_parts.cpp grid.cpp history.cpp history_parts.cpp numbers.cpp
    tensile.cpp tensile_plan.cpp tensile_results.cpp
    projection_parts.cpp section.cpp importance.cpp tune.cpp tune_header.cpp tune_parts.cpp
    assets.cpp page/analysis_page.cpp page/chart.cpp page/compare_charts.cpp page/compare_page.cpp
    page/diff_page.cpp page/history_page.cpp page/page.cpp page/projection_page.cpp
    page/tensile_page.cpp page/tune_page.cpp
  USES opgauge_intake opgauge_saved)
