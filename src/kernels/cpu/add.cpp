#include "kernels/cpu/add.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "kernels/cpu/caches.h"
#include "kernels/cpu/thread_pool.h"

namespace opgauge::cpu {
namespace {

struct Axis {
  int64_t size;
  int64_t a_stride;
  int64_t b_stride;
};

/// Innermost first and at least two, with neighbours merged wherever both inputs run on through.
std::vector<Axis> merged_axes(const Shape& a, const Shape& b) {
  const Shape sum = broadcast_shapes(a, b);
  const Shape a_strides = broadcast_strides(a, sum.size());
  const Shape b_strides = broadcast_strides(b, sum.size());
  std::vector<Axis> axes;
  for (size_t i = sum.size(); i-- > 0;) {
    if (sum[i] == 1) continue;
    if (!axes.empty() && a_strides[i] == axes.back().a_stride * axes.back().size &&
        b_strides[i] == axes.back().b_stride * axes.back().size) {
      axes.back().size *= sum[i];
    } else {
      axes.push_back({sum[i], a_strides[i], b_strides[i]});
    }
  }
  axes.resize(std::max<size_t>(axes.size(), 2), {1, 1, 1});
  return axes;
}

/// A call of the inner loop, with offsets in bytes in place of addresses.
struct Piece {
  int64_t a_offset;
  int64_t b_offset;
  int64_t c_offset;
  int64_t count;
  int64_t rows;
};

class Add : public Kernel {
 public:
  Add(const KernelSet& kernels, std::vector<Axis> axes, DType dtype, int threads, bool bypass_cache)
      : add_(kernels.of(dtype).add),
        axes_(std::move(axes)),
        element_size_(size_of(dtype)),
        swapped_(axes_[0].a_stride == 0),
        bypass_cache_(bypass_cache),
        pool_(threads) {
    for (Axis& axis : axes_) {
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
              axes_[1].a_stride, axes_[1].b_stride, axes_[0].b_stride == 0, bypass_cache_});
        start += piece.count * piece.rows;
      }
    });
  }

  Settings parameters() const override {
    return {{"threads", std::to_string(pool_.size())}, {"stream", bypass_cache_ ? "1" : "0"}};
  }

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
    for (const Axis& axis : axes_) {
      piece.a_offset += start % axis.size * axis.a_stride * element_size_;
      piece.b_offset += start % axis.size * axis.b_stride * element_size_;
      start /= axis.size;
    }
    return piece;
  }

  void (*add_)(const AddRuns&);
  std::vector<Axis> axes_;
  int64_t element_size_;
  int64_t total_ = 1;
  bool swapped_;
  bool bypass_cache_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_add(const KernelSet& kernels, const Shape& a, const Shape& b,
                                 DType dtype, int threads, const Settings& parameters) {
  constexpr int64_t kElementsWorthAThread = 8192;
  constexpr int64_t kShortestStreamedRun = 256;
  const int64_t elements = element_count(broadcast_shapes(a, b));
  const int64_t bytes = (element_count(a) + element_count(b) + elements) * size_of(dtype);
  std::vector<Axis> axes = merged_axes(a, b);

  SettingsReader reader(parameters);
  const int64_t used =
      reader.integer("threads", 1, threads)
          .value_or(std::clamp<int64_t>(elements / kElementsWorthAThread, 1, threads));
  // An output that cannot stay in the cache need not be read into it first.
  const bool bypass =
      reader.flag("stream").value_or(bytes > caches().last && axes[0].size >= kShortestStreamedRun);
  reader.reject_unknown("parameter");
  return std::make_unique<Add>(kernels, std::move(axes), dtype, static_cast<int>(used), bypass);
}

}  // namespace opgauge::cpu
