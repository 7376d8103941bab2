// A fortified longjmp refuses to change stacks.
#undef _FORTIFY_SOURCE

#include "fibres.h"

#include <fmt/core.h>
#include <ucontext.h>

#include <csetjmp>
#include <cstring>
#include <deque>
#include <memory>
#include <string>

#include "fault.h"

// swapcontext makes a system call each time, so it only starts a fibre, and jumps do the rest.
// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)

namespace opgauge::cuda {
namespace {

constexpr size_t kStackBytes = 128 << 10;

struct Fibre {
  std::unique_ptr<char[]> stack = std::make_unique_for_overwrite<char[]>(kStackBytes);
  std::jmp_buf start;
  std::jmp_buf paused;
};

struct Scheduler {
  std::deque<Fibre> fibres;
  std::deque<int> ready;
  std::jmp_buf home;
  const std::function<void()>* body = nullptr;
  int running = 0;
  int finished = 0;
  std::string fault;
} scheduler;

void run_body() {
  try {
    (*scheduler.body)();
    ++scheduler.finished;
  } catch (const Fault& fault) {
    scheduler.fault = fmt::format("thread {}: {}", scheduler.running, fault.what());
  }
}

/// Never returns, so its frame is there for every later start.
void enter() {
  if (_setjmp(scheduler.fibres.back().start) != 0) run_body();
  _longjmp(scheduler.home, 1);
}

void add_fibre() {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = scheduler.fibres.emplace_back().stack.get(), .ss_size = kStackBytes};
  makecontext(&context, enter, 0);
  if (_setjmp(scheduler.home) == 0) setcontext(&context);
}

void resume_next() {
  scheduler.running = scheduler.ready.front();
  scheduler.ready.pop_front();
  if (_setjmp(scheduler.home) == 0) _longjmp(scheduler.fibres[scheduler.running].paused, 1);
}

}  // namespace

void run_fibres(int count, const std::function<void()>& body) {
  while (std::ssize(scheduler.fibres) < count) add_fibre();
  scheduler.body = &body;
  scheduler.finished = 0;
  scheduler.fault.clear();
  scheduler.ready.clear();
  for (int i = 0; i < count; ++i) {
    std::memcpy(scheduler.fibres[i].paused, scheduler.fibres[i].start, sizeof(std::jmp_buf));
    scheduler.ready.push_back(i);
  }
  while (!scheduler.ready.empty() && scheduler.fault.empty()) resume_next();
  scheduler.body = nullptr;
  if (!scheduler.fault.empty()) throw Fault(scheduler.fault);
  require(scheduler.finished == count, "some threads wait for others that never come");
}

int this_fibre() { return scheduler.running; }

void Meeting::wait() {
  waiting_.push_back(scheduler.running);
  if (_setjmp(scheduler.fibres[scheduler.running].paused) == 0) _longjmp(scheduler.home, 1);
}

void Meeting::release() {
  scheduler.ready.insert(scheduler.ready.end(), waiting_.begin(), waiting_.end());
  waiting_.clear();
}

}  // namespace opgauge::cuda

// NOLINTEND(modernize-avoid-setjmp-longjmp)
