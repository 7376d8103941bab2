#include "measure/allowance.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace opgauge {
namespace {

bool may_be_lack_of_memory(const std::string& message) {
  constexpr std::array kSigns{"memory", "alloc"};
  return std::ranges::any_of(kSigns, [text = lowercase(message)](const char* sign) {
    return text.find(sign) != std::string::npos;
  });
}

class HeldWorker : public Worker {
 public:
  HeldWorker(std::shared_ptr<Allowance> allowance, std::unique_ptr<Worker> worker)
      : allowance_(std::move(allowance)), worker_(std::move(worker)) {
    worker_->limit_memory(allowance_->memory_bytes);
  }

  Reply ask(const Order& order, Seconds limit) override {
    const Seconds left = std::max(allowance_->time - allowance_->spent, Seconds(0));
    const Seconds start = monotonic_time();
    try {
      Reply reply = worker_->ask(order, std::min(limit, left));
      allowance_->spent += monotonic_time() - start;
      if (reply.outcome == Reply::Outcome::kFailed) reply.message = explained(reply.message);
      return reply;
    } catch (const Fault& fault) {
      if (fault.status() != Status::kTimeout || left >= limit) {
        throw Fault(fault.status(), explained(fault.what()), fault.is_busy());
      }
      throw Fault(Status::kTimeout, fmt::format("used up the {:g} s that a candidate has in all",
                                                allowance_->time.count()));
    }
  }

  void dismiss(Seconds limit) override { worker_->dismiss(limit); }

 private:
  std::string explained(const std::string& message) const {
    if (!may_be_lack_of_memory(message)) return message;
    return fmt::format("{}\nA candidate may allocate {}.", message,
                       format_bytes(static_cast<double>(allowance_->memory_bytes)));
  }

  std::shared_ptr<Allowance> allowance_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace

std::unique_ptr<Worker> held_to(std::shared_ptr<Allowance> allowance,
                                std::unique_ptr<Worker> worker) {
  return std::make_unique<HeldWorker>(std::move(allowance), std::move(worker));
}

}  // namespace opgauge
