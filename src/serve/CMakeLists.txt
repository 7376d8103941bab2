opgauge_library(serve
  SOURCES guard.cpp http.cpp job_queue.cpp job_runner.cpp orders.cpp routes.cpp server.cpp
  USES opgauge_app PkgConfig::HTTPLIB)
