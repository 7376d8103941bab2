#include "device/gpu/stopwatch.h"

#include <algorithm>
#include <array>
#include <thread>
#include <utility>

#include "device/gpu/facts.h"

namespace opgauge::gpu {
namespace {

/// A first call or two may compile, or load a module. More in a row wait for the stream.
constexpr int kForcedGatesForgiven = 2;

int64_t bytes_to_flush(const Driver& driver) {
  constexpr int64_t kLeast = 256 << 20;
  // AMD's largest cards have a last-level cache of that size.
  if (driver.platform() == Platform::kHip) return 2 * kLeast;
  return std::max(kLeast, 2 * facts_of(driver).l2_bytes);
}

}  // namespace

Stopwatch::Stopwatch(const Driver& driver, void* stream, Timer timer)
    : driver_(driver),
      stream_(stream),
      timer_(timer),
      host_clock_(timer),
      started_(driver.make_event()),
      stopped_(driver.make_event()) {
  std::array<Seconds, 7> drains{};
  for (Seconds& drain : drains) {
    start();
    stop();
    drain = last_drain_;
  }
  std::ranges::sort(drains);
  idle_drain_ = drains[drains.size() / 2];
}

void Stopwatch::withhold(std::byte* memory, std::span<const Range> parts) {
  if (timer_ != Timer::kEvents) return;  // The host's clocks run from before the call anyway.
  for (const Range part : parts) {
    if (part.size() == 0) continue;
    Handle copy = driver_.allocate(part.size());
    driver_.copy(address_of(copy), memory + part.begin, part.size(), stream_);
    withheld_.push_back({{memory + part.begin, memory + part.end}, std::move(copy)});
  }
  poison_withheld();
}

void Stopwatch::poison_withheld() const {
  for (const Withheld& one : withheld_) {
    driver_.fill(one.place.data(), 0xff, std::ssize(one.place), stream_);
  }
}

void Stopwatch::restore_withheld() const {
  for (const Withheld& one : withheld_) {
    driver_.copy(one.place.data(), address_of(one.copy), std::ssize(one.place), stream_);
  }
}

void Stopwatch::flush() {
  if (!flush_buffer_) {
    flush_bytes_ = bytes_to_flush(driver_);
    flush_buffer_ = driver_.allocate(flush_bytes_);
  }
  driver_.unpin_cache();
  driver_.fill(address_of(flush_buffer_), 0, flush_bytes_, stream_);
}

void Stopwatch::start() {
  if (std::exchange(must_flush_, false)) flush();
  driver_.synchronize();
  const bool by_events = timer_ == Timer::kEvents;
  if (by_events && (--ungated_left_ < 0 || !withheld_.empty())) gate_.emplace(driver_, stream_);
  restore_withheld();
  by_events ? driver_.record(started_, stream_) : host_clock_.start_timer();
}

Seconds Stopwatch::stop() {
  if (timer_ != Timer::kEvents) {
    driver_.synchronize();
    return host_clock_.stop_timer();
  }
  driver_.record(stopped_, stream_);
  poison_withheld();
  open_gate();
  driver_.await(stopped_);
  last_drain_ = time_to_drain();
  const Seconds by_events = driver_.between(started_, stopped_);
  if (withheld_.empty()) return by_events + charge_for(last_drain_, by_events);
  restore_withheld();
  driver_.synchronize();
  withheld_.clear();
  return by_events;
}

void Stopwatch::open_gate() {
  constexpr std::chrono::microseconds kHeadStart{500};
  constexpr int kMostDoublings = 20;
  if (!gate_) return;
  // Work that does not wait for the stream gets the time to show itself.
  if (!withheld_.empty()) std::this_thread::sleep_for(kHeadStart);
  gates_forced_ = gate_->open() ? 0 : gates_forced_ + 1;
  gate_.reset();
  ungated_left_ = gates_forced_ > kForcedGatesForgiven
                      ? int64_t{1} << std::min(2 * gates_forced_, kMostDoublings)
                      : 0;
}

Seconds Stopwatch::time_to_drain() const {
  const Seconds start = monotonic_time();
  driver_.synchronize();
  return monotonic_time() - start;
}

/// Events cover one stream, so what the others still had to do is added.
Seconds Stopwatch::charge_for(Seconds drain, Seconds by_events) {
  constexpr Seconds kJitter{10e-6};
  constexpr Seconds kPlain{30e-6};
  constexpr int kMostStrikes = 5;
  const Seconds idle = idle_drain_.value_or(drain);
  const Seconds leftover = drain > 2 * idle + kJitter ? drain - idle : Seconds(0);
  // Once or twice, it may be the host that was held up.
  strikes_ = leftover > std::max(kPlain, by_events / 5) ? strikes_ + 1 : 0;
  if (strikes_ < kMostStrikes) return leftover;
  throw StrayWork(fmt::format(
      "the device was busy for {:.0f} µs after the call's own stream had finished: work is left to "
      "another stream",
      leftover.count() * 1e6));
}

std::string Stopwatch::remark() const {
  if (gates_forced_ <= kForcedGatesForgiven) return "";
  return "waits for the GPU inside the call, so its time includes launch latency";
}

}  // namespace opgauge::gpu
