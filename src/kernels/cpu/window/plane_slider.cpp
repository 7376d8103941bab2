#include <limits>

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/window/slider.h"

namespace opgauge::cpu {
namespace {

float identity_of(WindowOp op) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  if (op == WindowOp::kSum) return 0;
  return op == WindowOp::kMax ? -kInfinity : kInfinity;
}

bool halves(const WindowJob& job) {
  const int64_t rows = job.d.window * job.h.window;
  const auto is_unpadded = [](const WindowAxis& axis) {
    return axis.pad_left == 0 && axis.overhang() <= 0;
  };
  return job.w.window == 2 && job.w.stride == 2 && job.w.dilation == 1 &&
         (rows == 2 || rows == 4) &&
         std::ranges::all_of(std::array{job.d, job.h, job.w}, is_unpadded);
}

class PlaneSlider : public Slider {
 public:
  PlaneSlider(const KernelSet& kernels, const WindowJob& job, const WindowPlan& plan)
      : job_(job),
        kernel_(family_for(kernels, job).planes[plan.tile]),
        halves_(halves(job)),
        line_pitch_(round_up(
            job.w.pad_left + job.w.size + std::max<int64_t>(job.w.overhang(), 0) + job.w.stride,
            kMostLanes)),
        lines_(2 * line_pitch_) {
    std::fill_n(lines_.data<float>(), 2 * line_pitch_, identity_of(job.op));
    for (int64_t ow = 0; ow < job.w.out; ++ow) {
      column_scales_.push_back(1 / static_cast<float>(job.divisor(job.w, ow)));
    }
  }

  bool slide(const WindowBlock& block, const BlockViews& views, Pace pace) override {
    PlaneRows plane{.width = job_.w.size,
                    .out_width = job_.w.out,
                    .window = job_.w.window,
                    .stride = job_.w.stride,
                    .dilation = job_.w.dilation,
                    .pad_left = job_.w.pad_left,
                    .halves = halves_,
                    .lines = lines_.data<float>(),
                    .line_pitch = line_pitch_,
                    .column_scales = column_scales_.data(),
                    .pace = pace,
                    .bypass_cache = views.bypass_cache};
    // Only a copy of part of a volume lies in a way of its own. Otherwise one list serves all
    // blocks.
    const bool lies_as_usual = job_.d.size == 1 || views.in.d_pitch == job_.h.size * job_.w.size;
    list_block(lies_as_usual ? WindowBlock{.d = {0, job_.d.out}, .h = {0, job_.h.out}} : block,
               views.in);
    // Whole slices follow one another in the output, and so can be one run of rows.
    const int64_t slices = block.h.size() == job_.h.out ? block.d.size() : 1;
    bool saw_nan = false;
    for (int64_t c = 0; c < block.c.size(); ++c) {
      plane.in = static_cast<const float*>(views.in.data) + views.in.origin + c * views.in.c_pitch;
      for (int64_t d = 0; d < block.d.size(); d += slices) {
        plane.rows =
            std::span(out_rows_).subspan((block.d.begin + d - listed_.d.begin) * listed_.h.size() +
                                             block.h.begin - listed_.h.begin,
                                         slices * block.h.size());
        plane.out = static_cast<float*>(views.out.data) +
                    views.out.row(block.d.begin + d, block.h.begin) + c * views.out.c_pitch;
        saw_nan |= kernel_(plane);
      }
    }
    return saw_nan;
  }

 private:
  void list_block(const WindowBlock& block, View<const void> in) {
    if (block.d == listed_.d && block.h == listed_.h) return;
    listed_ = block;
    in.origin = 0;
    rows_.clear();
    out_rows_.clear();
    // Reserved, so that no span is left dangling.
    rows_.reserve(block.d.size() * block.h.size() * std::min(job_.d.window, job_.d.size) *
                  std::min(job_.h.window, job_.h.size));
    for (int64_t od = block.d.begin; od < block.d.end; ++od) {
      for (int64_t oh = block.h.begin; oh < block.h.end; ++oh) {
        const size_t first = rows_.size();
        list_rows(job_, in, od, oh, rows_);
        out_rows_.push_back(
            {std::span(rows_).subspan(first),
             1 / static_cast<float>(job_.divisor(job_.d, od) * job_.divisor(job_.h, oh))});
      }
    }
  }

  const WindowJob& job_;
  PlaneKernel kernel_;
  bool halves_;
  int64_t line_pitch_;
  Scratch lines_;
  std::vector<float> column_scales_;
  WindowBlock listed_{};
  std::vector<WindowRow> rows_;
  std::vector<PlaneRow> out_rows_;
};

class WholeSlider : public Slider {
 public:
  WholeSlider(const KernelSet& kernels, const WindowJob& job)
      : kernel_(family_for(kernels, job).whole_planes),
        size_(job.plane()),
        scale_(1 / static_cast<float>(job.divisor(job.d, 0) * job.divisor(job.h, 0) *
                                      job.divisor(job.w, 0))) {}

  bool slide(const WindowBlock& block, const BlockViews& views, Pace pace) override {
    return kernel_({static_cast<const float*>(views.in.data) + views.in.origin, size_,
                    block.c.size(), scale_, static_cast<float*>(views.out.data) + views.out.origin,
                    pace});
  }

 private:
  bool (*kernel_)(const WholePlanes&);
  int64_t size_;
  float scale_;
};

}  // namespace

std::unique_ptr<Slider> make_whole_slider(const KernelSet& kernels, const WindowJob& job,
                                          const WindowPlan& /*plan*/) {
  return std::make_unique<WholeSlider>(kernels, job);
}

std::unique_ptr<Slider> make_plane_slider(const KernelSet& kernels, const WindowJob& job,
                                          const WindowPlan& plan) {
  return std::make_unique<PlaneSlider>(kernels, job, plan);
}

}  // namespace opgauge::cpu
