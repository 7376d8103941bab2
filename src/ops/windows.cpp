#include "ops/windows.h"

#include <fmt/core.h>

#include <span>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// Low enough that every coordinate, padding included, fits 32 bits.
constexpr int64_t kLongestAxis = int64_t{1} << 28;
constexpr int64_t kLongestStep = int64_t{1} << 24;

struct NamedAxis {
  const char* name;
  WindowAxis Windows::* axis;
};

std::span<const NamedAxis> axes_in_use(int rank) {
  static constexpr std::array<NamedAxis, 3> kAxes{
      {{"d", &Windows::d}, {"h", &Windows::h}, {"w", &Windows::w}}};
  return std::span(kAxes).last(rank);
}

/// "3" for every axis, or "3x1" for each.
bool read_each(SettingsReader& reader, const std::string& name, int64_t least,
               int64_t WindowAxis::* setting, Windows& windows) {
  const auto text = reader.text(name);
  if (!text) return false;
  const std::vector<std::string> pieces = split_sizes(*text);
  if (pieces.size() != 1 && std::ssize(pieces) != windows.rank) {
    throw InputError(
        fmt::format("{} takes one number or {}, joined by x, not '{}'", name, windows.rank, *text));
  }
  for (int i = 0; i < windows.rank; ++i) {
    SettingsReader piece(Settings{{name, pieces[i % pieces.size()]}});
    (windows.*axes_in_use(windows.rank)[i].axis).*setting =
        piece.integer(name, least, kLongestStep).value_or(least);
  }
  return true;
}

std::string briefly(const Shape& values) {
  const bool all_equal = std::ranges::count(values, values[0]) == std::ssize(values);
  return all_equal ? std::to_string(values[0]) : format_shape(values);
}

std::string layout_name(int rank, bool channels_last) {
  const std::string spatial = rank == 3 ? "dhw" : "hw";
  return channels_last ? "n" + spatial + "c" : "nc" + spatial;
}

}  // namespace

Windows Windows::read(SettingsReader& reader, int rank, bool stride_is_window) {
  Windows s{.n = reader.integer("n", 1, kMostElements).value_or(1),
            .c = reader.required_integer("c", 1, kMostElements),
            .rank = rank};
  for (const auto& [name, axis] : axes_in_use(rank)) {
    (s.*axis).size = reader.required_integer(name, 1, kLongestAxis);
  }
  if (!read_each(reader, "window", 1, &WindowAxis::window, s)) reader.note_missing("window");
  if (stride_is_window) read_each(reader, "window", 1, &WindowAxis::stride, s);
  read_each(reader, "stride", 1, &WindowAxis::stride, s);
  read_each(reader, "dilation", 1, &WindowAxis::dilation, s);
  for (const char* name : {"pad", "pad_left"}) read_each(reader, name, 0, &WindowAxis::pad_left, s);
  for (const char* name : {"pad", "pad_right"})
    read_each(reader, name, 0, &WindowAxis::pad_right, s);
  std::vector<std::string> layouts{"nchw", "nhwc"};
  if (rank == 3) layouts.insert(layouts.end(), {"ncdhw", "ndhwc"});
  s.channels_last = reader.choice("layout", layouts).value_or(0) % 2 == 1;
  return s;
}

std::vector<std::string> Windows::keys(int rank, std::initializer_list<std::string> more) {
  std::vector<std::string> all{"n", "c"};
  for (const NamedAxis& named : axes_in_use(rank)) all.emplace_back(named.name);
  all.insert(all.end(), {"window", "stride", "dilation", "pad", "pad_left", "pad_right", "layout"});
  all.insert(all.end(), more);
  return all;
}

void Windows::fit(bool ceil_mode) {
  for (const auto& [name, member] : axes_in_use(rank)) {
    WindowAxis& axis = this->*member;
    const int64_t padded = axis.size + axis.pad_left + axis.pad_right;
    axis.out = floor_div(padded - axis.span() + (ceil_mode ? axis.stride - 1 : 0), axis.stride) + 1;
    // Rounding up must not add a window that starts past the input.
    if (ceil_mode && axis.start(axis.out - 1) >= axis.size) --axis.out;
    if (axis.out < 1) {
      throw InputError(fmt::format("along {} the window spans {}, but the padded input only {}",
                                   name, axis.span(), padded));
    }
  }
  element_count(each(&WindowAxis::window));  // Refuses a size that would overflow.
}

void Windows::require_real_taps() const {
  for (const auto& [name, member] : axes_in_use(rank)) {
    const WindowAxis& axis = this->*member;
    const auto require = [&, axis_name = name](int64_t o) {
      if (axis.taps(o).size() > 0) return;
      throw InputError(fmt::format(
          "along {} the window of output {} misses the input: its taps run from {} to {} in steps "
          "of {}, and the input from 0 to {}",
          axis_name, o, axis.start(o), axis.start(o) + axis.span() - 1, axis.dilation,
          axis.size - 1));
    };
    // A window that starts inside the input has a real tap.
    for (int64_t o = 0; o < axis.out && axis.start(o) < 0; ++o) require(o);
    require(axis.out - 1);
  }
}

std::string Windows::sizes_text() const {
  std::string text = fmt::format("n={},c={}", n, c);
  for (const auto& [name, axis] : axes_in_use(rank)) {
    text += fmt::format(",{}={}", name, (this->*axis).size);
  }
  return text;
}

std::string Windows::window_text() const {
  const std::string left = briefly(each(&WindowAxis::pad_left));
  const std::string right = briefly(each(&WindowAxis::pad_right));
  const std::string dilation = briefly(each(&WindowAxis::dilation));
  return fmt::format(
      ",window={},stride={},{}{}", briefly(each(&WindowAxis::window)),
      briefly(each(&WindowAxis::stride)),
      left == right ? "pad=" + left : fmt::format("pad_left={},pad_right={}", left, right),
      dilation == "1" ? "" : ",dilation=" + dilation);
}

std::string Windows::layout_text() const {
  return channels_last ? ",layout=" + layout_name(rank, true) : "";
}

Settings Windows::attributes() const {
  return {{"window", format_shape(each(&WindowAxis::window))},
          {"stride", format_shape(each(&WindowAxis::stride))},
          {"dilation", format_shape(each(&WindowAxis::dilation))},
          {"pad_left", format_shape(each(&WindowAxis::pad_left))},
          {"pad_right", format_shape(each(&WindowAxis::pad_right))},
          {"layout", layout_name(rank, channels_last)}};
}

Shape Windows::each(int64_t WindowAxis::* setting) const {
  Shape values;
  for (const NamedAxis& named : axes_in_use(rank)) values.push_back((this->*named.axis).*setting);
  return values;
}

TensorSpec Windows::tensor(std::string name, DType dtype, int64_t outer, int64_t channels,
                           int64_t WindowAxis::* spatial) const {
  Shape shape = each(spatial);
  shape.insert(shape.begin(), {outer, channels});
  return channels_last ? TensorSpec::channels_last(std::move(name), dtype, shape)
                       : TensorSpec::row_major(std::move(name), dtype, shape);
}

Windows::Place Windows::out_place(int64_t offset, int64_t channels) const {
  const int64_t image = offset / (channels * out_plane());
  if (channels_last) return {image, offset % channels, offset / channels % out_plane()};
  return {image, offset / out_plane() % channels, offset % out_plane()};
}

}  // namespace opgauge
