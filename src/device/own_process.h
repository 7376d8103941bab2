#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

// What Linux tells a process about itself.

namespace opgauge {

/// The ids of its threads, less the caller.
std::vector<int> other_threads();

/// A thread is still listed for a moment after it has been joined.
bool is_ending(int thread);

std::chrono::nanoseconds thread_cpu_time(int thread);

/// Of all its threads, ended ones too. Those in `running` are read to the nanosecond; any other
/// that runs just now, only to its last tick.
std::chrono::nanoseconds process_cpu_time(const std::vector<int>& running);

/// Memory of its own, without files and shared memory: now, and at its most.
int64_t private_memory();
int64_t peak_private_memory();

int64_t page_faults();

/// Its program and libraries.
std::vector<std::string> mapped_files();

}  // namespace opgauge
