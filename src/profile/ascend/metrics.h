#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile/ascend/device.h"
#include "profile/ascend/formula.h"
#include "profile/ascend/metric_table.h"

namespace opgauge::ascend {

/// The counter columns of a device's op_summary.
class Metrics {
 public:
  struct Column {
    std::string title;
    bool is_count = false;
    bool is_hidden = false;  ///< The chip does not measure it.
  };

  explicit Metrics(const Device& device);

  const std::vector<Column>& columns() const { return columns_; }

  /// A value for each column, rounded as msprof prints it, or NaN. It lasts until the next call.
  std::span<const double> of(const SummaryRow& row);

 private:
  struct Metric {
    MetricKind kind;
    std::optional<Formula> formula;
  };
  struct Side {
    bool is_vector;
    size_t first_column;
    std::vector<Metric> metrics;
  };

  void add_side(const std::string& prefix, bool is_vector);
  std::optional<size_t> column_named(std::initializer_list<std::string_view> titles) const;
  double core_micros(const Side& side, const CounterRecord& record, const Reading& reading,
                     uint32_t blocks) const;
  void fill(const Side& side, const Reading& reading, double micros);
  void derive(const DeviceTask& task);

  const Device& device_;
  std::vector<Column> columns_;
  std::vector<Side> sides_;
  std::vector<size_t> bound_from_;  ///< The vec, mac and mte2 ratios.
  std::optional<size_t> mac_ratio_;
  std::vector<double> values_;
};

}  // namespace opgauge::ascend
