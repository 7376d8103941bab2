#pragma once

#include <filesystem>
#include <unordered_map>

#include "model/compare_result.h"
#include "tune/space.h"

namespace opgauge::tune {

/// Times that were measured before, for some or all of a space.
class Recording {
 public:
  struct Outcome {
    Status status = Status::kOk;
    bool failed_to_compile = false;
    double time_ms = 0;
  };

  /// Gathers rows in any order. Every method throws InputError.
  class Builder {
   public:
    explicit Builder(const std::vector<std::string>& names);

    /// A value for each name.
    void add(std::span<const std::string> values, Outcome outcome);

    /// A configuration that stands several times has the mean of its times.
    Recording finish() &&;

   private:
    std::vector<Parameter> parameters_;
    std::vector<std::unordered_map<std::string, char16_t>> positions_;  ///< By any spelling.
    std::vector<std::pair<Point, Outcome>> rows_;
  };

  const Axes& axes() const { return axes_; }
  const std::vector<Point>& points() const { return points_; }
  const std::vector<Outcome>& outcomes() const { return outcomes_; }
  const Outcome& outcome_of(const Point& point) const;

  /// Drops what the space does not hold. Throws InputError if that is everything.
  void restrict_to(const Space& space);

  std::string kernel;
  std::string size;
  std::vector<std::string> warnings;

 private:
  explicit Recording(Axes axes) : axes_(std::move(axes)) {}

  Axes axes_;
  std::vector<Point> points_;  ///< Sorted.
  std::vector<Outcome> outcomes_;
};

/// From CSV, T4, a Kernel Tuner cache or a report of `tune`, perhaps gzipped. Only the last can
/// hold several. Throws InputError, which names the file and the place.
std::vector<Recording> read_recordings(const std::filesystem::path& path);

// The readers of each kind of text.
Recording read_csv_recording(std::string_view text);
std::vector<Recording> read_json_recordings(const std::string& text);

/// Of a time in milliseconds, or of a word that stands in its place. Throws InputError.
Recording::Outcome outcome_from(double time_ms);
Recording::Outcome outcome_from(std::string_view word);

/// How many milliseconds "us", "seconds" and the like are.
std::optional<double> milliseconds_in(std::string_view unit);

}  // namespace opgauge::tune
