#pragma once

#include <opgauge/plugin.h>

#include <array>
#include <string>
#include <vector>

#include "worker/guest.h"

namespace opgauge {

/// A plugin's entry points. All but `run` may be null.
struct Plugin {
  decltype(&opgauge_run) run = nullptr;
  decltype(&opgauge_prepare) prepare = nullptr;
  decltype(&opgauge_release) release = nullptr;
  decltype(&opgauge_describe) describe = nullptr;
  bool is_for_gpu = false;
};

/// An implementation behind <opgauge/plugin.h>.
class PluginGuest : public Guest {
 public:
  explicit PluginGuest(std::string library) : library_(std::move(library)) {}
  explicit PluginGuest(Plugin plugin) : plugin_(plugin) {}

  void load() override;
  Reply describe() override;
  std::unique_ptr<Device> make_device(const Prepare& problem) override;
  Reply prepare(const Prepare& problem, std::span<std::byte> memory, Device& device) override;
  void release() override;
  void begin_batch(const Batch& batch, std::span<const int64_t> offsets) override;
  void call(int64_t first, int64_t count) override;

 private:
  using Text = std::array<char, OPGAUGE_TEXT_SIZE>;

  [[noreturn]] void refuse(int status, std::string_view function) const;

  std::string library_;
  Plugin plugin_;
  std::byte* memory_ = nullptr;
  std::span<const int64_t> offsets_;
  std::vector<DLTensor> inputs_;
  std::vector<DLTensor> outputs_;
  std::vector<opgauge_setting> attributes_;
  std::vector<opgauge_setting> parameters_;
  Text message_{};
  Text memo_{};
  opgauge_call call_{};
  bool prepared_ = false;
};

}  // namespace opgauge
