#pragma once

#include "serve/job_queue.h"
#include "serve/orders.h"

namespace opgauge::serve {

/// One job at a time, each as a run of the program, until it throws Interrupted.
[[noreturn]] void run_jobs(JobQueue& queue, const Menu& menu, const std::string& program);

}  // namespace opgauge::serve
