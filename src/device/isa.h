#pragma once

#include <cstdint>
#include <string_view>

namespace opgauge {

/// The instruction sets that the native kernels are built for.
enum class Isa : uint8_t { kPortable, kNeon, kAvx2, kAvx512, kAvx512Bf16, kAmx };

std::string_view name_of(Isa isa);
bool cpu_supports(Isa isa);
bool cpu_is_amd();

/// Where the CPU has AMX, this also asks Linux for the right to use it.
Isa best_isa();

/// The one that OPGAUGE_ISA names, else this CPU's best. Throws InputError if the variable names
/// one that is unknown or that this CPU lacks.
Isa selected_isa();

}  // namespace opgauge
