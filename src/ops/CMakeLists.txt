opgauge_library(ops
  SOURCES
    add.cpp add_shape.cpp conv.cpp conv_shape.cpp matmul.cpp matmul_shape.cpp operators.cpp pool.cpp
    pool_shape.cpp problem.cpp products.cpp training.cpp windows.cpp
  USES opgauge_tensor)
set_source_files_properties(products.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fopenmp-simd")
