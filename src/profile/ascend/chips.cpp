#include "profile/ascend/chips.h"

#include <array>
#include <map>
#include <vector>

#include "base/text.h"

namespace opgauge::ascend {
namespace {

/// In the order of `Numbering`. Names count up from 0, or from a number that stands before them.
constexpr std::array<std::string_view, 11> kTables{
    "AI_CORE AI_CPU AI_VECTOR_CORE WRITE_BACK MIX_AIC MIX_AIV FFTS_PLUS DSA_SQE DVPP HCCL FUSION "
    "INVALID",

    "FLOAT FLOAT16 INT8 INT32 UINT8 6 INT16 UINT16 UINT32 INT64 UINT64 DOUBLE BOOL STRING "
    "DUAL_SUB_INT8 DUAL_SUB_UINT8 COMPLEX64 COMPLEX128 QINT8 QINT16 QINT32 QUINT8 QUINT16 RESOURCE "
    "STRING_REF DUAL DT_VARIANT DT_BF16 DT_UNDEFINED DT_INT4 DT_UINT1 DT_INT2 DT_UINT2 "
    "DT_COMPLEX32 DT_HIFLOAT8 DT_FLOAT8_E5M2 DT_FLOAT8_E4M3FN DT_FLOAT8_E8M0 DT_FLOAT6_E3M2 "
    "DT_FLOAT6_E2M3 DT_FLOAT4_E2M1 DT_FLOAT4_E1M2 DT_MAX 229 NUMBER_TYPE_BEGIN_ BOOL_ INT_ INT8_ "
    "INT16_ INT32_ INT64_ UINT_ UINT8_ UINT16_ UINT32_ UINT64_ FLOAT_ FLOAT16_ FLOAT32_ FLOAT64_ "
    "COMPLEX_ NUMBER_TYPE_END_",

    "NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1C0HWPAD NHWC1C0 FSR_NCHW FRACTAL_DECONV C1HWNC0 "
    "FRACTAL_DECONV_TRANSPOSE FRACTAL_DECONV_SP_STRIDE_TRANS NC1HWC0_C04 FRACTAL_Z_C04 CHWN "
    "FRACTAL_DECONV_SP_STRIDE8_TRANS HWCN NC1KHKWHWC0 BN_WEIGHT FILTER_HWCK "
    "HASHTABLE_LOOKUP_LOOKUPS HASHTABLE_LOOKUP_KEYS HASHTABLE_LOOKUP_VALUE HASHTABLE_LOOKUP_OUTPUT "
    "HASHTABLE_LOOKUP_HITS C1HWNCoC0 MD NDHWC FRACTAL_ZZ FRACTAL_NZ NCDHW DHWCN NDC1HWC0 "
    "FRACTAL_Z_3D CN NC DHWNC FRACTAL_Z_3D_TRANSPOSE FRACTAL_ZN_LSTM FRACTAL_Z_G RESERVED ALL NULL "
    "ND_RNN_BIAS FRACTAL_ZN_RNN NYUV NYUV_A NCL FRACTAL_Z_WINO C1HWC0 FRACTAL_NZ_C0_16 "
    "FRACTAL_NZ_C0_32 FRACTAL_NZ_C0_2 FRACTAL_NZ_C0_4 FRACTAL_NZ_C0_8 END 200 UNKNOWN_ DEFAULT_ "
    "NC1KHKWHWC0_ ND_ NCHW_ NHWC_ HWCN_ NC1HWC0_ FRAC_Z_ C1HWNCOC0_ FRAC_NZ_ NC1HWC0_C04_ "
    "FRACTAL_Z_C04_ NDHWC_ FRACTAL_ZN_LSTM_ FRACTAL_ZN_RNN_ ND_RNN_BIAS_ NDC1HWC0_ NCDHW_ "
    "FRACTAL_Z_3D_ DHWNC_ DHWCN_ 255 MAX",

    "INT8 INT16 INT32 FP16 FP32 INT64 UINT64 UINT8 UINT16 UINT32 FP64 BFP16 INT128 14 HIF8 FP8E4M3 "
    "FP8E5M2 FP8E8M0 255 RESERVED 4294967295 INVALID_TYPE",

    "ON_CHIP HCCS PCIE ROCE SIO HCCS_SW STANDARD_ROCE UB UBoE 255 RESERVED 4294967295 INVALID_TYPE",

    "SDMA RDMA LOCAL UB ROCE 255 RESERVED 4294967295 INVALID_TYPE",

    "1 ACL_OP ACL_MODEL ACL_RTS ACL_OTHERS ACL_NN ACL_ASCENDC HOST_HCCL 9 ACL_DVPP ACL_GRAPH "
    "ACL_ATB",

    "AIC AIV 3 Notify~Wait Notify~Record Write~Value MIX_AIC MIX_AIV SDMA Data~Context "
    "Invalidate~Data~Context Writeback~Data~Context AI_CPU Load~Context 15 DSA",

    "AI_CORE AI_CPU AIV_SQE PLACE_HOLDER_SQE EVENT_RECORD_SQE EVENT_WAIT_SQE NOTIFY_RECORD_SQE "
    "NOTIFY_WAIT_SQE WRITE_VALUE_SQE SDMA_SQE",

    "AI_CORE AI_CPU AIV_SQE PLACE_HOLDER_SQE EVENT_RECORD_SQE EVENT_WAIT_SQE NOTIFY_RECORD_SQE "
    "NOTIFY_WAIT_SQE WRITE_VALUE_SQE VQ6_SQE TOF_SQE SDMA_SQE VPC_SQE JPEGE_SQE JPEGD_SQE DSA_SQE "
    "ROCCE_SQE PCIE_DMA_SQE HOST_CPU_SQE CDQM_SQE C_CORE_SQE",

    "AI_CORE AIV_SQE FUSION PLACE_HOLDER_SQE AICPU_H AICPU_D NOTIFY_RECORD_SQE NOTIFY_WAIT_SQE "
    "WRITE_VALUE_SQE UBDMA ASYNCDMA SDMA_SQE VPC_SQE JPEGE_SQE JPEGD_SQE CMO_SQE CCU_SQE "
    "20 CONDITION_SQE END_SQE",
};

using Names = std::map<uint32_t, std::string>;

Names numbered(std::string_view table) {
  Names names;
  uint32_t number = 0;
  for (std::string& word : split(table, ' ')) {
    if (const auto given = parse_integer(word)) {
      number = *given;
      continue;
    }
    for (char& c : word) c = c == '~' ? ' ' : c;
    names[number++] = word;
  }
  return names;
}

}  // namespace

std::string Chips::text() const {
  std::vector<std::string> models;
  for (int model = 0; model < 32; ++model) {
    if (has(model)) models.push_back(std::to_string(model));
  }
  return join_with_and(models);
}

std::string chip_name(int model) {
  static const std::map<int, std::string> kProducts{{0, "310"},  {1, "910A"}, {4, "310P"},
                                                    {5, "910B"}, {7, "310B"}, {15, "950"}};
  const auto found = kProducts.find(model);
  return "Ascend " +
         (found != kProducts.end() ? found->second : "chip model " + std::to_string(model));
}

std::string_view name_in(Numbering table, uint32_t number) {
  static const auto kNames = [] {
    std::array<Names, kTables.size()> all;
    for (size_t i = 0; i < all.size(); ++i) all[i] = numbered(kTables[i]);
    return all;
  }();
  const Names& names = kNames[static_cast<size_t>(table)];
  const auto found = names.find(number);
  return found != names.end() ? std::string_view(found->second) : "";
}

std::string name_or_number(Numbering table, uint32_t number) {
  const std::string_view name = name_in(table, number);
  return name.empty() ? std::to_string(number) : std::string(name);
}

Numbering entry_types_of(int model) {
  return kLongIdChips.has(model)  ? Numbering::kLongIdEntryType
         : kStarsChips.has(model) ? Numbering::kStarsEntryType
                                  : Numbering::kOldEntryType;
}

}  // namespace opgauge::ascend
