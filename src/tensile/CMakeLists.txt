opgauge_library(tensile
  SOURCES
    call_log.cpp catalog.cpp clusters.cpp entries.cpp file_kind.cpp fork_lists.cpp hardware.cpp
    kernel.cpp kernel_table.cpp logged_call.cpp logic_file.cpp nodes.cpp planner.cpp platform.cpp
    prior.cpp problem.cpp ranking.cpp run_folder.cpp settings.cpp settings_text.cpp size_grid.cpp
    targets.cpp time_model.cpp tuning_file.cpp winners.cpp
  USES opgauge_intake opgauge_model)
# A grid models ten million tiles.
set_source_files_properties(prior.cpp ranking.cpp time_model.cpp
  PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>)

# The prior and the run script are part of the program, so that the engine needs no installation.
file(READ prior.yaml prior)
file(READ run.sh run_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS prior.yaml run.sh)
configure_file(embedded.h.in generated/tensile/embedded.h @ONLY)
target_include_directories(opgauge_tensile PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
