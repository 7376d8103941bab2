// What the tests' implementations launch, from C and from Python.

#include <cstdint>
#include <stdexcept>

#include "machine.h"

extern "C" {

/// c = a + b, in `microseconds`. A null address is a fault.
void stand_in_add(void* stream, const float* a, const float* b, float* c, int64_t count,
                  int microseconds) {
  stand_in::enter("kernel");
  stand_in::enqueue(stream, std::chrono::microseconds(microseconds), [=] {
    if (a == nullptr) throw std::runtime_error("read at 0");
    const auto values = [](const float* address) {
      return reinterpret_cast<float*>(stand_in::behind(address).data());
    };
    const float* first = values(a);
    const float* second = values(b);
    float* sums = values(c);
    for (int64_t i = 0; i < count; ++i) sums[i] = first[i] + second[i];
  });
}

void* stand_in_side_stream() {
  static void* const stream = stand_in::make_stream(true);
  return stream;
}

/// What is queued on `later` from now on waits for what has been queued on `earlier`.
void stand_in_order(void* earlier, void* later) {
  void* event = stand_in::make_event();
  stand_in::record(event, earlier);
  stand_in::wait_in_stream(later, event);
  stand_in::destroy_event(event);
}

void stand_in_await(void* stream) { stand_in::await_stream(stream); }
void* stand_in_allocate(size_t bytes) { return stand_in::allocate(bytes); }
}
