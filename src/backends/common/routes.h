#pragma once

#include <functional>
#include <vector>

#include "backends/common/backend.h"
#include "base/clock.h"

namespace opgauge::backend {

/// One of a library's ways to run a problem. `prepare` throws Unsupported where it does not apply.
struct Route {
  std::string name;
  std::function<std::unique_ptr<Runner>(const opgauge_call&)> prepare;
};

/// Splits [0, count) among a library's own threads, so that no second pool competes with them.
using ParallelLoop = void (*)(int64_t count, const std::function<void(int64_t, int64_t)>& work);

/// The routes as they are and, for narrower tensors, each also by way of float32. That conversion
/// is inside the timing, as it would be for a user, and the runner's note says so.
std::vector<Route> with_float32_detours(std::vector<Route> routes, const opgauge_call& call,
                                        ParallelLoop loop = nullptr);

/// Seconds per call, by the host's clock.
Seconds time_briefly(Runner& runner, const opgauge_call& call);

/// A peer is raced at its best: a case's first worker times the routes, and the later ones take the
/// same. The parameter `route` picks one by name instead.
std::unique_ptr<Runner> fastest_route(
    const std::vector<Route>& routes, const opgauge_call& call,
    const std::function<Seconds(Runner&, const opgauge_call&)>& time = time_briefly);

}  // namespace opgauge::backend
