opgauge_library(cli
  SOURCES
    compare.cpp compare_options.cpp completion.cpp config.cpp config_options.cpp extras.cpp
    history.cpp init.cpp list.cpp manual.cpp output.cpp parser.cpp profile.cpp profile_options.cpp
    profiles.cpp program.cpp report.cpp serve.cpp tensile.cpp terminal.cpp tune.cpp values.cpp
    merge.cpp resolve.cpp saved_output.cpp spread_options.cpp
  USES opgauge_app CLI11::CLI11)
# It runs once, and would take half a minute to optimise.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(opgauge main.cpp)
target_link_libraries(opgauge PRIVATE opgauge_cli)
set_target_properties(opgauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(TARGET opgauge_serve)
  add_executable(opgauge-server server_main.cpp)
  target_link_libraries(opgauge-server PRIVATE opgauge_cli opgauge_serve)
  set_target_properties(opgauge-server PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${OPGAUGE_SUPPORT_DIR})
  add_dependencies(opgauge opgauge-server)
endif()
