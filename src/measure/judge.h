#pragma once

#include <optional>
#include <string_view>

#include "ops/problem.h"

namespace opgauge {

/// What the outputs in the workspace were computed from.
struct Evidence {
  InputData inputs;
  uint64_t stamp = 0;  ///< The same for the same values.
  bool is_trial = false;
  std::string_view skipped;  ///< An output to leave out, if any.
};

struct Discrepancy {
  enum class Kind : uint8_t {
    kElements,  ///< Some are outside the tolerance.
    kAverage,   ///< None is, but together they err too much.
    kFlat,      ///< Within a tolerance so loose that a constant would be too.
  };

  Kind kind = Kind::kElements;
  size_t output = 0;
  int64_t index = 0;  ///< Of the worst element, in memory.
  Expected expected;
  int64_t count = 0;          ///< Of wrong elements; 0 if only a sample was looked at.
  double relative_error = 0;  ///< The mean error over the mean size; 0 if unknown.
  double allowed_error = 0;   ///< For kAverage, in the same measure.
};

/// Knows the right outputs.
class Judge {
 public:
  virtual ~Judge() = default;

  /// Looks at every element.
  virtual std::optional<Discrepancy> examine(const Evidence& evidence) = 0;

  /// Looks for poison, and at a few elements if it can tell their values alone.
  virtual std::optional<Discrepancy> sample(const Evidence& evidence) = 0;

  /// Frees what it kept from `examine`.
  virtual void forget() {}
};

}  // namespace opgauge
