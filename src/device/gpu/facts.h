#pragma once

#include <cstdint>
#include <string>

namespace opgauge::gpu {

class Driver;

/// What a driver tells of its GPU.
struct Facts {
  bool is_hip = false;
  int index = 0;
  std::string name;
  std::string uuid;         ///< As NVML spells it, without "GPU-".
  std::string pci_address;  ///< "0000:3b:00.0".

  // These are 0 for HIP, whose numbers for them change between releases.
  int cuda_version = 0;  ///< The newest that the driver takes: 12040 for 12.4.
  int capability = 0;    ///< 90 for 9.0.
  int multiprocessors = 0;
  int64_t shared_bytes = 0;  ///< The most that one block may opt in to.
  int64_t l2_bytes = 0;
};

/// Needs no context. Throws DeviceError.
Facts facts_of(const Driver& driver);

}  // namespace opgauge::gpu
