#include "advise/groups.h"

#include <unordered_map>

#include "base/text.h"

namespace opgauge {
namespace {

struct Key {
  TextId name;
  TextId type;
  uint32_t signature;
  Work work;

  bool operator==(const Key&) const = default;
};

struct KeyHash {
  size_t operator()(const Key& key) const {
    return (size_t{key.name} * 1'000'003 + key.type) * 998'244'353 + key.signature;
  }
};

class Kinds {
 public:
  explicit Kinds(const Profile& profile) : profile_(profile), known_(profile.texts.size()) {}

  Kind of(TextId name) {
    std::optional<Kind>& kind = known_[name];
    if (!kind) kind = kind_of(profile_.texts[name]);
    return *kind;
  }

  Kind of(const Key& key) {
    if (key.work == Work::kCommunication) return Kind::kCommunication;
    if (key.work == Work::kCopy) return Kind::kCopy;
    return of(key.name) != Kind::kOther ? of(key.name) : of(key.type);
  }

 private:
  const Profile& profile_;
  std::vector<std::optional<Kind>> known_;
};

/// Only a kernel's name shows that float32 ran on the matrix units.
bool runs_tf32(std::string_view kernel) {
  const std::string name = lowercase(short_name(kernel));
  return name.find("tf32") != std::string::npos || name.find("tensorop_s") != std::string::npos ||
         name.find("_mx_") != std::string::npos;
}

/// An operator that only dispatches to others has their shapes, but not their time.
bool does_the_work(const Profile& profile, const Task& task) {
  return task.device != kHostDevice || 2 * task.duration >= profile.operators[task.caller].duration;
}

void set_rates(Workload& workload) {
  if (workload.time <= 0 || workload.is_suspect) return;
  const double calls_per_ns =
      static_cast<double>(workload.calls) / static_cast<double>(workload.time);
  workload.tflops = workload.cost.flops * calls_per_ns / 1000;
  workload.bandwidth_gbs = workload.cost.bytes * calls_per_ns;
}

}  // namespace

Groups::Groups(const DevicePart& device, const std::vector<bool>& is_suspect) {
  const Profile& profile = *device.profile;
  Kinds kinds(profile);
  std::unordered_map<Key, uint32_t, KeyHash> group_ids;
  std::unordered_map<Key, size_t, KeyHash> workload_ids;
  const auto add_group = [&](const Key& key) {
    const bool is_own = key.type == 0 || key.work != Work::kCompute;
    const Key whole{is_own ? key.name : key.type, 0, key.signature, key.work};
    const auto [entry, is_new] = workload_ids.try_emplace(whole, workloads.size());
    if (is_new) {
      const bool has_cost = key.work == Work::kCompute && key.signature != 0;
      workloads.push_back({whole.name, key.signature, kinds.of(whole),
                           has_cost ? cost_of(profile.texts[whole.name],
                                              Operands(profile, profile.signatures[key.signature]))
                                    : Cost()});
    }
    Cost& cost = workloads[entry->second].cost;
    if (cost.type == "float32" && cost.flops > 0 && runs_tf32(profile.texts[key.name]))
      cost.type = "tf32";
    all.push_back({key.name, key.type, key.signature, kinds.of(key), entry->second});
  };

  std::vector<bool> is_counted(profile.operators.size());
  of_task.reserve(device.tasks.size());
  for (const Task& task : device.tasks) {
    const Key key{profile.operator_of(task), task.type, task.signature, task.work};
    const auto [entry, is_new] = group_ids.try_emplace(key, all.size());
    if (is_new) add_group(key);
    Group& group = all[entry->second];
    group.total.add(task);
    Workload& workload = workloads[group.workload];
    workload.time += task.duration;
    workload.is_suspect |= is_suspect[of_task.size()];
    const bool shares_call = task.caller != kNone && task.work == Work::kCompute;
    if (!shares_call || !is_counted[task.caller]) workload.calls += task.count;
    if (shares_call) is_counted[task.caller] = true;
    if (!does_the_work(profile, task)) workload.cost.flops = workload.cost.bytes = kUnknown;
    of_task.push_back(entry->second);
  }
  for (Workload& workload : workloads) set_rates(workload);
}

}  // namespace opgauge
