if(OPGAUGE_KERNELS_ONLY)
  # Debian ships GoogleTest's sources, which build for any CPU.
  set(BUILD_GMOCK OFF)
  add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL SYSTEM)
  add_subdirectory(kernels)
  return()
endif()

find_package(GTest REQUIRED)
include(GoogleTest)
add_subdirectory(kernels)

add_executable(unit_tests
  app/suites_test.cpp app/survey_test.cpp
  base/expression_test.cpp base/files_test.cpp base/process_test.cpp base/text_test.cpp
  device/host_limits_test.cpp device/rapl_test.cpp
  measure/checking_test.cpp measure/gate_test.cpp measure/race_test.cpp measure/ranking_test.cpp
  measure/statistics_test.cpp
  ops/problems_test.cpp ops/pytorch_pooling_test.cpp ops/windows_test.cpp
  report/report_test.cpp
  support/scripted_race.cpp
  tensile/kernel_test.cpp tensile/tuning_file_test.cpp
  tensor/float8_test.cpp tensor/tensor_test.cpp
  tune/search_test.cpp tune/space_test.cpp)
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE opgauge_app GTest::gmock GTest::gtest_main)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST)

add_subdirectory(fuzz)

# The program as users run it. scripts/test makes the environment that has pytest.
find_program(PYTEST pytest HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin REQUIRED)
set(cli_tests backends cache candidates config devices discovery faults gallery gates input_files
  instances own_operators plugins python reports scripts suites training tune usage windows)
foreach(name IN LISTS cli_tests)
  add_test(NAME cli.${name}
    COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${name}.py)
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 900 RUN_SERIAL ON
    ENVIRONMENT "OPGAUGE_PROGRAM=$<TARGET_FILE:opgauge>;OPGAUGE_SANITIZE=${OPGAUGE_SANITIZE}")
endforeach()
add_subdirectory(gpu)

# These time nothing, so they may run beside other tests.
foreach(name broken_captures captures diff_export profile_files profilers public_captures
    public_profiles rules tensile tensile_logs tensile_public tensile_results tensile_settings traces
    tune_files history install package pages saved serve templates
    apply contract from_profile hardship mutations shards slurm tolerance)
  add_test(NAME cli.${name}
    COMMAND ${PYTEST} -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/cli/test_${name}.py)
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "OPGAUGE_PROGRAM=$<TARGET_FILE:opgauge>;OPGAUGE_SANITIZE=${OPGAUGE_SANITIZE}")
endforeach()
