#include "worker/serve.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <utility>

#include "base/files.h"
#include "device/own_process.h"
#include "worker/host.h"
#include "worker/pinning.h"

namespace opgauge {
namespace {

/// The next order's line; nothing once the coordinator has hung up.
std::optional<std::string> read_line() {
  std::string line;
  std::array<char, 4096> chunk;
  while (!line.ends_with('\n')) {
    const ssize_t count = read(kChannelDescriptor, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    line.append(chunk.data(), static_cast<size_t>(count));
  }
  return line;
}

class Session {
 public:
  Session(Guest& guest, std::vector<int> cpus) : guest_(guest), pinning_(std::move(cpus)) {}

  Reply follow(const std::string& line) {
    try {
      if (!std::exchange(loaded_, true)) guest_.load();
      return std::visit([this](const auto& order) { return handle(order); }, decode_order(line));
    } catch (const Refusal& refusal) {
      return refusal.reply();
    } catch (const StrayWork& stray) {
      return {Reply::Outcome::kWrong, stray.what()};
    } catch (const DeviceError& error) {
      return {error.is_busy() ? Reply::Outcome::kBusy : Reply::Outcome::kFailed, error.what()};
    } catch (const std::exception& error) {
      return {Reply::Outcome::kFailed, (host_ ? "threw: " : "") + std::string(error.what())};
    }
  }

 private:
  Reply handle(const Describe& /*order*/) { return guest_.describe(); }
  Reply handle(const Linger& /*order*/) { return host_->linger(); }

  Reply handle(const Prepare& order) {
    host_.reset();
    // An earlier mirror is kept until the new one is made, which so lands on other pages.
    const auto old_memory = std::move(memory_);
    const auto old_device = std::exchange(device_, guest_.make_device(order));
    memory_ = device_->attach(kMemoryDescriptor);
    memory_at_start_ = private_memory();
    host_ = std::make_unique<Host>(*device_, guest_, memory_->bytes(), order);
    return host_->prepare();
  }

  Reply handle(const Batch& order) {
    return pinned([&] { return host_->run(order); });
  }

  /// A reference's threads spin too, and would hold each other up on one CPU.
  Reply handle(const Query& query) {
    return pinned([&] { return guest_.answer(query); });
  }

  template <typename Work>
  Reply pinned(const Work& work) {
    pinning_.before_batch();
    Reply reply = work();
    pinning_.after_batch();
    return reply;
  }

  Reply handle(const Inspect& /*order*/) {
    Reply reply{.memory_bytes = peak_private_memory() - memory_at_start_,
                .cpu_time = process_cpu_time(other_threads())};
    reply.files = mapped_files();
    guest_.inspect(reply);
    if (!device_) return reply;
    reply.memory_bytes = device_->memory_taken().value_or(reply.memory_bytes);
    const std::string remark = device_->remark();
    reply.message += (reply.message.empty() || remark.empty() ? "" : "; ") + remark;
    return reply;
  }

  Guest& guest_;
  ThreadPinning pinning_;
  bool loaded_ = false;
  int64_t memory_at_start_ = 0;
  std::unique_ptr<SharedMemory> memory_;  ///< It outlives a device that has pinned it.
  std::unique_ptr<Device> device_;
  std::unique_ptr<Host> host_;
};

}  // namespace

void serve(Guest& guest, std::vector<int> cpus) {
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  // What a kernel prints just before it crashes must not be lost in a buffer.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  {
    Session session(guest, std::move(cpus));
    std::optional<std::string> line = read_line();
    // Only by its first order is a forked worker sure to be the coordinator's child.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (; line; line = read_line()) {
      Reply reply = session.follow(*line);
      reply.clock = monotonic_time();
      if (!write_all(kChannelDescriptor, encode(reply))) break;
    }
  }
  // A profiler writes its records as the process ends.
  if (std::getenv(kProfiledVariable) != nullptr) std::exit(0);
  // Tearing down a vendor library can take longer than a whole generation of timings.
  std::fflush(nullptr);
  _exit(0);
}

}  // namespace opgauge
