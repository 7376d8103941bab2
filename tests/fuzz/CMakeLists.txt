# Without libFuzzer they are only compiled, so that they cannot rot.
foreach(name capture readers records)
  if(OPGAUGE_FUZZ)
    add_executable(${name}_fuzzer ${name}_fuzzer.cpp)
    target_link_options(${name}_fuzzer PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name}_fuzzer OBJECT ${name}_fuzzer.cpp)
  endif()
  target_link_libraries(${name}_fuzzer PRIVATE opgauge_profile)
endforeach()

target_link_libraries(readers_fuzzer
  PRIVATE opgauge_advise opgauge_cluster opgauge_config opgauge_report opgauge_tensile opgauge_tune)
if(OPGAUGE_FUZZ)
  # Not the whole of app/, which would bring the kernels, whose build is the slowest.
  foreach(name inputs suite_file sweep)
    target_sources(readers_fuzzer PRIVATE ${PROJECT_SOURCE_DIR}/src/app/${name}.cpp)
  endforeach()
endif()
