#include "device/gpu/facts.h"

#include <array>

#include "device/gpu/driver.h"

namespace opgauge::gpu {
namespace {

std::string text_of(const Driver& driver, Function function) {
  std::array<char, 256> text{};
  driver.call(function, text.data(), static_cast<int>(text.size() - 1), driver.card());
  return text.data();
}

std::string uuid_of(const Driver& driver) {
  std::array<uint8_t, 16> bytes{};
  driver.call({"cuDeviceGetUuid_v2", "hipDeviceGetUuid"}, bytes.data(), driver.card());
  std::string uuid;
  for (size_t i = 0; i < bytes.size(); ++i) {
    uuid += fmt::format("{}{:02x}", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
  }
  return uuid;
}

enum class Attribute : uint8_t {
  kMultiprocessors = 16,
  kL2Bytes = 38,
  kMajor = 75,
  kMinor = 76,
  kSharedBytes = 97
};

}  // namespace

Facts facts_of(const Driver& driver) {
  Facts facts{.is_hip = driver.platform() == Platform::kHip, .index = driver.index()};
  facts.name = text_of(driver, {"cuDeviceGetName", "hipDeviceGetName"});
  facts.pci_address = text_of(driver, {"cuDeviceGetPCIBusId", "hipDeviceGetPCIBusId"});
  facts.uuid = uuid_of(driver);
  if (facts.is_hip) return facts;
  const auto read = [&](Attribute attribute) {
    int value = 0;
    driver.call({"cuDeviceGetAttribute"}, &value, static_cast<int>(attribute), driver.card());
    return value;
  };
  driver.call({"cuDriverGetVersion"}, &facts.cuda_version);
  facts.capability = 10 * read(Attribute::kMajor) + read(Attribute::kMinor);
  facts.multiprocessors = read(Attribute::kMultiprocessors);
  facts.shared_bytes = read(Attribute::kSharedBytes);
  facts.l2_bytes = read(Attribute::kL2Bytes);
  return facts;
}

}  // namespace opgauge::gpu
