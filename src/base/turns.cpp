#include "base/turns.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// "cuda" and "cuda:0" are one card, and under CUDA_VISIBLE_DEVICES=3 both are card 3.
std::string machine_wide_name(const std::string& device) {
  if (device == "cpu") return device;
  const std::vector<std::string> parts = split(device, ':');
  std::string card = parts.size() > 1 ? parts[1] : "0";
  const auto visible = parts[0] == "npu" ? environment_variable("ASCEND_RT_VISIBLE_DEVICES")
                       : environment_variable("HIP_VISIBLE_DEVICES")
                           ? environment_variable("HIP_VISIBLE_DEVICES")
                           : environment_variable("CUDA_VISIBLE_DEVICES");
  const std::vector<std::string> cards =
      visible ? split(*visible, ',') : std::vector<std::string>{};
  if (const int64_t index = parse_integer(card).value_or(0); index < std::ssize(cards))
    card = cards[index];
  std::ranges::replace(card, '/', '-');
  return fmt::format("{}-{}", parts[0] == "npu" ? "npu" : "gpu", card);
}

Descriptor open_lock(const std::string& name) {
  // Not TMPDIR, which differs from one job to the next.
  const std::filesystem::path folder = environment_variable(kLockVariable).value_or("/tmp");
  const std::filesystem::path file = folder / ("opgauge-" + name);
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  // Another user's file in /tmp can be opened, but not with O_CREAT.
  constexpr int kFlags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  Descriptor created(open(file.c_str(), kFlags | O_CREAT | O_EXCL, 0644));
  if (created.is_open()) {
    fchmod(created.get(), 0644);
    return created;
  }
  if (errno == EEXIST) {
    if (Descriptor found(open(file.c_str(), kFlags)); found.is_open()) return found;
  }
  // Where /tmp is closed to us, no other run of ours can have locked it either.
  if (!environment_variable(kLockVariable)) return {};
  throw InputError(
      fmt::format("{}: cannot open {}: {}", kLockVariable, file.string(), std::strerror(errno)));
}

}  // namespace

Turn::Turn(const std::string& device, Use use, const std::function<void()>& on_wait) {
  constexpr Seconds kPause{0.02};
  if (environment_variable(kLockVariable) == kNoLocks) return;
  bool has_waited = false;
  const auto take = [&](const Descriptor& lock, int mode) {
    while (flock(lock.get(), mode | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      if (!std::exchange(has_waited, true)) on_wait();
      sleep_for(kPause);
    }
  };
  // Whoever is next holds the door, so that a run of many cases cannot keep the device to itself.
  const std::string name = machine_wide_name(device);
  const Descriptor door = open_lock(name + ".next");
  take(door, LOCK_EX);
  lock_ = open_lock(name + ".lock");
  take(lock_, use == Use::kTiming ? LOCK_EX : LOCK_SH);
}

}  // namespace opgauge
