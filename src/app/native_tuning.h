#pragma once

#include <span>

#include "app/native_kernels.h"
#include "app/winners.h"
#include "measure/exam.h"
#include "model/tune_result.h"
#include "tune/space.h"

namespace opgauge {

/// What is special in tuning the native kernel, for some cases at once.
struct NativeTuning {
  std::span<const Exam> exams;
  NativeKernels kernels;
  Settings fixed;  ///< By the user.

  /// Its own, for the largest case. A fixed parameter has that one value. Throws InputError.
  tune::Space space() const;

  /// The names that a user's space may have.
  std::vector<std::string> parameter_names() const;

  /// For each case, every parameter as it would run with these. None if they cannot.
  std::vector<Settings> plans_for(Settings tuned) const;

  /// The point that runs as the untuned kernel does, if the space has one.
  std::optional<tune::Point> default_in(const tune::Space& space) const;

  /// Unless the untuned kernel, or the `earlier` winner, ran ahead of it.
  void store_winner(Winners& winners, const std::optional<Settings>& earlier, TuneRun& run) const;
};

}  // namespace opgauge
