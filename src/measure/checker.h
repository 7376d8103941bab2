#pragma once

#include <set>

#include "measure/fault.h"
#include "measure/judge.h"
#include "measure/workspace.h"

namespace opgauge {

/// An output has wrong values, for whatever reason.
class WrongValues : public Fault {
 public:
  explicit WrongValues(const std::string& message) : Fault(Status::kWrong, message) {}
};

/// What the checker knows of one implementation.
struct Record {
  std::string_view skipped;    ///< An output to leave out, if any.
  std::set<uint64_t> glances;  ///< At its outputs so far.
};

/// Judges what the last batch left in the workspace, and names what is wrong with it. Each check
/// throws a Fault with status `wrong`.
class Checker {
 public:
  enum class Depth : uint8_t { kSample, kWhole };

  Checker(Judge& judge, Workspace& workspace) : judge_(judge), workspace_(workspace) {}

  /// `glance` is what the worker saw as the last call returned.
  void check(Depth depth, uint64_t glance, Record& record);

  /// Changed inputs and guard bytes alone.
  void check_stray_writes();

 private:
  std::string describe(const Discrepancy& found) const;

  Judge& judge_;
  Workspace& workspace_;
};

/// For an output that changed after its call had returned.
inline constexpr const char* kLeftToAThread =
    "its output was still being written after the call had returned: work is left to a thread";

}  // namespace opgauge
