opgauge_library(config SOURCES config.cpp keys.cpp USES opgauge_intake opgauge_model opgauge_tensor)
