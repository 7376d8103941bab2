#include "module.h"

#include <elf.h>
#include <nvrtc.h>

#include <cstring>
#include <numeric>
#include <vector>

#include "../../kernels/cuda/emulator/emulator.h"
#include "machine.h"

namespace stand_in {
namespace {

namespace cuda = opgauge::cuda;

bool is_cubin(const void* image) { return std::memcmp(image, ELFMAG, SELFMAG) == 0; }

cuda::Region region_at(const void* argument) {
  const std::span<std::byte> memory = behind(*static_cast<void* const*>(argument));
  return {memory.data(), std::ssize(memory)};
}

}  // namespace

std::string describe_image(const void* image) {
  if (!is_cubin(image)) return "source";
  // The byte of the flags that holds the architecture moved with version 8 of the format.
  const auto* header = static_cast<const Elf64_Ehdr*>(image);
  const unsigned shift = header->e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  return "sm_" + std::to_string((header->e_flags >> shift) & 0xff);
}

Module::Module(const void* image)
    : source_(is_cubin(image) ? "" : static_cast<const char*>(image)) {}

void Module::launch(std::array<uint32_t, 3> grid, uint32_t threads, uint32_t shared_bytes,
                    void** arguments, void* stream) {
  if (source_.empty()) return;
  const cuda::Launch launch{{source_, {}, entry}, grid, threads, shared_bytes};
  if (!emulator_) emulator_ = std::make_shared<cuda::Emulator>(launch);
  const auto is_on = [&](const std::string& macro) {
    return source_.find("#define " + macro + " 0\n") == std::string::npos;
  };
  const bool is_pooling = entry == "opgauge_pool";
  cuda::GlobalMemory memory;
  memory.inputs.resize(is_pooling ? 1 : entry == "opgauge_matmul" && is_on("HAS_BIAS") ? 3 : 2);
  memory.outputs.resize(is_pooling && is_on("INDEX_BASE") ? 2 : 1);
  for (cuda::Region& input : memory.inputs) input = region_at(*arguments++);
  for (cuda::Region& output : memory.outputs) output = region_at(*arguments++);
  memory.scratch = region_at(*arguments);
  std::vector<int64_t> blocks(size_t{grid[0]} * grid[1]);
  std::iota(blocks.begin(), blocks.end(), 0);
  // Fewer threads to a block are faster here, so that tuning has something to find.
  enqueue(stream, Seconds(300e-6 + 1e-6 * threads),
          [emulator = emulator_, memory, blocks] { emulator->run(memory, blocks); });
}

}  // namespace stand_in

// libnvrtc.so, whose "cubin" is the source itself.
// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

nvrtcResult nvrtcVersion(int* major, int* minor) { return *major = 13, *minor = 99, NVRTC_SUCCESS; }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/,
                               int /*count*/, const char* const* /*headers*/,
                               const char* const* /*names*/) {
  *program = reinterpret_cast<nvrtcProgram>(strdup(source));
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram /*program*/, int /*count*/,
                                const char* const* /*options*/) {
  return static_cast<nvrtcResult>(stand_in::enter(__func__));
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* size) {
  *size = std::strlen(reinterpret_cast<char*>(program)) + 1;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* cubin) {
  const char* source = reinterpret_cast<char*>(program);
  std::memcpy(cubin, source, std::strlen(source) + 1);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  std::free(*program);
  return NVRTC_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
