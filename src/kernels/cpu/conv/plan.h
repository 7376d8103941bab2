#pragma once

#include "kernels/cpu/matmul/plan.h"
#include "ops/conv_shape.h"

namespace opgauge::cpu {

/// A convolution as a batch of matrix products. docs/kernels.md describes each choice.
struct ConvPlan {
  enum class Path : uint8_t {
    kPatches,    ///< One operand is gathered from the input.
    kMerged,     ///< The same with channels first, and the pixels of all images side by side.
    kPointwise,  ///< A 1 × 1 window with channels first: the input is that operand as it lies.
  };

  Path path = Path::kPatches;
  MatmulShape product;
  MatmulPlan tiles;

  Settings as_parameters() const;
};

/// Whether each output pixel comes from the input pixel in its place alone.
bool is_pointwise(const ConvShape& shape);

ConvPlan plan_conv(const KernelRequest& request, const ConvShape& shape);
std::vector<Instance> conv_instances(const KernelRequest& request, const ConvShape& shape);

}  // namespace opgauge::cpu
