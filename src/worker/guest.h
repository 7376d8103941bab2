#pragma once

#include <memory>
#include <span>
#include <stdexcept>

#include "device/device.h"
#include "worker/protocol.h"

namespace opgauge {

/// Ends an order early, with a reply that is not ok.
class Refusal : public std::runtime_error {
 public:
  Refusal(Reply::Outcome outcome, const std::string& message)
      : std::runtime_error(message), outcome_(outcome) {}

  Reply reply() const { return {outcome_, what()}; }

 private:
  Reply::Outcome outcome_;
};

/// An implementation as its worker sees it. Any method may throw a Refusal.
class Guest {
 public:
  virtual ~Guest() = default;

  /// Loads its code. Comes before all else.
  virtual void load() = 0;

  virtual Reply describe() = 0;
  virtual Reply answer(const Query& /*query*/) { return {Reply::Outcome::kUnsupported}; }

  virtual std::unique_ptr<Device> make_device(const Prepare& problem) = 0;

  /// The arguments outlive the guest's use of them.
  virtual Reply prepare(const Prepare& problem, std::span<std::byte> memory, Device& device) = 0;
  virtual void release() {}

  /// Untimed. `offsets` has the place of each input in each call, and lasts through the batch.
  virtual void begin_batch(const Batch& batch, std::span<const int64_t> offsets) = 0;
  virtual void inputs_rewritten() {}

  /// The timed loop: nothing else may go in here.
  virtual void call(int64_t first, int64_t count) = 0;

  /// Untimed. Brings the last call's results to the outputs, and says whether it had to.
  virtual bool collect() { return false; }

  /// Adds what only it knows to the reply to Inspect.
  virtual void inspect(Reply& /*reply*/) {}
};

}  // namespace opgauge
