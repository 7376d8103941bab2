#pragma once

#include "serve/guard.h"
#include "serve/job_queue.h"
#include "serve/orders.h"

namespace opgauge::serve {

struct Site {
  const Options& options;
  const Guard& guard;
  const Menu& menu;
  JobQueue& queue;
};

/// web/openapi.json describes the routes.
Response route(const Site& site, const Request& request);

}  // namespace opgauge::serve
