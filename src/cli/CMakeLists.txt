opgauge_library(cli
  SOURCES
    compare.cpp compare_options.cpp config_options.cpp init.cpp list.cpp output.cpp parser.cpp
    profile.cpp profile_options.cpp profiles.cpp tensile.cpp terminal.cpp tune.cpp values.cpp
  USES opgauge_app CLI11::CLI11)
# It runs once, and would take half a minute to optimise.
set_source_files_properties(parser.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(opgauge main.cpp)
target_link_libraries(opgauge PRIVATE opgauge_cli)
set_target_properties(opgauge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
