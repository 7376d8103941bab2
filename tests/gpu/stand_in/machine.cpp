#include "machine.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <deque>
#include <future>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include "base/arithmetic.h"
#include "base/files.h"

namespace stand_in {
namespace {

using opgauge::environment_variable;
using opgauge::monotonic_time;

constexpr int kInvalidContext = 201;
constexpr int kIllegalAddress = 700;

std::atomic<int> sticky_fault = 0;
thread_local bool has_context = false;

/// The time on its stream's clock at which it happened.
using Event = std::shared_future<Seconds>;

class Stream {
 public:
  Stream() { std::thread(&Stream::serve, this).detach(); }

  Event push(Seconds duration, std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    last_ =
        queue_.emplace_back(Task{duration, monotonic_time(), std::move(work)}).done.get_future();
    arrived_.notify_one();
    return last_;
  }

  void await() {
    std::unique_lock lock(mutex_);
    const Event last = last_;
    lock.unlock();
    if (last.valid()) last.wait();
  }

 private:
  struct Task {
    Seconds duration;
    Seconds queued;
    std::function<void()> work;
    std::promise<Seconds> done;
  };

  Task next() {
    std::unique_lock lock(mutex_);
    arrived_.wait(lock, [&] { return !queue_.empty(); });
    Task task = std::move(queue_.front());
    queue_.pop_front();
    return task;
  }

  [[noreturn]] void serve() {
    Seconds clock{0};
    for (Seconds idle_since = monotonic_time();;) {
      Task task = next();
      clock += std::max(Seconds(0), task.queued - idle_since) + task.duration;
      try {
        if (sticky_fault == 0) task.work();
      } catch (const std::exception& error) {
        std::fprintf(stderr, "the stand-in GPU faulted: %s\n", error.what());
        sticky_fault = kIllegalAddress;
      }
      std::this_thread::sleep_for(task.duration);
      idle_since = monotonic_time();
      task.done.set_value(clock);
    }
  }

  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Task> queue_;
  Event last_;
};

/// The first is the default one. They are never destroyed, as their threads never end.
std::list<Stream>& streams() {
  static auto* all = new std::list<Stream>(1);
  return *all;
}

Stream& stream_of(void* handle) {
  return handle == nullptr ? streams().front() : *static_cast<Stream*>(handle);
}

std::mutex memory_mutex;
std::map<std::byte*, size_t, std::greater<>> allocations;

/// An allocation is this many bytes that cannot be touched, and then as many that hold its values.
size_t half_of(size_t bytes) { return opgauge::round_up(static_cast<int64_t>(bytes), 4096); }

}  // namespace

int enter(const std::string& function, const std::string& details) {
  static const int log = open(environment_variable("STAND_IN_LOG").value_or("").c_str(),
                              O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  static const std::string failure = environment_variable("STAND_IN_FAIL").value_or("");
  if (log >= 0) {
    thread_local std::string unwritten;
    unwritten += std::to_string(getpid()) + " " + function + " " + details + "\n";
    // That call is timed, and a slow write would look like work on another stream.
    if (function != "cuCtxSynchronize") opgauge::write_all(log, std::exchange(unwritten, ""));
  }
  if (!failure.starts_with(function + "=")) return 0;
  const auto token = environment_variable("STAND_IN_FAIL_ONCE");
  return token && unlink(token->c_str()) != 0 ? 0 : std::stoi(failure.substr(function.size() + 1));
}

int enter_context(const std::string& function, const std::string& details) {
  if (const int status = enter(function, details); status != 0) return status;
  return has_context ? fault() : kInvalidContext;
}

void make_current() { has_context = true; }
int fault() { return sticky_fault; }

void* allocate(size_t bytes) {
  const size_t half = half_of(bytes);
  auto* start = static_cast<std::byte*>(
      mmap(nullptr, 2 * half, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  mprotect(start + half, half, PROT_READ | PROT_WRITE);
  const std::scoped_lock lock(memory_mutex);
  allocations[start] = bytes;
  return start;
}

bool release(void* memory) {
  await_all();
  const std::scoped_lock lock(memory_mutex);
  const auto node = allocations.extract(static_cast<std::byte*>(memory));
  return !node.empty() && munmap(memory, 2 * half_of(node.mapped())) == 0;
}

size_t bytes_in_use() {
  const std::scoped_lock lock(memory_mutex);
  size_t total = 0;
  for (const auto& [start, bytes] : allocations) total += bytes;
  return total;
}

std::span<std::byte> behind(const void* address) {
  auto* place = static_cast<std::byte*>(const_cast<void*>(address));
  const std::scoped_lock lock(memory_mutex);
  const auto found = allocations.lower_bound(place);
  if (found == allocations.end() || place >= found->first + found->second) {
    return {place, place == nullptr ? 0 : kMemoryBytes};
  }
  return {place + half_of(found->second), found->first + half_of(found->second) + found->second};
}

void* make_stream(bool independent) {
  return independent ? &streams().emplace_back() : &streams().front();
}

void enqueue(void* stream, Seconds duration, std::function<void()> work) {
  stream_of(stream).push(duration, std::move(work));
}

void await_stream(void* stream) { stream_of(stream).await(); }

void await_all() {
  for (Stream& stream : streams()) stream.await();
}

void* make_event() { return new Event; }
void destroy_event(void* event) { delete static_cast<Event*>(event); }

void record(void* event, void* stream) {
  *static_cast<Event*>(event) = stream_of(stream).push(Seconds(0), [] {});
}

void await_event(void* event) { static_cast<Event*>(event)->wait(); }

void wait_in_stream(void* stream, void* event) {
  // The clocks of two streams are not compared: what is waited for takes no time on this one.
  enqueue(stream, Seconds(0), [awaited = *static_cast<Event*>(event)] { awaited.wait(); });
}

bool time_between(void* start, void* stop, Seconds& time) {
  for (const Event* event : {static_cast<Event*>(start), static_cast<Event*>(stop)}) {
    if (!event->valid() || event->wait_for(Seconds(0)) != std::future_status::ready) return false;
  }
  time = static_cast<Event*>(stop)->get() - static_cast<Event*>(start)->get();
  return true;
}

}  // namespace stand_in
