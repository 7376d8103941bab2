opgauge_library(ops
  SOURCES add.cpp matmul.cpp matmul_shape.cpp operators.cpp problem.cpp
  USES opgauge_tensor)
set_source_files_properties(matmul.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd")
