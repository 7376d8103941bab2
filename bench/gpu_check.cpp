// gpu-check PLUGIN [OP...]: runs every instance of the native CUDA kernels once, and compares its
// whole output with the reference. Each tensor is an allocation of its own, of exactly its size, so
// that compute-sanitizer sees any access outside it.

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <set>

#include "../tests/kernels/expectations.h"
#include "base/error.h"
#include "base/parallel.h"
#include "device/cpu_device.h"
#include "device/gpu/driver.h"
#include "device/gpu/facts.h"
#include "kernels/cuda/native.h"
#include "ops/operators.h"
#include "tensor/random_fill.h"
#include "worker/plugin.h"

namespace opgauge {
namespace {

struct Sizes {
  const char* op;
  const char* shape;
  DType dtype;
};

/// Aligned and odd sizes take different loads.
constexpr std::array<Sizes, 15> kProblems{{
    {"add", "3x5000", DType::kFloat32},
    {"add", "7x33x9+33x1", DType::kFloat16},
    {"add", "40x264+264", DType::kBFloat16},
    {"matmul", "264x136x200,bias=1", DType::kFloat32},
    {"matmul", "129x67x45,trans=TT,batch=2", DType::kFloat32},
    {"matmul", "264x264x328", DType::kBFloat16},
    {"matmul", "129x67x45,trans=TN,bias=1", DType::kBFloat16},
    {"matmul", "264x136x200,trans=NT,batch=2", DType::kFloat16},
    {"pool2d", "n=2,c=16,h=13,w=11,window=3,stride=2,pad=1,layout=nhwc,index=1", DType::kFloat16},
    {"pool2d", "n=2,c=3,h=9,w=32,window=2", DType::kFloat32},
    {"pool2d", "n=2,c=32,h=24,w=24,window=24,reduce=avg,layout=nhwc", DType::kBFloat16},
    {"pool2d", "n=1,c=5,h=37,w=35,window=33,stride=2,index=1", DType::kFloat32},
    {"pool3d", "n=1,c=3,d=5,h=7,w=9,window=3,stride=2,pad=1,reduce=avg", DType::kFloat64},
    {"pool3d", "n=2,c=6,d=5,h=7,w=9,window=3,layout=ndhwc", DType::kFloat64},
    {"pool2d", "n=2,c=32,h=9,w=7,window=3,stride=2,pad=1,layout=nhwc", DType::kFloat8E4M3},
}};

struct Check {
  Sizes sizes;
  Settings parameters;

  std::string title() const {
    return fmt::format("{} {} {} {}", sizes.op, sizes.shape, info(sizes.dtype).name,
                       format_settings(parameters));
  }
};

/// Tensors lie at their own addresses, on the default stream.
class BareGpu : public CpuDevice {
 public:
  explicit BareGpu(const gpu::Driver& driver) : place_(driver.place()) {}
  DLDevice place() const override { return place_; }

 private:
  DLDevice place_;
};

/// One kernel, ready to be called.
class Trial {
 public:
  Trial(const gpu::Driver& driver, const std::string& plugin, const Check& check)
      : driver_(driver),
        device_(driver),
        guest_(plugin),
        problem_(
            make_problem(find_operator(check.sizes.op), check.sizes.shape, check.sizes.dtype)) {
    driver.activate();
    const Signature& signature = problem_->signature();
    order_ = {.op = signature.op, .parameters = check.parameters};
    order_.attributes = signature.attributes_with_shape();
    for (const TensorSpec& spec : signature.inputs) order_.inputs.push_back(allocate(spec));
    for (const TensorSpec& spec : signature.outputs) order_.outputs.push_back(allocate(spec));
    guest_.load();
    guest_.prepare(order_, {base(), 0}, device_);
  }
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  ~Trial() { guest_.release(); }

