#include "kernels/cpu/window/windows.h"

#include <atomic>
#include <utility>
#include <vector>

#include "kernels/cpu/thread_pool.h"
#include "kernels/cpu/window/slider.h"
#include "kernels/cpu/window/staging.h"
#include "kernels/cpu/window/upcoming.h"

namespace opgauge::cpu {
namespace {

/// With channels last, pooling a whole image is reducing the rows of one plane whose columns are
/// the channels. Read that way, a tensor too large for the cache streams in order.
WindowJob streamlined(const KernelRequest& request, const WindowJob& job) {
  const bool is_global =
      std::ranges::all_of(std::array{job.d, job.h, job.w}, [](const WindowAxis& axis) {
        return axis.window == axis.size && axis.dilation == 1 &&
               axis.pad_left + axis.pad_right == 0;
      });
  if (!is_global || !job.channels_last || job.n < request.threads || !outgrows_cache(job) ||
      family_for(request.kernels, job).planes[0] == nullptr || job.c < kMostLanes) {
    return job;
  }
  WindowJob plane = job;
  static_cast<Windows&>(plane) = {
      .n = job.n, .h = {job.plane(), job.plane()}, .w = {.size = job.c, .out = job.c}};
  return plane;
}

/// Cuts the output into blocks, and gives each thread a run of them.
class WindowKernel : public Kernel {
 public:
  WindowKernel(const KernelRequest& request, const WindowJob& job)
      : job_(job),
        plan_(plan_windows(request, job)),
        lanes_(request.kernels.of(job.sums()).lanes),
        pool_(plan_.threads) {
    // By WindowPlan::Path.
    constexpr std::array kSliders{make_pixel_slider, make_plane_slider, make_pixel_slider,
                                  make_whole_slider};
    for (int thread = 0; thread < pool_.size(); ++thread) {
      hands_.push_back({Staging(request.kernels, job_, plan_), Upcoming(job_),
                        kSliders[static_cast<size_t>(plan_.path)](request.kernels, job_, plan_)});
    }
  }

  void run(std::span<const void* const> inputs, std::span<void* const> outputs) override {
    pool_.run(pool_.size(), [this, inputs, outputs](int thread) {
      run_blocks(hands_[thread], share_of(plan_.blocks_of(job_), pool_.size(), thread), inputs,
                 outputs);
    });
  }

  Settings parameters() const override { return plan_.as_parameters(); }

 private:
  /// What one thread works with, on cache lines of its own.
  struct alignas(128) Hand {
    Staging staging;
    Upcoming upcoming;
    std::unique_ptr<Slider> slider;
  };

  void run_blocks(Hand& hand, Range blocks, std::span<const void* const> inputs,
                  std::span<void* const> outputs) const {
    const bool streams = hand.staging.streams_to(outputs[0]);
    hand.slider->begin(inputs);
    WindowBlock next = block_at(blocks.begin);
    for (int64_t index = blocks.begin + 1; index <= blocks.end; ++index) {
      const WindowBlock block = std::exchange(next, block_at(index));
      Pace pace{hand.upcoming.reader(), 0};
      if (plan_.reads_ahead && index < blocks.end) {
        pace.bytes = ceil_div(hand.upcoming.start(block, next, inputs[0], outputs, streams),
                              loads_for(block));
      }
      const BlockViews views = hand.staging.open(block, inputs[0], outputs);
      if (hand.slider->slide(block, views, pace)) propagate_nans(job_, block, views);
      hand.staging.close(block, outputs);
    }
    if (streams)
      std::atomic_thread_fence(std::memory_order_seq_cst);  // Such stores are not ordered.
  }

  /// Roughly how many vectors the loops load for a block.
  int64_t loads_for(const WindowBlock& block) const {
    const auto taps_of = [](const WindowAxis& axis) { return std::min(axis.window, axis.size); };
    const int64_t rows = block.d.size() * block.h.size() * taps_of(job_.d) * taps_of(job_.h);
    if (plan_.path == WindowPlan::Path::kWhole)
      return block.c.size() * ceil_div(job_.plane(), lanes_);
    if (plan_.path == WindowPlan::Path::kPlanes)
      return rows * block.c.size() * ceil_div(job_.w.size, lanes_);
    return rows * job_.w.out * taps_of(job_.w) * ceil_div(block.c.size(), lanes_);
  }

  WindowBlock block_at(int64_t index) const {
    const auto next = [&](int64_t total, int64_t size) {
      const int64_t count = ceil_div(total, size);
      const int64_t begin = index % count * size;
      index /= count;
      return Range{begin, std::min(total, begin + size)};
    };
    const Range h = next(job_.h.out, plan_.block_h);
    const Range d = next(job_.d.out, plan_.block_d);
    const Range c = next(job_.c, plan_.block_c);
    return {index, c, d, h};
  }

  WindowJob job_;
  WindowPlan plan_;
  int64_t lanes_;
  std::vector<Hand> hands_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_windows(const KernelRequest& request, const WindowJob& job) {
  return std::make_unique<WindowKernel>(request, streamlined(request, job));
}

Family window_family(const KernelRequest& request, const WindowJob& job) {
  const WindowJob run = streamlined(request, job);
  return {window_instances(request, run),
          plan_windows(request, run).as_parameters(),
          {{"block_c", run.c}, {"block_d", run.d.out}, {"block_h", run.h.out}}};
}

}  // namespace opgauge::cpu
