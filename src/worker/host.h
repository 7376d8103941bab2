#pragma once

#include <array>
#include <span>
#include <vector>

#include "device/device.h"
#include "worker/plugin.h"
#include "worker/protocol.h"

namespace opgauge {

/// Calls one plugin on one problem, and times it.
class Host {
 public:
  Host(Device& device, Plugin plugin, std::span<std::byte> memory, Prepare problem);
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;
  ~Host();

  Reply prepare();
  Reply run(const Batch& batch);

 private:
  DLTensor describe_tensor(TensorSlot& slot) const;
  void evict_tensors();
  Reply reply_for(int status, std::string_view function);

  Device& device_;
  Plugin plugin_;
  std::span<std::byte> memory_;
  Prepare problem_;
  std::vector<DLTensor> inputs_;
  std::vector<DLTensor> outputs_;
  std::vector<opgauge_setting> attributes_;
  std::vector<opgauge_setting> parameters_;
  std::array<char, OPGAUGE_TEXT_SIZE> message_{};
  std::array<char, OPGAUGE_TEXT_SIZE> memo_{};
  opgauge_call call_{};
  bool prepared_ = false;
};

/// The plugin's answer to opgauge_describe; empty if it has none.
Reply describe(const Plugin& plugin);

}  // namespace opgauge
