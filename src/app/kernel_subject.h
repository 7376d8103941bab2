#pragma once

#include <memory>
#include <span>

#include "app/retrier.h"
#include "measure/race.h"
#include "tune/subject.h"

namespace opgauge {

/// How to run one implementation with given parameters, on some cases.
struct KernelBench {
  Device& device;
  std::span<const Exam> exams;

  /// Each trial gets a copy.
  Retrier retrier;

  /// One for each exam.
  std::vector<RaceSettings> settings;

  /// Loads it, for any thread. With no parameters, it is the implementation's own default.
  std::function<Contender(const Settings&)> contender_for;

  /// Whether that compiles, and so is worth doing ahead and in parallel.
  bool compiles = false;

  /// Whether a first call may compile, so that a long one is no sign of a hang.
  bool may_start_slowly = false;

  /// If set: for each exam, what would really run with these parameters. None if they cannot.
  std::function<std::vector<Settings>(const Settings&)> plans_for;

  /// Told what the final race has to say, such as that the device was throttled.
  std::function<void(const std::string&)> on_warning = [](const std::string&) {};
};

/// Tunes what `compare` can race, with its checks and its timing.
std::unique_ptr<tune::LiveSubject> make_kernel_subject(KernelBench bench, const tune::Axes& axes);

}  // namespace opgauge
