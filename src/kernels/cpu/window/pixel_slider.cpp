#include "kernels/cpu/scratch.h"
#include "kernels/cpu/window/slider.h"

namespace opgauge::cpu {
namespace {

class PixelSlider : public Slider {
 public:
  PixelSlider(const KernelSet& kernels, const WindowJob& job, const WindowPlan& plan)
      : kernels_(kernels),
        job_(job),
        weights_pitch_(round_up(plan.block_c, kMostLanes)),
        weights_(job.op == WindowOp::kWeightedSum ? (job.taps() + 1) * weights_pitch_ : 0) {
    const WindowFamily& family = family_for(kernels, job);
    if (plan.path == WindowPlan::Path::kRows) {
      stretches_.push_back({{0, job.w.out}, {0, job.w.window}, 1, family.rows[plan.tile]});
      return;
    }
    for (int64_t ow = 0; ow < job.w.out; ++ow) {
      const Range taps = job.w.taps(ow);
      const double scale = 1 / static_cast<double>(job.divisor(job.w, ow));
      if (stretches_.empty() || stretches_.back().taps != taps ||
          stretches_.back().scale != scale) {
        stretches_.push_back({{ow, ow}, taps, scale});
      }
      ++stretches_.back().pixels.end;
    }
    for (Stretch& stretch : stretches_) {
      const bool fills_a_tile = stretch.pixels.size() >= kPixelTiles[plan.tile].pixels;
      stretch.kernel = family.pixels[fills_a_tile ? plan.tile : 0];
    }
  }

  void begin(std::span<const void* const> inputs) override {
    inputs_ = inputs;
    weighted_channels_ = {};
  }

  bool slide(const WindowBlock& block, const BlockViews& views, Pace pace) override {
    PixelRun run{.in = views.in.data,
                 .pitch = views.in.w_pitch,
                 .width = job_.w.size,
                 .stride = job_.w.stride,
                 .dilation = job_.w.dilation,
                 .channels = block.c.size(),
                 .out_pitch = views.out.w_pitch,
                 .positions_pitch = views.positions.w_pitch,
                 .weights = job_.op == WindowOp::kWeightedSum ? weights_for(block.c) : nullptr,
                 .weights_pitch = weights_pitch_,
                 .pace = pace,
                 .bypass_cache = views.bypass_cache};
    bool saw_nan = false;
    for (int64_t od = block.d.begin; od < block.d.end; ++od) {
      for (int64_t oh = block.h.begin; oh < block.h.end; ++oh) {
        saw_nan |= slide_row(run, views, od, oh);
      }
    }
    return saw_nan;
  }

 private:
  /// Output pixels along a row whose windows meet the input's edges alike.
  struct Stretch {
    Range pixels;
    Range taps;
    double scale;
    PixelKernel kernel = nullptr;
  };

  bool slide_row(PixelRun& run, const BlockViews& views, int64_t od, int64_t oh) {
    rows_.clear();
    list_rows(job_, views.in, od, oh, rows_);
    run.rows = rows_;
    const double scale =
        1 / static_cast<double>(job_.divisor(job_.d, od) * job_.divisor(job_.h, oh));
    bool saw_nan = false;
    for (const Stretch& stretch : stretches_) {
      const auto place_in = [&](const View<void>& view) {
        return advanced(view.data, view.row(od, oh) + stretch.pixels.begin * view.w_pitch,
                        job_.sums());
      };
      run.column = job_.w.start(stretch.pixels.begin) + stretch.taps.begin * job_.w.dilation;
      run.first_tap = stretch.taps.begin;
      run.taps = stretch.taps.size();
      run.pixels = stretch.pixels.size();
      run.out = place_in(views.out);
      run.positions = place_in(views.positions);
      run.scale = scale * stretch.scale;
      saw_nan |= stretch.kernel(run);
    }
    return saw_nan;
  }

  /// Each filter lies in one piece, and the loops want each tap to.
  const float* weights_for(Range channels) {
    float* taps = weights_.data<float>() + weights_pitch_;
    if (channels == weighted_channels_) return taps;
    weighted_channels_ = channels;
    const DType dtype = job_.in_type;
    kernels_.of(dtype).transpose({advanced(inputs_[1], channels.begin * job_.taps(), dtype),
                                  job_.taps(), channels.size(), job_.taps()},
                                 taps, weights_pitch_);
    if (job_.has_bias) {
      kernels_.convert(dtype, advanced(inputs_[2], channels.begin, dtype), DType::kFloat32,
                       weights_.data(), channels.size());
    }
    return taps;
  }

  const KernelSet& kernels_;
  const WindowJob& job_;
  int64_t weights_pitch_;
  Scratch weights_;
  Range weighted_channels_;
  std::span<const void* const> inputs_;
  std::vector<Stretch> stretches_;
  std::vector<WindowRow> rows_;
};

}  // namespace

std::unique_ptr<Slider> make_pixel_slider(const KernelSet& kernels, const WindowJob& job,
                                          const WindowPlan& plan) {
  return std::make_unique<PixelSlider>(kernels, job, plan);
}

}  // namespace opgauge::cpu
