#include "block.h"

#include <bit>
#include <cstring>
#include <utility>

#include "fault.h"
#include "tensor/half.h"
#include "warp.h"

namespace opgauge::cuda {
namespace {

bool is_in(std::span<const Region> regions, const void* address, int bytes) {
  require(std::bit_cast<uintptr_t>(address) % bytes == 0, "misaligned in global memory");
  // NOLINTNEXTLINE(readability-use-anyofallof): it also tells the region.
  for (const Region& region : regions) {
    const auto offset = std::bit_cast<intptr_t>(address) - std::bit_cast<intptr_t>(region.data);
    if (offset < 0 || offset + bytes > region.bytes) continue;
    if (region.watch) region.watch(offset, bytes);
    return true;
  }
  return false;
}

class Block : public Machine {
 public:
  Block(const Launch& launch, int64_t index, const GlobalMemory& memory)
      : place_{index % launch.grid[0], index / launch.grid[0]},
        memory_(memory),
        shared_(launch.shared_bytes),
        warps_(launch.threads / kWarpSize),
        threads_(launch.threads) {}

  int thread() override { return this_fibre(); }
  int block(int axis) override { return static_cast<int>(place_.at(axis)); }

  bool barrier(bool vote) override {
    any_vote_ = any_vote_ || vote;
    barrier_.attend(static_cast<int>(threads_.size()), [&] {
      shared_.pass_barrier();
      outcome_ = std::exchange(any_vote_, false);
    });
    return outcome_;
  }

  unsigned shuffle_xor(unsigned word, int lanes) override {
    return warp().shuffle_xor(word, lanes);
  }

  bool arrive(unsigned* counter, unsigned last) override {
    require(is_scratch(counter, sizeof(unsigned)), "counts outside the scratch memory");
    require(scratch_written_ < shared_.epoch(), "signals before a barrier has ordered its stores");
    const bool wraps = *counter >= last;
    *counter = wraps ? 0 : *counter + 1;
    acquired_ = wraps ? shared_.epoch() : kNever;
    return wraps;
  }

  void load_input(void* to, const void* from, int bytes) override {
    require(is_in(memory_.inputs, from, bytes), "reads outside the inputs");
    std::memcpy(to, from, bytes);
  }

  void load_coherent(void* to, const void* from, int bytes) override {
    require(is_scratch(from, bytes), "reads outside the scratch memory");
    require(acquired_ < shared_.epoch(), "reads other blocks' stores that nothing has ordered");
    std::memcpy(to, from, bytes);
  }

  void store_global(void* to, const void* from, int bytes) override {
    if (is_scratch(to, bytes)) {
      scratch_written_ = shared_.epoch();
    } else {
      require(is_in(memory_.outputs, to, bytes), "writes outside the outputs");
    }
    std::memcpy(to, from, bytes);
  }

  void load_shared(void* to, int offset, int bytes) override {
    shared_.read(thread(), offset, bytes, to);
  }
  void store_shared(int offset, const void* from, int bytes) override {
    shared_.write(thread(), offset, bytes, from);
  }

  void copy_async(int offset, const void* from, int bytes, bool wanted) override {
    require(std::bit_cast<uintptr_t>(from) % bytes == 0, "misaligned in global memory");
    std::array<std::byte, kWidestAccess> content{};
    if (wanted) load_input(content.data(), from, bytes);
    shared_.start_copy(thread(), offset, bytes, content.data());
    Thread& own = threads_[thread()];
    own.copies.push_back({offset, bytes, own.groups});
  }

  void commit_copies() override { ++threads_[thread()].groups; }

  void wait_for_copies(int pending) override {
    Thread& own = threads_[thread()];
    std::erase_if(own.copies, [&](const Copy& copy) {
      const bool lands = copy.group < own.groups - pending;
      if (lands) shared_.finish_copy(copy.offset, copy.bytes);
      return lands;
    });
  }

  void load_matrices(unsigned* to, int offset, bool transposed) override {
    warp().load_matrices(shared_, to, offset, transposed);
  }
  void multiply_matrices(float* sums, const unsigned* a, const unsigned* b,
                         bool is_bfloat16) override {
    warp().multiply_matrices(sums, a, b, is_bfloat16);
  }

  float widen(unsigned short bits, bool is_bfloat16) override { return widened(bits, is_bfloat16); }
  unsigned narrow(float value, bool is_bfloat16) override {
    return is_bfloat16 ? BFloat16(value).bits : Float16(value).bits;
  }

  void exit() { require(threads_[thread()].copies.empty(), "ends with copies on their way"); }

 private:
  static constexpr int kNever = 1 << 30;

  struct Copy {
    int offset;
    int bytes;
    int group;
  };
  struct Thread {
    std::vector<Copy> copies;  ///< That have not landed.
    int groups = 0;            ///< That are committed.
  };

  Warp& warp() { return warps_[thread() / kWarpSize]; }
  bool is_scratch(const void* address, int bytes) const {
    return is_in({&memory_.scratch, 1}, address, bytes);
  }

  std::array<int64_t, 2> place_;
  const GlobalMemory& memory_;
  SharedMemory shared_;
  std::vector<Warp> warps_;
  std::vector<Thread> threads_;
  Meeting barrier_;
  bool any_vote_ = false;
  bool outcome_ = false;
  int scratch_written_ = -1;  ///< Epochs.
  int acquired_ = kNever;
};

}  // namespace

void run_block(const Launch& launch, int64_t index, const GlobalMemory& memory,
               const std::function<void(Machine&)>& thread) {
  Block block(launch, index, memory);
  run_fibres(static_cast<int>(launch.threads), [&] {
    thread(block);
    block.exit();
  });
}

}  // namespace opgauge::cuda
