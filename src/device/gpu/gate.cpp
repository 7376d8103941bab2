#include "device/gpu/gate.h"

#include <condition_variable>
#include <mutex>

namespace opgauge::gpu {

struct Gate::Latch {
  std::mutex mutex;
  std::condition_variable opened;
  bool is_open = false;
  bool gave_way = false;
};

Gate::Gate(const Driver& driver, void* stream) : latch_(std::make_shared<Latch>()) {
  // The driver's thread has a share of its own, since it may come after the gate has gone.
  auto share = std::make_unique<std::shared_ptr<Latch>>(latch_);
  driver.call_back(hold, share.get(), stream);
  std::ignore = share.release();
}

bool Gate::open() {
  const std::scoped_lock lock(latch_->mutex);
  latch_->is_open = true;
  latch_->opened.notify_one();
  return !latch_->gave_way;
}

void Gate::hold(void* latch) {
  constexpr std::chrono::milliseconds kPatience{50};
  const std::unique_ptr<std::shared_ptr<Latch>> share(static_cast<std::shared_ptr<Latch>*>(latch));
  Latch& own = **share;
  std::unique_lock lock(own.mutex);
  own.gave_way = !own.opened.wait_for(lock, kPatience, [&] { return own.is_open; });
}

}  // namespace opgauge::gpu
