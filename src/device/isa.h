#pragma once

#include <cstdint>
#include <string_view>

namespace opgauge {

/// The instruction sets that the native kernels are built for.
enum class Isa : uint8_t { kPortable, kNeon, kAvx2, kAvx512 };

std::string_view name_of(Isa isa);
bool cpu_supports(Isa isa);
Isa best_isa();

/// The one that OPGAUGE_ISA names, else this CPU's best. Throws InputError if the variable names
/// one that is unknown or that this CPU lacks.
Isa selected_isa();

}  // namespace opgauge
