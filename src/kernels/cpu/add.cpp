#include "kernels/cpu/add.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "base/text.h"
#include "kernels/add_axes.h"
#include "kernels/cpu/caches.h"
#include "kernels/cpu/thread_pool.h"

namespace opgauge::cpu {
namespace {

/// A call of the inner loop, with offsets in bytes in place of addresses.
struct Piece {
  int64_t a_offset;
  int64_t b_offset;
  int64_t c_offset;
  int64_t count;
  int64_t rows;
};

struct AddPlan {
  int threads;
  bool bypass_cache;
  size_t block;  ///< In kAddBlocks.

  Settings as_parameters() const {
    return {{"threads", std::to_string(threads)},
            {"stream", bypass_cache ? "1" : "0"},
            {"vectors", std::to_string(kAddBlocks[block])}};
  }
};

AddPlan plan_add(const KernelRequest& request, const AddShape& shape) {
  constexpr int64_t kElementsWorthAThread = 8192;
  constexpr int64_t kShortestStreamedRun = 256;
  const int64_t elements = element_count(broadcast_shapes(shape.a, shape.b));
  const int64_t bytes =
      (element_count(shape.a) + element_count(shape.b) + elements) * size_of(request.dtype);
  // An output that cannot stay in the cache need not be read into it first.
  const bool streams =
      bytes > caches().last && merged_axes(shape.a, shape.b)[0].size >= kShortestStreamedRun;
  SettingsReader given(request.parameters);
  const AddPlan plan{
      static_cast<int>(
          given.integer("threads", 1, request.threads)
              .value_or(std::clamp<int64_t>(elements / kElementsWorthAThread, 1, request.threads))),
      given.flag("stream").value_or(streams),
      given.choice("vectors", numerals_of(kAddBlocks)).value_or(1)};
  given.reject_unknown("parameter");
  return plan;
}

class Add : public Kernel {
 public:
  Add(const KernelRequest& request, const AddShape& shape)
      : plan_(plan_add(request, shape)),
        add_(request.kernels.of(request.dtype).add[plan_.block]),
        axes_(merged_axes(shape.a, shape.b)),
        element_size_(size_of(request.dtype)),
        swapped_(axes_[0].a_stride == 0),
        pool_(plan_.threads) {
    for (AddAxis& axis : axes_) {
      if (swapped_) std::swap(axis.a_stride, axis.b_stride);  // Only b may be a scalar in a run.
      total_ *= axis.size;
    }
  }

  void run(std::span<const void* const> inputs, std::span<void* const> outputs) override {
    const auto* a = static_cast<const std::byte*>(inputs[swapped_ ? 1 : 0]);
    const auto* b = static_cast<const std::byte*>(inputs[swapped_ ? 0 : 1]);
    auto* c = static_cast<std::byte*>(outputs[0]);
    pool_.run(pool_.size(), [this, a, b, c](int thread) {
      constexpr int64_t kStep = 64;  // Threads share no cache line.
      const Range own = share_of(total_, pool_.size(), thread, kStep);
      for (int64_t start = own.begin; start < own.end;) {
        const Piece piece = piece_at(start, own.end - start);
        add_({a + piece.a_offset, b + piece.b_offset, c + piece.c_offset, piece.count, piece.rows,
              axes_[1].a_stride, axes_[1].b_stride, axes_[0].b_stride == 0, plan_.bypass_cache});
        start += piece.count * piece.rows;
      }
    });
  }

  Settings parameters() const override { return plan_.as_parameters(); }

 private:
  /// As much as one call can do from `start`: whole runs along the second axis, or part of one.
  Piece piece_at(int64_t start, int64_t left) const {
    const int64_t run = axes_[0].size;
    if (run == total_) {
      const int64_t offset = start * element_size_;
      return {offset, offset * axes_[0].b_stride, offset, left, 1};
    }
    Piece piece{0, 0, start * element_size_, std::min(left, run - start % run), 1};
    if (piece.count == run)
      piece.rows = std::min(left / run, axes_[1].size - start / run % axes_[1].size);
    for (const AddAxis& axis : axes_) {
      piece.a_offset += start % axis.size * axis.a_stride * element_size_;
      piece.b_offset += start % axis.size * axis.b_stride * element_size_;
      start /= axis.size;
    }
    return piece;
  }

  AddPlan plan_;
  void (*add_)(const AddRuns&);
  std::vector<AddAxis> axes_;
  int64_t element_size_;
  int64_t total_ = 1;
  bool swapped_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_add(const KernelRequest& request, const AddShape& shape) {
  return std::make_unique<Add>(request, shape);
}

Family add_family(const KernelRequest& request, const AddShape& shape) {
  const int64_t per_vector =
      request.kernels.of(request.dtype).lanes * size_of(DType::kFloat32) / size_of(request.dtype);
  Family family{.chosen = plan_add(request, shape).as_parameters()};
  for (const bool stream : {false, true}) {
    for (const int vectors : kAddBlocks) {
      family.instances.push_back(
          {stream ? "streamed" : "cached",
           1,
           vectors * per_vector,
           {{"stream", stream ? "1" : "0"}, {"vectors", std::to_string(vectors)}}});
    }
  }
  return family;
}

}  // namespace opgauge::cpu
