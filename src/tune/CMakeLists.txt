opgauge_library(tune
  SOURCES
    axes.cpp cluster.cpp command_subject.cpp features.cpp finals.cpp gaussian_process.cpp
    genetic.cpp ledger.cpp model_search.cpp printed_time.cpp recording.cpp recording_csv.cpp
    recording_json.cpp restriction.cpp search.cpp space.cpp space_file.cpp strategy.cpp
    value_list.cpp warm_start.cpp
  USES opgauge_intake opgauge_measure opgauge_model)
target_link_libraries(opgauge_tune PRIVATE Eigen3::Eigen)
