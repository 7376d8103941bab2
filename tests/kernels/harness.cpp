#include "harness.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "base/random.h"
#include "expectations.h"
#include "kernels/cpu/native.h"
#include "ops/operators.h"
#include "tensor/random_fill.h"

namespace opgauge::cpu {

extern const KernelSet kEmulatedAvx512;
extern const PairKernels kEmulatedAvx512Pairs;
extern const PairKernels kEmulatedAmxPairs;

namespace {

class FencedBuffer {
 public:
  explicit FencedBuffer(int64_t bytes)
      : page_(sysconf(_SC_PAGESIZE)),
        size_(round_up(bytes, page_) + 2 * page_),
        start_(static_cast<std::byte*>(
            mmap(nullptr, size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        data_(start_ + size_ - page_ - bytes) {
    mprotect(start_ + page_, size_ - 2 * page_, PROT_READ | PROT_WRITE);
    std::memset(start_ + page_, 0xff, size_ - 2 * page_);
  }
  FencedBuffer(const FencedBuffer&) = delete;
  FencedBuffer& operator=(const FencedBuffer&) = delete;
  ~FencedBuffer() { munmap(start_, size_); }

  std::byte* data() const { return data_; }
  bool is_untouched_before() const {
    return std::all_of(start_ + page_, data_,
                       [](std::byte byte) { return byte == std::byte{0xff}; });
  }

 private:
  int64_t page_;
  int64_t size_;
  std::byte* start_;
  std::byte* data_;
};

/// Whether padding times an infinite weight gives NaN differs among libraries, and among our paths.
bool takes_specials(const TensorSpec& spec) {
  return !is_integer(spec.dtype) && spec.name != "weight";
}

testing::AssertionResult check_once(Kernel& kernel, const Problem& problem, Random& random,
                                    bool specials) {
  const Signature& signature = problem.signature();
  std::deque<FencedBuffer> buffers;
  std::vector<const void*> inputs;
  for (const TensorSpec& spec : signature.inputs) {
    std::byte* data = buffers.emplace_back(spec.bytes()).data();
    fill_random(spec.dtype, random.next(), {0, spec.elements()}, data);
    if (specials && takes_specials(spec)) plant_specials(spec, data, random);
    inputs.push_back(data);
  }
  std::vector<void*> outputs;
  outputs.reserve(signature.outputs.size());
  for (const TensorSpec& spec : signature.outputs)
    outputs.push_back(buffers.emplace_back(spec.bytes()).data());

  kernel.run(inputs, outputs);

  for (size_t output = 0; output < outputs.size(); ++output) {
    std::vector<Expected> reference(signature.outputs[output].elements());
    problem.expect_all(inputs, output, reference);
    for (int64_t i = 0; i < std::ssize(reference); ++i) {
      const double value = load_element(signature.outputs[output].dtype, outputs[output], i);
      if (agrees(value, reference[i])) continue;
      return testing::AssertionFailure()
             << "element " << i << " is " << value << ", not " << reference[i].value;
    }
  }
  if (std::ranges::all_of(buffers, &FencedBuffer::is_untouched_before))
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "wrote before a tensor";
}

testing::AssertionResult matches_reference(Kernel& kernel, const Problem& problem, uint64_t seed,
                                           bool specials) {
  Random random(seed);
  // The first run leaves its values, NaNs too, in the kernel's working memory.
  testing::AssertionResult result = check_once(kernel, problem, random, specials);
  if (result) result = check_once(kernel, problem, random, false);
  if (result) return result;
  result << " in " << problem.signature().shape << " " << info(problem.signature().dtype).name;
  for (const auto& [name, value] : kernel.parameters()) result << " " << name << "=" << value;
  return result;
}

}  // namespace

std::vector<Target> all_targets(bool with_pairs) {
  std::vector<Target> targets;
  for (const Isa isa :
       {Isa::kPortable, Isa::kNeon, Isa::kAvx2, Isa::kAvx512, Isa::kAvx512Bf16, Isa::kAmx}) {
    if (!with_pairs && isa > Isa::kAvx512) break;
    if (cpu_supports(isa)) targets.push_back({std::string(name_of(isa)), kernels_for(isa)});
  }
#if defined(OPGAUGE_EMULATED_ISA)
  targets.push_back({"emulated_avx512", kEmulatedAvx512});
  if (!with_pairs) return targets;
  for (const auto& [isa, pairs] :
       {std::pair{Isa::kAvx512Bf16, &kEmulatedAvx512Pairs}, {Isa::kAmx, &kEmulatedAmxPairs}}) {
    targets.push_back({"emulated_" + std::string(name_of(isa)), kEmulatedAvx512});
    targets.back().kernels.isa = isa;
    targets.back().kernels.bfloat16_pairs = pairs;
  }
#endif
  return targets;
}

testing::AssertionResult KernelTest::is_right(std::string_view op, const std::string& shape,
                                              DType dtype, int threads, const Settings& parameters,
                                              bool specials) {
  const auto problem = make_problem(find_operator(op), shape, dtype);
  return matches_reference(
      *make_kernel(op, problem->signature().shape, {kernels(), dtype, threads, parameters}),
      *problem, random_.next(), specials);
}

testing::AssertionResult KernelTest::every_instance_is_right(std::string_view op,
                                                             const std::string& shape,
                                                             DType dtype) {
  const int threads = static_cast<int>(random_.between(1, 3));
  const KernelRequest request{kernels(), dtype, threads};
  const std::vector<Instance> instances = instances_of(op, shape, request);
  if (instances.size() < 2) return testing::AssertionFailure() << "no family for " << shape;
  const Settings chosen = make_kernel(op, shape, request)->parameters();
  if (make_kernel(op, shape, {kernels(), dtype, threads, {{"instance", instances[0].name()}}})
              ->parameters() != chosen ||
      make_kernel(op, shape, {kernels(), dtype, threads, chosen})->parameters() != chosen) {
    return testing::AssertionFailure()
           << "neither its first instance nor its parameters may change " << shape;
  }
  for (const Instance& instance : instances) {
    auto result = is_right(op, shape, dtype, threads, {{"instance", instance.name()}}, true);
    if (!result) return result;
  }
  return testing::AssertionSuccess();
}

}  // namespace opgauge::cpu
