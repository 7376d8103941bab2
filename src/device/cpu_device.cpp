#include "device/cpu_device.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

#include "base/descriptor.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "device/host_limits.h"
#include "device/own_process.h"

namespace opgauge {
namespace {

/// A file with no name: it ends with its last user, however that one ends.
class MemoryFile : public SharedMemory {
 public:
  explicit MemoryFile(Descriptor file) : file_(std::move(file)) {
    struct stat status{};
    if (!file_.is_open() || fstat(file_.get(), &status) != 0)
      throw_errno("cannot open shared memory");
    const auto size = static_cast<size_t>(status.st_size);
    // Populated, so that no page fault lands in a timing.
    void* start =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, file_.get(), 0);
    if (start == MAP_FAILED) throw_errno("cannot map shared memory");
    bytes_ = {static_cast<std::byte*>(start), size};
  }
  ~MemoryFile() override { munmap(bytes_.data(), bytes_.size()); }

  std::span<std::byte> bytes() const override { return bytes_; }
  int descriptor() const override { return file_.get(); }

 private:
  Descriptor file_;
  std::span<std::byte> bytes_;
};

constexpr size_t kCacheLine = 64;

#if defined(__x86_64__)
bool has_clflushopt() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_CLFLUSHOPT) != 0;
}

void flush_line(const std::byte* line) {
  static const bool overlapped = has_clflushopt();
  if (overlapped) {  // NOLINT(bugprone-branch-clone): the instructions differ.
    asm volatile("clflushopt %0" : : "m"(*line) : "memory");
  } else {
    asm volatile("clflush %0" : : "m"(*line) : "memory");
  }
}

void await_flushes() { asm volatile("mfence" : : : "memory"); }
#elif defined(__aarch64__)
void flush_line(const std::byte* line) { asm volatile("dc civac, %0" : : "r"(line) : "memory"); }
void await_flushes() { asm volatile("dsb ish" : : : "memory"); }
#else
#error "opgauge runs on x86-64 and 64-bit Arm"
#endif

}  // namespace

CpuDevice::CpuDevice(Timer timer) : timer_(timer) {
  Seconds least = Seconds::max();
  for (int i = 0; i < 64; ++i) {
    CpuDevice::start_timer();
    least = std::min(least, CpuDevice::stop_timer());
  }
  timer_cost_ = least;
}

int64_t CpuDevice::available_memory() const { return available_host_memory(); }

std::unique_ptr<SharedMemory> CpuDevice::allocate(int64_t bytes) {
  Descriptor file(memfd_create("opgauge", MFD_CLOEXEC));
  if (!file.is_open() || ftruncate(file.get(), bytes) != 0) {
    throw_errno("cannot allocate shared memory");
  }
  return std::make_unique<MemoryFile>(std::move(file));
}

std::unique_ptr<SharedMemory> CpuDevice::attach(int descriptor) {
  return std::make_unique<MemoryFile>(Descriptor(dup(descriptor)));
}

void CpuDevice::evict(std::span<const std::byte> memory) {
  if (memory.empty()) return;
  for (size_t offset = 0; offset < memory.size(); offset += kCacheLine) flush_line(&memory[offset]);
  flush_line(&memory.back());
  await_flushes();
}

void CpuDevice::start_timer() {
  if (timer_ == Timer::kCpu) other_threads_ = other_threads();
  started_ = read_timer();
}

Seconds CpuDevice::stop_timer() {
  const Seconds elapsed = read_timer() - started_;
  return std::max(Seconds(0), elapsed - timer_cost_);
}

void CpuDevice::wait(Seconds duration) { sleep_for(duration); }

std::optional<double> CpuDevice::clock_share() const { return cpu_clock_share(sched_getcpu()); }

std::chrono::nanoseconds CpuDevice::read_timer() const {
  if (timer_ == Timer::kCpu) return process_cpu_time(other_threads_);
  return std::chrono::steady_clock::now().time_since_epoch();
}

}  // namespace opgauge
