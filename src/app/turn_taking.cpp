#include "app/turn_taking.h"

namespace opgauge {
namespace {

class TurnTaker : public tune::LiveSubject {
 public:
  TurnTaker(TurnSource turn, std::unique_ptr<tune::LiveSubject> subject)
      : turn_(std::move(turn)), subject_(std::move(subject)) {}

  std::optional<tune::Point> admit(const tune::Point& point) override {
    return subject_->admit(point);
  }
  size_t lookahead() const override { return subject_->lookahead(); }
  Seconds racing_cost(const Measurement& measurement) const override {
    return subject_->racing_cost(measurement);
  }

  void prepare(std::span<const tune::Point> points) override {
    const Turn turn = turn_(Turn::Use::kPreparing);
    subject_->prepare(points);
  }

  bool has_own_default() override {
    const Turn turn = turn_(Turn::Use::kPreparing);
    return subject_->has_own_default();
  }

  Measurement measure(const tune::Point& point) override {
    const Turn turn = turn_(Turn::Use::kTiming);
    return subject_->measure(point);
  }

  void resume(const TuneRun& run) override {
    const Turn turn = turn_(Turn::Use::kTiming);
    subject_->resume(run);
  }

  std::vector<CaseResult> race(std::span<const Finalist> entrants, Seconds max_time) override {
    const Turn turn = turn_(Turn::Use::kTiming);
    return subject_->race(entrants, max_time);
  }

 private:
  TurnSource turn_;
  std::unique_ptr<tune::LiveSubject> subject_;
};

}  // namespace

Turn take_turn(const std::string& device, Turn::Use use, const Log& log,
               const std::function<void(std::string_view, double)>& on_progress) {
  return {device, use, [&] {
            const std::string news = "waiting while another opgauge process has " + device;
            on_progress(news, 0);
            log(LogLevel::kInfo, news);
          }};
}

std::unique_ptr<tune::LiveSubject> taking_turns(TurnSource turn,
                                                std::unique_ptr<tune::LiveSubject> subject) {
  return std::make_unique<TurnTaker>(std::move(turn), std::move(subject));
}

}  // namespace opgauge
