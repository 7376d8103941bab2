#pragma once

#include <memory>
#include <vector>

#include "base/random.h"

namespace opgauge::tune {

/// Regression with a Matérn kernel, which has a length scale for each group of features, on top of
/// a quadratic trend.
class GaussianProcess {
 public:
  struct Prediction {
    float mean;
    float deviation;
  };

  /// Each group has a prior for the logarithm of its weight, the inverse square of its scale.
  GaussianProcess(std::vector<int> group_of_feature, std::vector<float> log_weights);
  GaussianProcess(const GaussianProcess&) = delete;
  GaussianProcess& operator=(const GaussianProcess&) = delete;
  ~GaussianProcess();

  /// `features` has a row for each target. What it knows nothing of, it expects at 0.
  void set_data(const std::vector<float>& features, const std::vector<float>& targets);

  /// Moves the scales and the noise towards those that explain the data best.
  void learn_scales(int steps);

  /// Gets ready to predict. The scales are shaken a little, as they are only estimates.
  void fit(Random& random);

  std::vector<Prediction> predict(const std::vector<float>& features) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opgauge::tune