  /// Gives the number of wrong elements.
  int64_t run(uint64_t seed) {
    std::vector<std::vector<std::byte>> values;
    std::vector<const void*> inputs;
    std::vector<int64_t> offsets;
    for (const TensorSlot& slot : order_.inputs) {
      std::vector<std::byte>& own = values.emplace_back(slot.spec.bytes());
      fill_random(slot.spec.dtype, seed++, {0, slot.spec.elements()}, own.data());
      driver_.upload(base() + slot.offset, own);
      inputs.push_back(own.data());
      offsets.push_back(slot.offset);
    }
    for (const TensorSlot& slot : order_.outputs) {
      driver_.fill(base() + slot.offset, 0xff, slot.spec.bytes(), nullptr);
    }
    guest_.begin_batch({}, offsets);
    guest_.call(0, 1);
    driver_.synchronize();
    std::atomic<int64_t> wrong = 0;
    for (size_t output = 0; output < order_.outputs.size(); ++output) {
      const TensorSlot& slot = order_.outputs[output];
      std::vector<std::byte> result(slot.spec.bytes());
      driver_.download(result, base() + slot.offset);
      problem_->expect_each(inputs, output, [&](int64_t index, const Expected& expected) {
        if (!agrees(load_element(slot.spec.dtype, result.data(), index), expected)) ++wrong;
      });
    }
    return wrong;
  }

 private:
  std::byte* base() const { return gpu::address_of(memory_.front()); }

  TensorSlot allocate(const TensorSpec& spec) {
    const std::byte* start = gpu::address_of(memory_.emplace_back(driver_.allocate(spec.bytes())));
    return {spec, std::bit_cast<int64_t>(start) - std::bit_cast<int64_t>(base())};
  }

  const gpu::Driver& driver_;
  BareGpu device_;
  PluginGuest guest_;
  std::unique_ptr<Problem> problem_;
  std::vector<gpu::Handle> memory_;
  Prepare order_;
};

/// Each instance that applies, and for a product each way to share its depth among blocks.
void add_checks(const Sizes& sizes, const cuda::Card& card, std::vector<Check>& checks) {
  std::vector<Settings> ways(1);
  if (std::string_view(sizes.op) == "matmul") {
    ways = {{{"split_k", "1"}}, {{"split_k", "3"}}, {{"stream_k", "1"}}};
  }
  for (const cuda::Instance& instance : cuda::all_instances(sizes.op, sizes.dtype)) {
    for (Settings parameters : ways) {
      parameters["instance"] = instance.name();
      try {
        cuda::plan_launch(sizes.op, sizes.shape, {card, sizes.dtype, parameters});
        checks.push_back({sizes, parameters});
      } catch (const InputError&) {
        continue;  // Not for this shape or this card.
      }
    }
  }
}

/// So that the report cannot claim more than was run. Gives their number.
size_t name_the_unchecked(const std::vector<Check>& checks) {
  std::set<std::string> unchecked;
  for (const Check& check : checks) {
    for (const cuda::Instance& one : cuda::all_instances(check.sizes.op, check.sizes.dtype)) {
      unchecked.insert(one.name());
    }
  }
  for (const Check& check : checks) unchecked.erase(check.parameters.at("instance"));
  for (const std::string& name : unchecked) fmt::print("not checked: {}\n", name);
  return unchecked.size();
}

int check_all(const std::string& plugin, const std::set<std::string>& operators) {
  const gpu::Driver driver("cuda");
  const gpu::Facts gpu = gpu::facts_of(driver);
  std::vector<Check> checks;
  for (const Sizes& sizes : kProblems) {
    if (!operators.empty() && !operators.contains(sizes.op)) continue;
    add_checks(sizes, {gpu.capability, gpu.multiprocessors, gpu.shared_bytes}, checks);
  }
  if (checks.empty()) throw std::runtime_error(fmt::format("no such kernel runs on {}", gpu.name));
  const size_t unchecked = name_the_unchecked(checks);
  // This fills the cache of compiled kernels. They run in turn, so that a fault names its kernel.
  parallel_for(std::ssize(checks),
               [&](int64_t i) { const Trial trial(driver, plugin, checks[i]); });
  int failures = 0;
  for (const Check& check : checks) {
    try {
      Trial trial(driver, plugin, check);
      // The second call finds the scratch memory as the first left it.
      const int64_t wrong = trial.run(1) + trial.run(11);
      if (wrong == 0) continue;
      fmt::print("wrong: {}: {} elements\n", check.title(), wrong);
      ++failures;
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("{}: {}", check.title(), error.what()));
    }
  }
  fmt::print("{} kernels on {}, {} wrong\n", checks.size(), gpu.name, failures);
  return failures == 0 && unchecked == 0 ? 0 : 1;
}

}  // namespace
}  // namespace opgauge

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: gpu-check PLUGIN [OP...]");
  return opgauge::check_all(argv[1], {argv + 2, argv + argc});
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  std::fputc('\n', stderr);
  return 2;
}
