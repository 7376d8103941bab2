#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "advise/operands.h"
#include "base/expression.h"

namespace opgauge {

/// The least that one call must do, from its shapes. What they do not show is unknown.
struct Cost {
  double flops = kUnknown;
  double bytes = kUnknown;
  std::string type;  ///< Of its arithmetic.
  double m = kUnknown;
  double n = kUnknown;
  double k = kUnknown;
  double batch = kUnknown;
  double row_bytes = kUnknown;  ///< The largest power of two that divides a matmul's rows.
};

struct AttentionSizes {
  double batch = 0;
  double heads = 0;
  double seq = 0;
  double dim = 0;
  double kv_heads = 0;
  double kv_seq = 0;
  bool is_causal = false;
};

/// For an operator's `plain_name`.
std::optional<AttentionSizes> ascend_attention_sizes(std::string_view plain,
                                                     const Operands& operands);

/// For an Ascend operator type or an ATen operator.
Cost cost_of(std::string_view name, const Operands& operands);

}  // namespace opgauge
