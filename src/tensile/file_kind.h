#pragma once

#include <cstdint>
#include <string_view>

namespace opgauge::tensile {

/// The files of a tuning run, which all end in .yaml and are easily confused.
enum class FileKind : uint8_t { kUnknown, kSettings, kTuning, kLogic, kLog };

/// Throws InputError, saying what to do with the file, if its text is of another known kind.
void require_kind(FileKind wanted, std::string_view text);

}  // namespace opgauge::tensile
