#include "kernels/cpu/window/slider.h"

#include <cmath>

namespace opgauge::cpu {
namespace {

void propagate_in_pixel(const WindowJob& job, const BlockViews& views, int64_t channels,
                        std::span<const WindowRow> rows, std::array<int64_t, 3> pixel) {
  const int64_t ow = pixel[2];
  const auto offset_in = [&](const View<void>& view, int64_t c) {
    return view.row(pixel[0], pixel[1]) + pixel[2] * view.w_pitch + c * view.c_pitch;
  };
  const Range taps = job.w.taps(ow);
  for (const WindowRow& row : rows) {
    for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
      const int64_t column = job.w.start(ow) + tap * job.w.dilation;
      for (int64_t c = 0; c < channels; ++c) {
        const double value =
            load_element(job.sums(), views.in.data,
                         row.offset + column * views.in.w_pitch + c * views.in.c_pitch);
        if (!std::isnan(value)) continue;
        store_element(job.sums(), views.out.data, offset_in(views.out, c), value);
        if (!job.has_index()) continue;
        store_element(job.position_type(), views.positions.data, offset_in(views.positions, c),
                      static_cast<double>(row.tag + column));
      }
    }
  }
}

}  // namespace

void list_rows(const WindowJob& job, const View<const void>& in, int64_t od, int64_t oh,
               std::vector<WindowRow>& rows) {
  const Range deep = job.d.taps(od);
  const Range down = job.h.taps(oh);
  for (int64_t i = deep.begin; i < deep.end; ++i) {
    const int64_t d = job.d.start(od) + i * job.d.dilation;
    for (int64_t j = down.begin; j < down.end; ++j) {
      const int64_t h = job.h.start(oh) + j * job.h.dilation;
      rows.push_back({in.row(d, h), job.op == WindowOp::kWeightedSum
                                        ? j * job.w.window
                                        : (d * job.h.size + h) * job.w.size});
    }
  }
}

void propagate_nans(const WindowJob& job, const WindowBlock& block, const BlockViews& views) {
  std::vector<WindowRow> rows;
  for (int64_t od = block.d.begin; od < block.d.end; ++od) {
    for (int64_t oh = block.h.begin; oh < block.h.end; ++oh) {
      rows.clear();
      list_rows(job, views.in, od, oh, rows);
      for (int64_t ow = 0; ow < job.w.out; ++ow) {
        propagate_in_pixel(job, views, block.c.size(), rows, {od, oh, ow});
      }
    }
  }
}

}  // namespace opgauge::cpu
