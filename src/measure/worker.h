#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/process.h"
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

  /// From now on it can allocate only that much more, if it is a process of its own.
  virtual void limit_memory(int64_t /*bytes*/) {}
};

using WorkerStarter = std::function<std::unique_ptr<Worker>(const SharedMemory&)>;

/// Told of files that a result depends on.
using FileSink = std::function<void(const std::vector<std::string>&)>;
inline void ignore_files(const std::vector<std::string>& /*files*/) {}

/// An implementation in a race.
struct Contender {
  std::string label;
  Settings parameters;
  WorkerStarter start_worker;
  std::optional<Fault> fault;  ///< Why it cannot start, such as a compile error.
  int calls_in_prepare = 1;    ///< How many calls' time its set-up may take.

  /// An output that it computes only in a form of its own. No plugin can claim this for itself.
  std::string opaque_output;

  FileSink on_files = ignore_files;

  /// A worker that needs no other process, for a profiler to start.
  std::function<Command()> lone_worker;
  bool uses_torch = false;
  bool is_tuned = false;
  std::string what;     ///< As --impl would name it.
  std::string library;  ///< The plugin's file, unless it is Python.
};

/// Loading a library from a cold disk must not trip a timeout that was meant for a quick call.
inline Seconds setup_limit(Seconds timeout) { return std::max(timeout, Seconds(10)); }

/// Passes on a reply that is ok, and throws any other as a Fault.
inline Reply require_ok(Reply reply) {
  using enum Reply::Outcome;
  if (reply.outcome == kOk) return reply;
  if (reply.outcome == kUnsupported) throw Fault(Status::kUnsupported, reply.message);
  if (reply.outcome == kWrong) throw Fault(Status::kWrong, reply.message);
  throw Fault(Status::kFailed, reply.message, reply.outcome == kBusy);
}

}  // namespace opgauge
