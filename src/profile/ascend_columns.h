#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace opgauge {

/// Where a part of a signature stands in msprof's tables and in its database.
struct SignatureColumn {
  std::string_view title;
  std::string_view in_database;
  TextId CallSignature::* member;
};

inline constexpr std::array kSignatureColumns{
    SignatureColumn{"OP State", "opState", &CallSignature::state},
    SignatureColumn{"HF32 Eligible", "hf32Eligible", &CallSignature::hf32},
    SignatureColumn{"Input Shapes", "inputShapes", &CallSignature::input_shapes},
    SignatureColumn{"Input Data Types", "inputDataTypes", &CallSignature::input_types},
    SignatureColumn{"Input Formats", "inputFormats", &CallSignature::input_formats},
    SignatureColumn{"Output Shapes", "outputShapes", &CallSignature::output_shapes},
    SignatureColumn{"Output Data Types", "outputDataTypes", &CallSignature::output_types},
    SignatureColumn{"Output Formats", "outputFormats", &CallSignature::output_formats},
};

/// The titles that every op_summary of ours starts with.
inline std::vector<std::string> op_summary_titles() {
  std::vector<std::string> titles{"Device_id",
                                  "Model ID",
                                  "Task ID",
                                  "Stream ID",
                                  "Op Name",
                                  "OP Type",
                                  "OP State",
                                  "Task Type",
                                  "Task Start Time(us)",
                                  "Task Duration(us)",
                                  "Task Wait Time(us)",
                                  "Block Num",
                                  "Mix Block Num"};
  for (const SignatureColumn& column : std::span(kSignatureColumns).subspan(1))
    titles.emplace_back(column.title);
  return titles;
}

}  // namespace opgauge
