#include "tune/gaussian_process.h"

#include <Eigen/Cholesky>
#include <cmath>

namespace opgauge::tune {
namespace {

using Matrix = Eigen::MatrixXf;
using Vector = Eigen::VectorXf;

// Variances are relative to that of the Matérn part.
constexpr float kLinear = 0.8F;
constexpr float kQuadratic = 0.05F;
constexpr float kLogNoise = -5.5F;
constexpr float kLeastNoise = 3e-4F;  // Keeps the factorisation sound in single precision.

constexpr float kPriorVariance = 4;
constexpr float kShake = 0.7F;

/// Of each column of `a` with each of `b`.
Matrix dot_products(const Matrix& a, const Matrix& b) { return a.transpose() * b; }

/// √3 times the distances, likewise. The limit keeps denormal numbers, which are slow, away.
Matrix distances(const Matrix& a, const Matrix& b) {
  Matrix result = dot_products(a, b);
  const Vector a_norms = a.colwise().squaredNorm();
  for (Eigen::Index j = 0; j < b.cols(); ++j) {
    const auto squares = a_norms.array() + b.col(j).squaredNorm() - 2 * result.col(j).array();
    result.col(j) = (3 * squares).max(1e-12F).sqrt().min(15);
  }
  return result;
}

Matrix trend(const Matrix& dots) { return dots.array() * (kLinear + kQuadratic * dots.array()); }

}  // namespace

struct GaussianProcess::State {
  std::vector<int> groups;
  Vector prior;  ///< The logarithms of each group's weight, and last of the noise.
  Vector logs;

  Vector centre;
  Matrix features;  ///< A column for each point, less the centre.
  Vector targets;
  Matrix trends;

  Vector scales;
  Matrix scaled;
  Matrix decays;
  Eigen::LLT<Matrix> factor;
  Vector weights;
  float variance = 1;

  float noise() const { return std::exp(logs[logs.size() - 1]); }

  Matrix columns_of(const std::vector<float>& rows) const {
    return Eigen::Map<const Matrix>(rows.data(), std::ssize(groups),
                                    std::ssize(rows) / std::ssize(groups));
  }

  void factorise(const Vector& log_weights) {
    scales.resize(std::ssize(groups));
    for (Eigen::Index i = 0; i < scales.size(); ++i)
      scales[i] = std::exp(log_weights[groups[i]] / 2);
    scaled = scales.asDiagonal() * features;
    const Matrix distance = distances(scaled, scaled);
    decays = (-distance.array()).exp();
    Matrix covariance = (1 + distance.array()) * decays.array() + trends.array();
    float nugget = noise() + kLeastNoise;
    for (int attempt = 0; attempt < 10; ++attempt, nugget *= 10) {
      covariance.diagonal().array() += nugget;
      if (factor.compute(covariance).info() == Eigen::Success) break;
    }
    weights = solve(targets);
    variance = std::max(1e-6F, targets.dot(weights) / static_cast<float>(targets.size()));
  }

  Matrix solve(const Matrix& right) const { return factor.solve(right); }

  /// Of the log posterior, by `logs`.
  Vector gradient() const {
    Matrix misfit = -solve(Matrix::Identity(targets.size(), targets.size()));
    for (Eigen::Index j = 0; j < misfit.cols(); ++j)
      misfit.col(j) += weights[j] / variance * weights;
    const Matrix pull = misfit.array() * decays.array();
    const Vector totals = pull.colwise().sum();
    const Matrix columns = scaled.transpose();
    const Matrix pulled = dot_products(pull, columns);
    Vector slope = (prior - logs) / kPriorVariance;
    for (Eigen::Index i = 0; i < columns.cols(); ++i) {
      const auto values = columns.col(i);
      slope[groups[i]] -= 1.5F * (values.cwiseAbs2().dot(totals) - pulled.col(i).dot(values));
    }
    slope[slope.size() - 1] += noise() * misfit.trace() / 2;
    return slope;
  }
};

GaussianProcess::GaussianProcess(std::vector<int> group_of_feature, std::vector<float> log_weights)
    : state_(std::make_unique<State>()) {
  log_weights.push_back(kLogNoise);
  state_->groups = std::move(group_of_feature);
  state_->logs = state_->prior = Eigen::Map<Vector>(log_weights.data(), std::ssize(log_weights));
}

GaussianProcess::~GaussianProcess() = default;

void GaussianProcess::set_data(const std::vector<float>& features,
                               const std::vector<float>& targets) {
  State& s = *state_;
  s.features = s.columns_of(features);
  s.centre = s.features.rowwise().mean();
  s.features.colwise() -= s.centre;
  s.trends = trend(dot_products(s.features, s.features));
  s.targets = Eigen::Map<const Vector>(targets.data(), std::ssize(targets));
}

/// Resilient propagation: each step follows the gradient's sign, and grows while that holds.
void GaussianProcess::learn_scales(int steps) {
  State& s = *state_;
  std::vector<float> sizes(s.logs.size(), 0.3F);
  Vector last;
  for (int step = 0; step < steps; ++step) {
    s.factorise(s.logs);
    const Vector slope = s.gradient();
    for (Eigen::Index i = 0; i < slope.size(); ++i) {
      if (step > 0) sizes[i] = std::min(1.0F, sizes[i] * (slope[i] * last[i] > 0 ? 1.2F : 0.5F));
      s.logs[i] += slope[i] > 0 ? sizes[i] : -sizes[i];
    }
    last = slope;
  }
}

void GaussianProcess::fit(Random& random) {
  Vector shaken = state_->logs;
  for (float& value : shaken) value += kShake * static_cast<float>(2 * random.fraction() - 1);
  state_->factorise(shaken);
}

std::vector<GaussianProcess::Prediction> GaussianProcess::predict(
    const std::vector<float>& features) const {
  const State& s = *state_;
  Matrix points = s.columns_of(features);
  points.colwise() -= s.centre;
  const Matrix distance = distances(s.scaled, s.scales.asDiagonal() * points);
  Matrix covariance = trend(dot_products(s.features, points));
  covariance.array() += (1 + distance.array()) * (-distance.array()).exp();
  std::vector<Prediction> predictions(covariance.cols());
  for (Eigen::Index i = 0; i < covariance.cols(); ++i)
    predictions[i].mean = covariance.col(i).dot(s.weights);
  s.factor.matrixL().solveInPlace(covariance);
  const Matrix own = trend(points.colwise().squaredNorm());
  for (Eigen::Index i = 0; i < covariance.cols(); ++i) {
    const float left = 1 + own(0, i) - covariance.col(i).squaredNorm();
    predictions[i].deviation = std::sqrt(s.variance * std::max(1e-6F, left));
  }
  return predictions;
}

}  // namespace opgauge::tune
