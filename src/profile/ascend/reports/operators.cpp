#include <algorithm>
#include <tuple>

#include "profile/ascend/metrics.h"
#include "profile/ascend/reports/reports.h"
#include "profile/ascend_columns.h"
#include "profile/export/cells.h"

namespace opgauge::ascend {
namespace {

using namespace cells;

class OpSummary {
 public:
  explicit OpSummary(const Device& device) : device_(device), texts_(device.host.texts) {}

  std::vector<std::string> titles() const {
    std::vector<std::string> titles = op_summary_titles();
    if (is_graph_) {
      titles.insert(std::ranges::find(titles, "Model ID"), "Model Name");
      titles.insert(std::ranges::find(titles, "Op Name"), "Infer ID");
    }
    if (has_contexts_) {
      titles.emplace_back("Context ID");
    } else {
      std::erase(titles, "Mix Block Num");
    }
    const Metrics metrics(device_);
    for (const Metrics::Column& column : metrics.columns()) titles.push_back(column.title);
    return titles;
  }

  void operator()(const ExportTable::Sink& sink) const {
    Metrics metrics(device_);
    Row row;
    Moment end = HUGE_VAL;
    for (const SummaryRow& one : device_.summary) {
      row.clear();
      add_identity(one, row);
      row.push_back(stamp(device_.wall(one.start())));
      row.push_back(rounded((one.end() - one.start()) / 1000));
      row.push_back(rounded(std::max(0.0, one.start() - std::exchange(end, one.end())) / 1000));
      add_details(one.task, row);
      for (size_t i = 0; const double value : metrics.of(one)) {
        const bool is_count = metrics.columns()[i++].is_count && value < 1e18;
        row.push_back(is_count ? id(std::llrint(value)) : rounded(value));
      }
      sink(row);
    }
  }

 private:
  void add_identity(const SummaryRow& one, Row& row) const {
    const DeviceTask* task = one.task;
    row.push_back(id(device_.id()));
    if (is_graph_) row.push_back(text(model_name_));
    row.push_back(id(is_graph_         ? device_.model()
                     : task != nullptr ? task->host->model
                                       : one.collective->model));
    row.push_back(task != nullptr ? id(task->key.task) : ExportCell());
    row.push_back(task != nullptr ? id(task->key.stream) : ExportCell());
    if (is_graph_ && device_.iteration)
      row.push_back(id(static_cast<int64_t>(device_.iteration->number)));
    if (task == nullptr) {
      row.insert(
          row.end(),
          {text(one.collective->name), text(one.collective->type), {}, text("COMMUNICATION")});
      return;
    }
    for (const TextId name : {task->op->name, task->op->type, task->op->state, task->op->core})
      row.push_back(text(texts_[name]));
  }

  void add_details(const DeviceTask* task, Row& row) const {
    const Operator op = task != nullptr ? *task->op : Operator();
    const Blocks blocks = task != nullptr ? device_.blocks_of(*task) : Blocks();
    row.push_back(id(blocks.main));
    if (has_contexts_) row.push_back(task != nullptr ? id(blocks.mix) : ExportCell());
    row.push_back(text(texts_[op.hf32]));
    for (const TextId part : device_.host.tensors[op.tensors]) row.push_back(text(texts_[part]));
    if (has_contexts_)
      row.push_back(task != nullptr && task->context != kNoId ? id(task->context) : ExportCell());
  }

  const Device& device_;
  const Texts& texts_;
  bool is_graph_ = device_.is_graph_mode();
  bool has_contexts_ = kStarsChips.has(device_.folder.chip);
  std::string model_name_ = device_.model_name();
};

/// Groups without a type count only in the total.
void add_statistics(const Device& device, std::vector<Statistic> groups, bool of_operators,
                    Tables& tables) {
  std::ranges::sort(
      groups, {}, [](const Statistic& one) { return std::tuple(-one.total, one.type, one.core); });
  double total = 0;
  for (const Statistic& one : groups) total += one.total;
  std::vector<Row> rows;
  for (const Statistic& one : groups) {
    if (one.type.empty()) continue;
    const double mean = one.total / static_cast<double>(one.count);
    rows.push_back({id(device.id()), text(device.model_name()), text(one.type), text(one.core),
                    id(one.count), rounded(one.total / 1000), rounded(one.least / 1000),
                    rounded((one.is_whole && of_operators ? std::floor(mean) : mean) / 1000),
                    rounded(one.most / 1000), rounded(total > 0 ? 100 * one.total / total : 0)});
  }
  std::vector<std::string> titles{"Device_id",    "Model Name",     "OP Type",      "Core Type",
                                  "Count",        "Total Time(us)", "Min Time(us)", "Avg Time(us)",
                                  "Max Time(us)", "Ratio(%)"};
  const auto drop = [&](int column) {
    titles.erase(titles.begin() + column);
    for (Row& row : rows) row.erase(row.begin() + column);
  };
  if (!of_operators) drop(3);
  if (!of_operators || !device.is_graph_mode()) drop(1);
  add_table(tables, of_operators ? "op_statistic" : "communication_statistic", titles, rows);
}

std::vector<Statistic> collective_statistics(const Device& device) {
  std::map<std::string, Statistic> by_type;
  for (const Collective& collective : device.collectives)
    by_type[collective.type].add(collective.end - collective.start);
  std::vector<Statistic> groups;
  groups.reserve(by_type.size());
  for (auto& [type, group] : by_type) groups.emplace_back(group).type = type;
  return groups;
}

void add_kfc(const Device& device, Tables& tables) {
  std::vector<Row> rows;
  rows.reserve(device.kfc_collectives.size());
  for (const Collective& one : device.kfc_collectives) {
    rows.push_back({id(one.model),
                    number(device.iteration ? static_cast<double>(device.iteration->number) : -1),
                    text(one.name), number(std::rint(one.start)),
                    number(std::rint(one.end - one.start)), text(std::to_string(one.info.group)),
                    number(one.connection), text(one.type), id(one.info.flags & 1),
                    id(one.info.flags >> 1 & 1),
                    text(name_or_number(Numbering::kCommunicationType, one.info.data_type)),
                    text(device.host.name_of(one.info.algorithm)),
                    id(static_cast<int64_t>(one.info.count)), id(one.ranks), id(0)});
  }
  add_table(
      tables, "kfc_op",
      {"model_id", "index_id", "op_name", "timestamp", "duration", "group_name", "connection_id",
       "op_type", "relay", "retry", "data_type", "alg_type", "count", "rank_size", "source"},
      rows);
}

}  // namespace

void add_operator_reports(const Device& device, Tables& tables) {
  if (!device.summary.empty()) {
    const OpSummary summary(device);
    tables.push_back({"op_summary", summary.titles(), summary});
  }
  add_statistics(device, device.statistics, true, tables);
  add_statistics(device, collective_statistics(device), false, tables);
  add_kfc(device, tables);
}

}  // namespace opgauge::ascend
