# The program finds lib/opgauge from its own place, so these folders are not configurable.
install(TARGETS opgauge DESTINATION bin COMPONENT program)
install(DIRECTORY ${OPGAUGE_SUPPORT_DIR} DESTINATION lib COMPONENT program USE_SOURCE_PERMISSIONS
  PATTERN __pycache__ EXCLUDE)
install(FILES python/opgauge/py.typed DESTINATION lib/opgauge/python/opgauge COMPONENT program)
if(SKBUILD)
  return()
endif()

add_library(plugin INTERFACE)
target_include_directories(plugin INTERFACE $<INSTALL_INTERFACE:lib/opgauge/include>)
target_link_libraries(kernels INTERFACE plugin)
install(TARGETS plugin kernels EXPORT opgauge LIBRARY DESTINATION lib)
install(EXPORT opgauge NAMESPACE opgauge:: FILE opgauge-config.cmake DESTINATION lib/cmake/opgauge)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(opgauge-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/opgauge-config-version.cmake DESTINATION lib/cmake/opgauge)
install(DIRECTORY include/opgauge DESTINATION include)
install(FILES README.md DESTINATION share/doc/opgauge)
install(FILES LICENSE DESTINATION share/doc/opgauge RENAME copyright)
install(DIRECTORY docs examples DESTINATION share/doc/opgauge PATTERN __pycache__ EXCLUDE)

# Installs what the program prints for these arguments.
function(install_output folder name)
  install(CODE "
    execute_process(COMMAND \"$<TARGET_FILE:opgauge>\" ${ARGN} COMMAND_ERROR_IS_FATAL ANY
                    OUTPUT_VARIABLE text)
    file(WRITE \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${folder}/${name}\" \"\${text}\")")
endfunction()
install_output(share/man/man1 opgauge.1 manual)
install_output(share/bash-completion/completions opgauge completion bash)
install_output(share/fish/vendor_completions.d opgauge.fish completion fish)

# Only the .deb knows where its Python looks.
install(CODE [[
  set(root "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}")
  if(root MATCHES "/_CPack_Packages/")
    file(WRITE "${root}/lib/python3/dist-packages/opgauge.pth" "/usr/lib/opgauge/python\n")
  endif()]])
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The opgauge project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Find, prove and tune fast tensor operators")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It analyzes profiles, and checks, races and tunes kernels.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libopenblas0, g++")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "python3-cloudpickle, python3-jinja2, python3-matplotlib, python3-numpy")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
