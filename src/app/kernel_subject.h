#pragma once

#include <memory>
#include <span>

#include "measure/race.h"
#include "tune/subject.h"

namespace opgauge {

/// How to run one implementation with given parameters, on some cases.
struct KernelBench {
  Device& device;
  std::span<const Exam> exams;

  /// One for each exam.
  std::vector<RaceSettings> settings;

  /// Loads it, for any thread. With no parameters, it is the implementation's own default.
  std::function<Contender(const Settings&)> contender_for;

  /// Whether that compiles, and so is worth doing ahead and in parallel.
  bool compiles = false;

  /// If set: the same text for parameters that run alike, and nothing for those that cannot run.
  std::function<std::optional<std::string>(const Settings&)> essence_of;
};

/// Tunes what `compare` can race, with its checks and its timing.
std::unique_ptr<tune::LiveSubject> make_kernel_subject(KernelBench bench, const tune::Axes& axes);

}  // namespace opgauge
