opgauge_library(tensor
  SOURCES convert.cpp dtype.cpp random_fill.cpp shape.cpp variation.cpp
  USES opgauge_base)
target_include_directories(opgauge_tensor SYSTEM PUBLIC ${DLPACK_INCLUDE_DIR})
set_source_files_properties(convert.cpp random_fill.cpp variation.cpp
  PROPERTIES COMPILE_OPTIONS -O3)
