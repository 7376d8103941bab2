#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace opgauge::ascend {

/// The ids' "none", which msprof's tables print in full.
inline constexpr uint32_t kNoId = UINT32_MAX;

/// Chip models, as `platform_version` numbers them.
class Chips {
 public:
  constexpr Chips(std::initializer_list<int> models) {
    for (const int model : models) bits_ |= 1U << model;
  }

  constexpr bool has(int64_t model) const {
    return model >= 0 && model < 32 && (bits_ >> model & 1) != 0;
  }

  /// "5, 15 and 16".
  std::string text() const;

 private:
  uint32_t bits_ = 0;
};

inline constexpr Chips kAllChips{0, 1, 2, 3, 4, 5, 7, 8, 11, 15, 16};
inline constexpr Chips kStarsChips{5, 7, 8, 11, 15, 16};
inline constexpr Chips kTwoSidedChips{5, 15, 16};  ///< Cube and vector cores are counted apart.
inline constexpr Chips kLongIdChips{15, 16};       ///< Task ids have 32 bits and span the streams.

/// "Ascend 910B", or "Ascend chip model 8" where msprof names no product.
std::string chip_name(int model);

enum class Numbering : uint8_t {
  kTaskType,
  kDataType,
  kFormat,
  kCommunicationType,
  kLink,
  kTransport,
  kApiFamily,
  kSubtaskType,
  kOldEntryType,
  kStarsEntryType,
  kLongIdEntryType,
};

/// Empty for a number that the table lacks.
std::string_view name_in(Numbering table, uint32_t number);

/// The same, with the number in digits for one that it lacks.
std::string name_or_number(Numbering table, uint32_t number);

Numbering entry_types_of(int model);

}  // namespace opgauge::ascend
