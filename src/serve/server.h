#pragma once

#include "config/config.h"

namespace opgauge::serve {

struct Options {
  Config config;
  std::string program;                 ///< The opgauge that runs the jobs.
  std::vector<std::string> job_words;  ///< Options that every comparison gets.
  std::vector<ImplementationRequest> implementations;
  std::string token;
  std::vector<std::string> allowed_hosts;
  std::string state_folder;
  int64_t most_upload_bytes = int64_t{512} << 20;
  int64_t most_waiting = 100;
  std::optional<int64_t> first_run;
};

/// Until Ctrl-C. Throws InputError if it cannot start.
void run_server(const Options& options);

}  // namespace opgauge::serve
