#pragma once

#include <array>
#include <string_view>

#include "profile/profile.h"

namespace opgauge {

/// Where a part of a signature stands in msprof's tables and in its database.
struct SignatureColumn {
  std::string_view title;
  std::string_view in_database;
  TextId Signature::* member;
};

inline constexpr std::array kSignatureColumns{
    SignatureColumn{"OP State", "opState", &Signature::state},
    SignatureColumn{"HF32 Eligible", "hf32Eligible", &Signature::hf32},
    SignatureColumn{"Input Shapes", "inputShapes", &Signature::input_shapes},
    SignatureColumn{"Input Data Types", "inputDataTypes", &Signature::input_types},
    SignatureColumn{"Input Formats", "inputFormats", &Signature::input_formats},
    SignatureColumn{"Output Shapes", "outputShapes", &Signature::output_shapes},
    SignatureColumn{"Output Data Types", "outputDataTypes", &Signature::output_types},
    SignatureColumn{"Output Formats", "outputFormats", &Signature::output_formats},
};

}  // namespace opgauge
