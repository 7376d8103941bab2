opgauge_library(cluster SOURCES job_array.cpp merge.cpp slurm.cpp
  USES opgauge_intake opgauge_measure opgauge_saved)
