#include "backends/cuda/support.h"

#include <array>

#include "base/error.h"
#include "device/gpu/libraries.h"
#include "device/gpu/stopwatch.h"

namespace opgauge::backend {
namespace {

template <typename Number>
Factors factors_of() {
  static constexpr std::array<Number, 2> kFactors{1, 0};
  return {&kFactors.front(), &kFactors.back()};
}

}  // namespace

const gpu::Driver& driver_of(const opgauge_call& call) {
  static const gpu::Driver driver(call.outputs[0].device);
  return driver;
}

CudaLibrary::CudaLibrary(Traits traits) : traits_(std::move(traits)) {
  try {
    library_ = gpu::open_library(traits_.variable, traits_.wheel, traits_.files);
  } catch (const InputError& error) {
    throw Unsupported(error.what());
  }
}

std::string CudaLibrary::version() const {
  std::array<int, 3> parts{};
  for (int part = 0; part < std::ssize(parts); ++part) call("GetProperty", part, &parts[part]);
  return fmt::format("{} {}.{}.{}", traits_.title, parts[0], parts[1], parts[2]);
}

void CudaLibrary::check(int status, const std::string& name) const {
  if (status == 0) return;
  const auto namer = library_.find<const char*, int>(traits_.status_namer.c_str());
  const std::string message =
      fmt::format("{}{} gave {}", traits_.prefix, name,
                  namer != nullptr ? namer(status) : std::to_string(status));
  if (traits_.declines(status)) throw Unsupported(message);
  throw DeviceError(message);
}

Factors factors_in(DType dtype) {
  if (dtype == DType::kFloat64) return factors_of<double>();
  return is_integer(dtype) ? factors_of<int32_t>() : factors_of<float>();
}

std::unique_ptr<Runner> fastest_on_gpu(const std::vector<Route>& routes, const opgauge_call& call) {
  gpu::Stopwatch stopwatch(driver_of(call), call.stream, Timer::kEvents);
  return fastest_route(routes, call, [&](Runner& runner, const opgauge_call& same) {
    stopwatch.start();
    runner.run(same);
    return stopwatch.stop();
  });
}

}  // namespace opgauge::backend
