#include "kernels/cpu/window/staging.h"

namespace opgauge::cpu {
namespace {

int64_t most_input_pixels(const WindowJob& job, const WindowPlan& plan) {
  return most_reach(job.d, plan.block_d) * most_reach(job.h, plan.block_h) * job.w.size;
}

int64_t most_output_pixels(const WindowJob& job, const WindowPlan& plan) {
  return plan.block_d * plan.block_h * job.w.out;
}

/// index[i] = first + i * step + positions[i] * scale.
template <typename Position, typename Index>
void number(const Position* positions, int64_t count, int64_t first, int64_t step, int64_t scale,
            Index* index) {
  for (int64_t i = 0; i < count; ++i) {
    index[i] = static_cast<Index>(first + i * step) +
               static_cast<Index>(positions[i]) * static_cast<Index>(scale);
  }
}

}  // namespace

Staging::Staging(const KernelSet& kernels, const WindowJob& job, const WindowPlan& plan)
    : kernels_(kernels),
      job_(job),
      sums_(job.sums()),
      by_planes_(plan.takes_planes()),
      pitch_(plan.block_c) {
  // The loops run over the end of a pixel with fewer channels than a vector.
  const int64_t lanes = kernels.of(sums_).lanes;
  const int64_t last_channels = (job.c - 1) % plan.block_c + 1;
  const bool overruns = !by_planes_ && last_channels < lanes;
  const int64_t in_pixels = most_input_pixels(job, plan);
  const int64_t out_pixels = most_output_pixels(job, plan);
  in_ = make_side(&WindowAxis::size, overruns || job.in_type != sums_, in_pixels);
  out_ = make_side(&WindowAxis::out, overruns || job.out_type != sums_, out_pixels);
  const int64_t row = plan.path == WindowPlan::Path::kPlanes ? job.w.out : job.c;
  const bool can_stream =
      plan.path == WindowPlan::Path::kPlanes || plan.path == WindowPlan::Path::kChannels;
  if (plan.bypass_cache && can_stream && !out_.is_copied && row % lanes == 0) {
    streamed_bytes_ = lanes * size_of(sums_);
  }
  if (job.has_index()) {
    positions_ = make_side(&WindowAxis::out, overruns || !job.index_is_position(), out_pixels);
  }
  if (!by_planes_ && !job.channels_last) {
    planes_ = Scratch(pitch_ * std::max(job.in_type != sums_ ? in_pixels : 0, out_pixels), sums_);
  }
}

Staging::Side Staging::make_side(int64_t WindowAxis::* extent, bool needs_copy,
                                 int64_t most_pixels) const {
  Side side{extent, job_.d.*extent * job_.h.*extent * job_.w.*extent};
  // A single pixel lies the same in both layouts.
  side.channels_last = job_.channels_last || (!by_planes_ && side.plane == 1);
  side.is_copied = needs_copy || side.channels_last == by_planes_;
  if (side.is_copied) side.copy = Scratch(most_pixels * pitch_ + kMostLanes, sums_);
  return side;
}

int64_t Staging::offset_of(const Side& side, const WindowBlock& region, int64_t channel,
                           int64_t pixel) const {
  return job_.offset(region.image, region.c.begin + channel, pixel, job_.c, side.plane);
}

template <typename Data>
View<Data> Staging::view_of(const Side& side, Data* tensor, const WindowBlock& region) const {
  const int64_t width = job_.w.*side.extent;
  const int64_t height = side.is_copied ? region.h.size() : job_.h.*side.extent;
  const int64_t pixel = by_planes_ ? 1 : side.is_copied ? pitch_ : job_.c;
  const int64_t plane = side.is_copied ? region.d.size() * height * width : side.plane;
  View<Data> view{tensor, offset_of(side, region, 0, 0), height * width * pixel, width * pixel,
                  pixel,  by_planes_ ? plane : 1};
  if (side.is_copied) {
    view.data = side.copy.data();
    view.origin = -region.d.begin * view.d_pitch - region.h.begin * view.h_pitch;
  }
  return view;
}

template <typename Visit>
void Staging::for_each_run(const Side& side, const WindowBlock& region, const Visit& visit) const {
  const int64_t width = job_.w.*side.extent;
  const int64_t height = job_.h.*side.extent;
  const int64_t slices = region.h.size() == height ? region.d.size() : 1;
  const int64_t count = slices * region.h.size() * width;
  for (int64_t d = region.d.begin, done = 0; d < region.d.end; d += slices, done += count) {
    visit(Run{(d * height + region.h.begin) * width, count, done});
  }
}

void Staging::copy_in(const WindowBlock& region, const void* x) {
  const int64_t channels = region.c.size();
  const int64_t copy_plane = region.d.size() * region.h.size() * job_.w.size;
  const auto convert = [&](int64_t channel, int64_t pixel, void* to, int64_t count) {
    kernels_.convert(job_.in_type,
                     advanced(x, offset_of(in_, region, channel, pixel), job_.in_type), sums_, to,
                     count);
  };
  for_each_run(in_, region, [&](Run run) {
    if (by_planes_) {
      for (int64_t c = 0; c < channels; ++c) {
        convert(c, run.pixel, in_.copy.at(c * copy_plane + run.in_copy), run.count);
      }
    } else if (in_.channels_last) {
      const int64_t joined = channels == job_.c ? run.count : 1;
      for (int64_t i = 0; i < run.count; i += joined) {
        convert(0, run.pixel + i, in_.copy.at((run.in_copy + i) * pitch_), joined * channels);
      }
    } else if (sum_type_of(job_.in_type) == sums_) {
      kernels_.of(job_.in_type)
          .transpose({advanced(x, offset_of(in_, region, 0, run.pixel), job_.in_type), in_.plane,
                      channels, run.count},
                     in_.copy.at(run.in_copy * pitch_), pitch_);
    } else {
      for (int64_t c = 0; c < channels; ++c)
        convert(c, run.pixel, planes_.at(c * run.count), run.count);
      kernels_.of(sums_).transpose({planes_.data(), run.count, channels, run.count},
                                   in_.copy.at(run.in_copy * pitch_), pitch_);
    }
  });
}

/// `write(from, offset, count)` takes values that follow one another in the tensor. `as_is` is the
/// tensor if they need no conversion, and else null.
template <typename Write>
void Staging::copy_out(const Side& side, const WindowBlock& block, void* as_is,
                       const Write& write) {
  const int64_t channels = block.c.size();
  const int64_t copy_plane = block.d.size() * block.h.size() * job_.w.out;
  const auto transpose = kernels_.of(sums_).transpose;
  for_each_run(side, block, [&](Run run) {
    const Block pixels{side.copy.at(run.in_copy * pitch_), pitch_, run.count, channels};
    if (by_planes_) {
      for (int64_t c = 0; c < channels; ++c) {
        write(side.copy.at(c * copy_plane + run.in_copy), offset_of(side, block, c, run.pixel),
              run.count);
      }
    } else if (side.channels_last) {
      const int64_t joined = channels == job_.c ? run.count : 1;
      for (int64_t i = 0; i < run.count; i += joined) {
        write(side.copy.at((run.in_copy + i) * pitch_), offset_of(side, block, 0, run.pixel + i),
              joined * channels);
      }
    } else if (as_is != nullptr) {
      transpose(pixels, advanced(as_is, offset_of(side, block, 0, run.pixel), sums_), side.plane);
    } else {
      transpose(pixels, planes_.data(), run.count);
      for (int64_t c = 0; c < channels; ++c) {
        write(planes_.at(c * run.count), offset_of(side, block, c, run.pixel), run.count);
      }
    }
  });
}

void Staging::write_index(const void* positions, int64_t offset, int64_t count, void* index) const {
  const bool whole = job_.index == IndexBase::kTensor;
  const bool across = positions_.channels_last;
  const int64_t length = whole && across ? std::min(count, job_.c) : count;
  const auto write = [&](const auto* from, auto* to) {
    for (int64_t i = 0; i < count; i += length) {
      const Windows::Place place = whole ? job_.out_place(offset + i, job_.c) : Windows::Place{};
      const auto in_input = [&](int64_t channel, int64_t pixel) {
        return whole ? job_.offset(0, channel, pixel, job_.c, job_.plane()) : pixel;
      };
      number(from + i, length, place.image * job_.c * job_.plane() + in_input(place.channel, 0),
             across ? in_input(1, 0) : 0, in_input(0, 1), to + offset + i);
    }
  };
  const auto write_from = [&](const auto* from) {
    job_.index_type == DType::kInt32 ? write(from, static_cast<int32_t*>(index))
                                     : write(from, static_cast<int64_t*>(index));
  };
  job_.position_type() == DType::kInt32 ? write_from(static_cast<const int32_t*>(positions))
                                        : write_from(static_cast<const int64_t*>(positions));
}

bool Staging::streams_to(const void* y) const {
  return streamed_bytes_ > 0 && reinterpret_cast<uintptr_t>(y) % streamed_bytes_ == 0;
}

BlockViews Staging::open(const WindowBlock& block, const void* x, std::span<void* const> outputs) {
  const WindowBlock region = input_of(job_, block);
  if (in_.is_copied) copy_in(region, x);
  return {view_of(in_, x, region), view_of(out_, outputs[0], block),
          job_.has_index() ? view_of(positions_, outputs[1], block) : View<void>{},
          streams_to(outputs[0])};
}

void Staging::close(const WindowBlock& block, std::span<void* const> outputs) {
  if (out_.is_copied) {
    copy_out(out_, block, job_.out_type == sums_ ? outputs[0] : nullptr,
             [&](const void* from, int64_t offset, int64_t count) {
               kernels_.convert(sums_, from, job_.out_type,
                                advanced(outputs[0], offset, job_.out_type), count);
             });
  }
  if (positions_.is_copied) {
    copy_out(positions_, block, job_.index_is_position() ? outputs[1] : nullptr,
             [&](const void* from, int64_t offset, int64_t count) {
               write_index(from, offset, count, outputs[1]);
             });
  }
}

}  // namespace opgauge::cpu
