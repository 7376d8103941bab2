#include "kernels/cpu/window/upcoming.h"

namespace opgauge::cpu {

int64_t Upcoming::start(const WindowBlock& present, const WindowBlock& next, const void* x,
                        std::span<void* const> outputs, bool writes_past_cache) {
  WindowBlock input = input_of(job_, next);
  if (next.image == present.image && next.c == present.c && next.d == present.d) {
    input.h.begin = std::clamp(reach(job_.h, present.h).end, input.h.begin, input.h.end);
  }
  regions_.clear();
  add(x, job_.in_type, &WindowAxis::size, input);
  if (!writes_past_cache) add(outputs[0], job_.out_type, &WindowAxis::out, next);
  if (job_.has_index()) add(outputs[1], job_.index_type, &WindowAxis::out, next);
  reader_.start(regions_);
  int64_t bytes = 0;
  for (const ReadAhead::Region& region : regions_) bytes += std::ssize(region);
  return bytes;
}

void Upcoming::add(const void* tensor, DType dtype, int64_t WindowAxis::* extent,
                   const WindowBlock& region) {
  const int64_t width = job_.w.*extent;
  const int64_t height = job_.h.*extent;
  const int64_t plane = job_.d.*extent * height * width;
  const auto add_run = [&](int64_t channel, int64_t pixel, int64_t elements) {
    const auto* start = static_cast<const std::byte*>(
        advanced(tensor, job_.offset(region.image, channel, pixel, job_.c, plane), dtype));
    regions_.emplace_back(start, elements * size_of(dtype));
  };
  const int64_t slices = region.h.size() == height ? region.d.size() : 1;
  const int64_t pixels = slices * region.h.size() * width;
  // Some of each pixel's channels are too many pieces to be worth asking for.
  if (pixels == 0 || (job_.channels_last && region.c.size() < job_.c)) return;
  const int64_t channels = job_.channels_last || pixels == plane ? region.c.size() : 1;
  for (int64_t c = region.c.begin; c < region.c.end; c += channels) {
    for (int64_t d = region.d.begin; d < region.d.end; d += slices) {
      add_run(c, (d * height + region.h.begin) * width, channels * pixels);
    }
  }
}

}  // namespace opgauge::cpu
