target_sources(unit_tests PRIVATE kernel_test.cpp tuning_file_test.cpp)

foreach(name tensile tensile_logs tensile_public tensile_results tensile_settings)
  add_test(NAME cli.${name} COMMAND ${PROJECT_SOURCE_DIR}/build/venv/bin/pytest -q -rs
    -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/cli/test_${name}.py)
  set_tests_properties(cli.${name} PROPERTIES TIMEOUT 900
    ENVIRONMENT "OPGAUGE_PROGRAM=$<TARGET_FILE:opgauge>;OPGAUGE_SANITIZE=${OPGAUGE_SANITIZE}")
endforeach()
