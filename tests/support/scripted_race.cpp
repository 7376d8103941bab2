#include "support/scripted_race.h"

#include "ops/operators.h"
#include "worker/host.h"

namespace opgauge {
namespace {

class ScriptedWorker : public Worker {
 public:
  ScriptedWorker(ScriptedDevice& device, std::span<std::byte> memory, ScriptedRace::Kernel kernel,
                 int number)
      : device_(device), memory_(memory), kernel_(std::move(kernel)), number_(number) {
    device_.wait(Seconds(3e-3));
    born_ = device_.now();
  }

  Reply ask(const Order& order, Seconds /*limit*/) override {
    current = this;
    device_.wait(Seconds(1e-4));
    if (const auto* batch = std::get_if<Batch>(&order)) return host_->run(*batch);
    if (std::holds_alternative<Linger>(order)) return host_->linger();
    if (std::holds_alternative<Inspect>(order)) return {};
    host_ = std::make_unique<Host>(device_, guest_, memory_, std::get<Prepare>(order));
    return host_->prepare();
  }

  void dismiss(Seconds /*limit*/) override {}

 private:
  static int run(const opgauge_call* call) {
    ScriptedWorker& self = *current;
    self.device_.launch(
        self.kernel_({*call, self.number_, self.calls_++, self.device_.now() - self.born_}));
    return OPGAUGE_OK;
  }

  static inline ScriptedWorker* current = nullptr;

  ScriptedDevice& device_;
  std::span<std::byte> memory_;
  ScriptedRace::Kernel kernel_;
  int number_;
  Seconds born_{0};
  int64_t calls_ = 0;
  PluginGuest guest_{Plugin{.run = run}};
  std::unique_ptr<Host> host_;
};

}  // namespace

void ScriptedRace::enter(const std::string& label, Kernel kernel) {
  contenders_.push_back({.label = label,
                         .start_worker = [this, kernel = std::move(kernel),
                                          started = 0](const SharedMemory& memory) mutable {
                           return std::make_unique<ScriptedWorker>(device, memory.bytes(), kernel,
                                                                   started++);
                         }});
}

void ScriptedRace::enter_add(const std::string& label,
                             std::function<Seconds(const Moment&)> duration) {
  enter(label, [duration = std::move(duration)](const Moment& moment) {
    add_floats(moment.call);
    return duration(moment);
  });
}

void ScriptedRace::enter_add(const std::string& label, Seconds duration) {
  enter_add(label, [duration](const Moment&) { return duration; });
}

CaseResult ScriptedRace::run(const std::string& op, const std::string& shape, DType dtype) {
  Exam exam = Exam::of(make_problem(find_operator(op), shape, dtype));
  exam.tolerance = tolerance;
  exam.declare_in_place(in_place);
  return run_race(device, exam, contenders_, settings);
}

void add_floats(const opgauge_call& call) {
  const auto* a = static_cast<const float*>(call.inputs[0].data);
  const auto* b = static_cast<const float*>(call.inputs[1].data);
  auto* c = static_cast<float*>(call.outputs[0].data);
  for (int64_t i = 0; i < opgauge_element_count(call.outputs); ++i) c[i] = a[i] + b[i];
}

}  // namespace opgauge
