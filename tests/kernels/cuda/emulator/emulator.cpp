#include "emulator.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <bit>

#include "../results_cache.h"
#include "base/files.h"
#include "base/text.h"
#include "fault.h"

namespace opgauge::cuda {
namespace {

void* compiled(const Program& program) {
  const std::filesystem::path folder = OPGAUGE_EMULATOR_DIR;
  static const std::string surroundings = output_of({OPGAUGE_HOST_COMPILER, "--version"}) +
                                          read_file(folder / "machine.h").value_or("") +
                                          read_file(folder / "primitives.h").value_or("");
  std::vector<std::string> command{
      OPGAUGE_HOST_COMPILER,
      "-std=c++20",
      "-shared",
      "-fPIC",
      "-fno-rtti",
      "-nostdlib",
      "-pipe",
      "-fsanitize-undefined-trap-on-error",
      "-fsanitize=bounds,integer-divide-by-zero,shift,signed-integer-overflow"};
  const std::string text = program.text();
  const auto library = cached(surroundings + join(command, " ") + text, [&] {
    const TemporaryFile source(text);
    const TemporaryFile result("");
    command.insert(command.end(), {"-include", folder / "primitives.h", "-x", "c++", source.path(),
                                   "-o", result.path()});
    output_of(command);
    return read_file(result.path()).value_or("");
  });
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  return handle;
}

std::vector<uint64_t> addresses_of(const std::vector<Region>& regions) {
  std::vector<uint64_t> addresses;
  addresses.reserve(regions.size());
  for (const Region& region : regions) addresses.push_back(std::bit_cast<uint64_t>(region.data));
  return addresses;
}

}  // namespace

Emulator::Emulator(Launch launch)
    : launch_(std::move(launch)), library_(compiled(launch_.program)) {}

void Emulator::run(const GlobalMemory& memory, std::span<const int64_t> blocks) const {
  std::vector<uint64_t> words =
      launch_.arguments(addresses_of(memory.inputs), addresses_of(memory.outputs),
                        std::bit_cast<uint64_t>(memory.scratch.data));
  // Addresses go in registers, so a kernel that takes fewer does not notice the rest.
  words.resize(5);
  using Entry = void (*)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
  const auto entry = reinterpret_cast<Entry>(dlsym(library_, launch_.program.entry.c_str()));
  auto* current = static_cast<Machine**>(dlsym(library_, "machine"));
  require(entry != nullptr, "the program lacks its entry");
  for (const int64_t block : blocks) {
    try {
      run_block(launch_, block, memory, [&](Machine& machine) {
        *current = &machine;
        entry(words[0], words[1], words[2], words[3], words[4]);
      });
    } catch (const Fault& fault) {
      throw Fault(fmt::format("block {}, {}", block, fault.what()));
    }
  }
}

}  // namespace opgauge::cuda
