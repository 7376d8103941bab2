#pragma once

#include "tensile/logic_file.h"
#include "tensile/prior.h"

namespace opgauge::tensile {

/// Notes where each winner's tile stands among the candidates that the settings give for its size.
/// The file decides the GPU, the types and Stream-K.
void rank_winners(Logic& logic, Settings settings, const Prior& prior);

TuningResults::Comparison compare_winners(const TuningResults::Library& before,
                                          const TuningResults::Library& after);

}  // namespace opgauge::tensile
