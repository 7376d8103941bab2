#include "emulated_check.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <set>

#include "../expectations.h"
#include "base/error.h"
#include "emulator/emulator.h"
#include "emulator/fault.h"
#include "ops/operators.h"
#include "tensor/random_fill.h"

namespace opgauge::cuda {
namespace {

/// Zeros that take no memory until they are written.
class Mapping {
 public:
  explicit Mapping(int64_t bytes)
      : bytes_(bytes),
        start_(mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
    if (start_ == MAP_FAILED) throw_errno("mapping a tensor");
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(start_, bytes_); }

  std::byte* start() const { return static_cast<std::byte*>(start_); }

 private:
  int64_t bytes_;
  void* start_;
};

/// A problem's tensors, each with the alignment that was promised and no more.
struct Bench {
  std::unique_ptr<Problem> problem;
  Emulator emulator;
  int64_t blocks;
  std::deque<Mapping> mappings;
  GlobalMemory memory;
  std::vector<const void*> inputs;

  Bench(const Case& one, const Launch& launch)
      : problem(make_problem(find_operator(one.op), one.shape, one.request.dtype)),
        emulator(launch),
        blocks(int64_t{launch.grid[0]} * launch.grid[1]) {
    for (const TensorSpec& spec : problem->signature().inputs) {
      inputs.push_back(memory.inputs.emplace_back(allocate(spec.bytes(), launch.alignment)).data);
    }
    for (const TensorSpec& spec : problem->signature().outputs) {
      memory.outputs.push_back(
          allocate(spec.bytes(), std::max(launch.alignment, size_of(spec.dtype))));
    }
    memory.scratch = allocate(launch.scratch_bytes, kWidestAccess);
  }

  Region allocate(int64_t bytes, int64_t alignment) {
    return {mappings.emplace_back(bytes + alignment).start() + alignment, bytes};
  }

  void compare(size_t output, int64_t index, const Expected& expected) const {
    const TensorSpec& spec = problem->signature().outputs[output];
    const double value = load_element(spec.dtype, memory.outputs[output].data, index);
    if (agrees(value, expected)) return;
    throw Fault(fmt::format("{}[{}] is {}, not {}", spec.name, index, value, expected.value));
  }
};

/// So few values that windows have ties, several NaNs, or nothing finite.
void fill_with_ties(const TensorSpec& spec, void* data, Random& random) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double value = 0;
  for (int64_t i = 0; i < spec.elements(); ++i) {
    if (random.below(3) == 0) {
      value = one_of(random, {-kInfinity, -1.0, -1.0, 0.0, 1.0, 1.0, kInfinity, std::nan("")});
    }
    store_element(spec.dtype, data, i, value);
  }
}

void fill_inputs(Bench& bench, Random& random, bool specials) {
  for (size_t i = 0; i < bench.inputs.size(); ++i) {
    const TensorSpec& spec = bench.problem->signature().inputs[i];
    std::byte* data = bench.memory.inputs[i].data;
    fill_random(spec.dtype, random.next(), {0, spec.elements()}, data);
    if (!specials) continue;
    bench.problem->selects() ? fill_with_ties(spec, data, random)
                             : plant_specials(spec, data, random);
  }
}

/// Gives the outputs' bytes.
std::vector<std::byte> run_shuffled(Bench& bench, Random& random) {
  std::vector<int64_t> order(bench.blocks);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  int64_t unwritten = 0;
  for (Region& output : bench.memory.outputs) {
    std::memset(output.data, 0xff, output.bytes);
    unwritten += output.bytes;
    output.watch = [&](int64_t /*offset*/, int bytes) { unwritten -= bytes; };
  }
  bench.emulator.run(bench.memory, order);
  require(unwritten == 0, "the outputs are not written exactly once");
  std::vector<std::byte> all;
  for (const Region& output : bench.memory.outputs) {
    all.insert(all.end(), output.data, output.data + output.bytes);
  }
  return all;
}

void check_all(Bench& bench) {
  Random random(bench.blocks);
  for (const bool specials : {true, false}) {
    fill_inputs(bench, random, specials);
    const std::vector<std::byte> result = run_shuffled(bench, random);
    for (size_t output = 0; output < bench.memory.outputs.size(); ++output) {
      std::vector<Expected> reference(bench.problem->signature().outputs[output].elements());
      bench.problem->expect_all(bench.inputs, output, reference);
      for (int64_t i = 0; i < std::ssize(reference); ++i) bench.compare(output, i, reference[i]);
    }
    if (specials || bench.memory.scratch.bytes == 0) continue;
    require(run_shuffled(bench, random) == result, "the result depends on the order of the blocks");
  }
}

/// Inputs are made where the kernel reads them. If that is the wrong place, the reference finds
/// zeros in the right one.
void check_end(Bench& bench, int64_t count) {
  constexpr int64_t kPiece = 256;
  const Signature& signature = bench.problem->signature();
  for (size_t i = 0; i < signature.inputs.size(); ++i) {
    bench.memory.inputs[i].watch = [&, i, made = std::set<int64_t>()](int64_t offset, int) mutable {
      const TensorSpec& spec = signature.inputs[i];
      const int64_t first = offset / size_of(spec.dtype) / kPiece * kPiece;
      if (!made.insert(first).second) return;
      fill_random(spec.dtype, i, {first, std::min(first + kPiece, spec.elements())},
                  advanced(bench.memory.inputs[i].data, first, spec.dtype));
    };
  }
  std::vector<std::set<int64_t>> written(signature.outputs.size());
  for (size_t i = 0; i < written.size(); ++i) {
    bench.memory.outputs[i].watch = [&, i](int64_t offset, int bytes) {
      const int64_t size = size_of(signature.outputs[i].dtype);
      for (int64_t at = offset; at < offset + bytes; at += size) written[i].insert(at / size);
    };
  }
  std::vector<int64_t> blocks(count);
  std::iota(blocks.begin(), blocks.end(), bench.blocks - count);
  bench.emulator.run(bench.memory, blocks);
  for (size_t i = 0; i < written.size(); ++i) {
    require(written[i].contains(signature.outputs[i].elements() - 1), "the end is not written");
    for (const int64_t index : written[i]) {
      bench.compare(i, index, bench.problem->expect(bench.inputs, i, index));
    }
  }
}

std::string first_fault(const Case& one, const Launch& launch,
                        const std::function<void(Bench&)>& check) {
  try {
    Bench bench(one, launch);
    check(bench);
    return "";
  } catch (const Fault& fault) {
    return fmt::format("{}, in {} with {}", fault.what(), one.text(),
                       format_settings(launch.parameters));
  }
}

}  // namespace

std::string check_emulated(const Case& one) { return check_emulated(one, one.launch()); }

std::string check_emulated(const Case& one, const Launch& launch) {
  return first_fault(one, launch, check_all);
}

std::string check_last_blocks(const Case& one, int64_t blocks) {
  const Launch launch = one.launch();
  return first_fault(one, launch, [&](Bench& bench) {
    // The first of the blocks to spare, if there are any, must do nothing.
    bench.blocks =
        std::min<int64_t>(bench.blocks, std::stoll(launch.program.macros.at("BLOCKS")) + 1);
    check_end(bench, blocks);
  });
}

}  // namespace opgauge::cuda
