#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "base/clock.h"

// A GPU made of threads, behind the stand-ins for the vendors' libraries. Each stream runs on a
// thread of its own, so queued work really goes on beside the host and beside other streams.
//
// STAND_IN_LOG names a file that gets a line for each call. STAND_IN_FAIL=cuInit=100 makes that
// function give that status; with STAND_IN_FAIL_ONCE, only as long as it can delete that file.

namespace stand_in {

using opgauge::Seconds;

inline constexpr size_t kMemoryBytes = size_t{16} << 30;

/// Logs a call, and gives the status that was ordered for it, or else 0.
int enter(const std::string& function, const std::string& details = "");

/// Like `enter`, for what needs a context. After a kernel's fault it gives that fault.
int enter_context(const std::string& function, const std::string& details = "");
void make_current();
int fault();

/// The host cannot read or write at these addresses.
void* allocate(size_t bytes);
bool release(void* memory);
size_t bytes_in_use();

/// What lies behind an address, to the end of its allocation. Other memory is taken as it is.
std::span<std::byte> behind(const void* address);

/// Those that are not `independent` share the default stream's order.
void* make_stream(bool independent);

/// The work takes that long by the events, and at least that long by the wall clock. If it throws,
/// the GPU has faulted.
void enqueue(void* stream, Seconds duration, std::function<void()> work);

void await_stream(void* stream);
void await_all();

void* make_event();
void destroy_event(void* event);
void record(void* event, void* stream);
void await_event(void* event);
void wait_in_stream(void* stream, void* event);

/// False if either has not happened yet. A stream's clock counts its work's stated durations, and
/// the time in which it had nothing to do.
bool time_between(void* start, void* stop, Seconds& time);

}  // namespace stand_in
