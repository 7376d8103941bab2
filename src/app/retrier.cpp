#include "app/retrier.h"

#include <fmt/core.h>

#include "base/interrupt.h"

namespace opgauge {

bool Retrier::goes_on_after(std::string_view trouble) {
  if (retries_ >= options_.most) return false;
  log_(LogLevel::kWarning, fmt::format("{}; retry {} of {} in {:g} s", trouble, ++retries_,
                                       options_.most, options_.delay.count()));
  sleep_for(options_.delay);
  return true;
}

bool Retrier::goes_on_after(const std::optional<Fault>& fault, std::string_view who) {
  return fault && fault->is_busy() && goes_on_after(fmt::format("{} met a busy device", who));
}

}  // namespace opgauge
