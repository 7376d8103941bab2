#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "device/device.h"
#include "measure/fault.h"
#include "worker/protocol.h"

namespace opgauge {

/// The coordinator's end of a worker. Between orders the worker uses no CPU.
class Worker {
 public:
  virtual ~Worker() = default;

  /// Throws a Fault if it crashes or gives no answer within `limit`.
  virtual Reply ask(const Order& order, Seconds limit) = 0;

  /// Lets it release its plugin and end. Throws a Fault like `ask`.
  virtual void dismiss(Seconds limit) = 0;
};

/// An implementation in a race.
struct Contender {
  std::string label;
  Settings parameters;
  std::function<std::unique_ptr<Worker>(const SharedMemory&)> start_worker;
  std::optional<Fault> fault;  ///< Why it cannot start, such as a compile error.
  int calls_in_prepare = 1;    ///< How many calls' time its set-up may take.

  /// An output that it computes only in a form of its own. No plugin can claim this for itself.
  std::string opaque_output;
};

/// Loading a library from a cold disk must not trip a timeout that was meant for a quick call.
inline Seconds setup_limit(Seconds timeout) { return std::max(timeout, Seconds(10)); }

/// Passes on a reply that is ok, and throws any other as a Fault.
inline Reply require_ok(Reply reply) {
  if (reply.outcome == Reply::Outcome::kOk) return reply;
  const bool unsupported = reply.outcome == Reply::Outcome::kUnsupported;
  throw Fault(unsupported ? Status::kUnsupported : Status::kFailed, reply.message);
}

}  // namespace opgauge
