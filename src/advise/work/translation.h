#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "advise/costs.h"
#include "model/compare_request.h"

// From one recorded call to a case that `compare` can run.

namespace opgauge {

struct RecordedCall {
  std::string_view name;
  std::string_view parent;  ///< The operator around it, if there is one.
  Operands operands;
};

struct Translation {
  std::string op;
  std::string shape;
  std::string dtype;
  Pass pass = Pass::kForward;
  std::string assumption;  ///< What the profile left open.
};

using MaybeTranslation = std::optional<Translation>;

/// Whether some call of that name has a built-in operator.
bool has_aten_builtin(std::string_view name);
MaybeTranslation aten_builtin(const RecordedCall& call);

/// A built-in operator, or an element-wise one of ATen's.
MaybeTranslation ascend_counterpart(const RecordedCall& call);

/// As python/opgauge/backends/replay.py reads it. A profile gives no type for a list of tensors, so
/// they take `usual_type`.
MaybeTranslation aten_replay(const RecordedCall& call, const std::string& usual_type);

// What the two vendors' translations share. Each gives nothing for a type that is not the built-in
// operators' own, or an empty tensor.

bool is_usual_float(const Operand& tensor);
MaybeTranslation as_matmul(const Cost& sizes, bool transposes_a, bool transposes_b, bool has_bias);
MaybeTranslation as_attention(const AttentionSizes& sizes, const Operand& query, Pass pass);
MaybeTranslation as_add(const Operand& a, const Operand& b);

/// An operator whose shape is that of a tensor, with its last `axes` taken as one, and then `keys`.
MaybeTranslation as_rows(std::string op, const Operand& tensor, size_t axes, Pass pass,
                         std::string_view keys = "");

}  // namespace opgauge
