// opgauge-worker PLUGIN CPU...: hosts one implementation and follows the coordinator's orders.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <optional>

#include "base/files.h"
#include "base/text.h"
#include "device/cpu_device.h"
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
  Session(std::string plugin_path, std::vector<int> cpus)
      : plugin_path_(std::move(plugin_path)), pinning_(std::move(cpus)) {}

  Reply follow(const Order& order) {
    try {
      return std::visit([this](const auto& details) { return handle(details); }, order);
    } catch (const std::exception& error) {
      return {Reply::Outcome::kFailed, (host_ ? "threw: " : "") + std::string(error.what())};
    }
  }

 private:
  Reply handle(const Describe& /*order*/) { return describe(load_plugin(plugin_path_)); }

  Reply handle(const Prepare& order) {
    memory_ = device_.attach(kMemoryDescriptor);
    host_ = std::make_unique<Host>(device_, load_plugin(plugin_path_), memory_->bytes(), order);
    return host_->prepare();
  }

  Reply handle(const Batch& order) {
    pinning_.before_batch();
    Reply reply = host_->run(order);
    pinning_.after_batch();
    return reply;
  }

  std::string plugin_path_;
  ThreadPinning pinning_;
  CpuDevice device_;
  std::unique_ptr<SharedMemory> memory_;
  std::unique_ptr<Host> host_;
};

void serve(std::span<char*> arguments) {
  std::vector<int> cpus;
  for (const char* cpu : arguments.subspan(2)) {
    cpus.push_back(static_cast<int>(parse_integer(cpu).value_or(0)));
  }
  Session session(arguments[1], cpus);
  while (const auto line = read_line()) {
    if (!write_all(kChannelDescriptor, encode(session.follow(decode_order(*line))))) break;
  }
}

}  // namespace
}  // namespace opgauge

int main(int argc, char** argv) {
  if (argc < 2 || fcntl(opgauge::kChannelDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
    std::fputs("opgauge-worker is started by opgauge, not by hand\n", stderr);
    return 2;
  }
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_dumps{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_dumps);
  // What a kernel prints just before it crashes must not be lost in a buffer.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  try {
    opgauge::serve({argv, static_cast<size_t>(argc)});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
  // Tearing down a vendor library can take longer than a whole generation of timings.
  std::fflush(nullptr);
  _exit(0);
}
