#include <tuple>

#include "base/large_vector.h"
#include "profile/ascend/host.h"
#include "profile/ascend/tensors.h"

namespace opgauge::ascend {
namespace {

/// Gathers the records that describe operators, then gives each kernel task its operator.
class OperatorReader {
 public:
  OperatorReader(Host& host, CallIndex& index, Caveats& caveats)
      : host_(host), index_(index), caveats_(caveats), tensors_(host), nodes_(host.calls.size()) {}

  void read() {
    reserve_large(host_.operators,
                  host_.folder.data.likely_records("compact.task_track", kCompact));
    if (!is_level0_) {
      read_details();
      read_tensors();
    }
    read_contexts();
    read_captured();
    for (auto& [device, tasks] : host_.tasks) {
      for (HostTask& task : tasks) describe(device, task);
    }
  }

 private:
  struct Node {
    int32_t op = kNone;  ///< The first that a record names.
    bool has_context_zero = false;
    bool has_other_contexts = false;
  };

  int32_t add(const Operator& op) {
    host_.operators.push_back(op);
    return static_cast<int32_t>(host_.operators.size() - 1);
  }

  /// A node call can hold many operators, as the sub-tasks of one task.
  int32_t operator_in(int32_t call, const Record& record) {
    const TextId name = host_.intern_name(record.u64(24));
    int32_t& first = nodes_[call].op;
    if (first == kNone) first = add({name});
    if (host_.operators[first].name == name) return first;
    const auto [entry, is_new] = further_.try_emplace({call, name});
    if (is_new) entry->second = add({name});
    return entry->second;
  }

  void set_details(Operator& op, uint32_t core, uint64_t type, uint32_t blocks, bool is_hf32) {
    TextId& core_name = core_names_[core];
    if (core_name == 0) core_name = host_.texts.intern(name_or_number(Numbering::kTaskType, core));
    op.core = core_name;
    op.type = host_.intern_name(type);
    op.blocks = Blocks::packed(blocks);
    op.hf32 = is_hf32 ? yes_ : no_;
  }

  void read_details() {
    host_.folder.data.each_record(
        "compact.node_basic_info", kCompact, caveats_, [&](const Record& record) {
          const int32_t call = index_.around(record);
          if (call == kNone) return;
          Operator& op = host_.operators[operator_in(call, record)];
          set_details(op, record.u32(32), record.u64(36), record.u32(44), record.u32(48) != 0);
          op.state = record.is_static ? static_ : dynamic_;
        });
  }

  /// A long list goes on in its thread's next records.
  void read_tensors() {
    struct List {
      int32_t op = kNone;
      uint64_t count = 0;
      std::string packed;
    };
    std::map<uint32_t, List> lists;
    const auto close = [&](List& list) {
      if (list.op != kNone) host_.operators[list.op].tensors = tensors_.add(list.packed);
      list.packed.clear();
    };
    host_.folder.data.each_record(
        "additional.tensor_info", kAdditional, caveats_, [&](const Record& record) {
          const int32_t call = index_.around(record);
          if (call == kNone) return;
          const int32_t op = operator_in(call, record);
          List& list = lists[record.u32(8)];
          if (op != list.op || record.u64(16) != list.count) close(list);
          list.op = op;
          list.count = record.u64(16);
          list.packed += record.bytes.substr(36, kTensorBytes * record.count(32, 5));
        });
    for (auto& [thread, list] : lists) close(list);
  }

  void read_contexts() {
    host_.folder.data.each_record(
        "additional.context_id_info", kAdditional, caveats_, [&](const Record& record) {
          const int32_t call = record.u16(2) == kNode ? index_.around(record) : kNone;
          if (call == kNone) return;
          const int32_t op = is_level0_ ? kNone : operator_in(call, record);
          for (size_t i = 0, count = record.count(32, 55); i < count; ++i) {
            const uint32_t context = record.u32(36 + 4 * i);
            (context == 0 ? nodes_[call].has_context_zero : nodes_[call].has_other_contexts) = true;
            if (op != kNone) host_.context_operators[uint64_t{context} << 32 | call] = op;
          }
        });
  }

  /// The kernels of a captured graph are described by task, outside any call.
  void read_captured() {
    host_.folder.data.each_record(
        "additional.capture_op_info", kAdditional, caveats_, [&](const Record& record) {
          constexpr size_t kRoom = 3;
          Operator op{host_.intern_name(record.u64(48))};
          if (!is_level0_) {
            set_details(op, record.u32(40), record.u64(56), record.u32(44), record.u32(80) != 0);
            op.state = static_;
            op.tensors = tensors_.add(
                record.bytes.substr(88, kTensorBytes * std::min<size_t>(record.u32(84), kRoom)));
          }
          captured_[{record.u32(28), record.u32(32), record.u32(36)}] = {add(op), record.u32(24)};
        });
  }

  void describe(int32_t device, HostTask& task) {
    const std::string_view type = host_.texts[task.type];
    const bool is_collective = task.communication != kNone;
    if (is_collective && task.node != kNone && nodes_[task.node].op != kNone) {
      host_.collective_types[task.node] = host_.operators[nodes_[task.node].op].type;
    }
    if (!type.starts_with("KERNEL") && type != "STARS_COMMON" &&
        (type != "FFTS_PLUS" || is_collective))
      return;
    task.is_mixed = type.starts_with("KERNEL_MIX");
    if (task.node != kNone) return describe_in_node(task);
    if (const auto found = captured_.find({device, task.key.stream, task.key.task});
        found != captured_.end()) {
      std::tie(task.op, task.model) = found->second;
    } else if (task.kernel != 0) {
      task.op = add(is_level0_ ? Operator{task.kernel}
                               : Operator{task.kernel, task.kernel, core_for(type)});
    }
  }

  void describe_in_node(HostTask& task) {
    const Node& node = nodes_[task.node];
    const TextId name = host_.intern_name(host_.calls[task.node].item);
    if (host_.texts[name].starts_with("Lccl")) return;
    if (task.communication != kNone) {
      if (host_.texts[name].ends_with("AivKernel"))
        task.op = add({name, is_level0_ ? 0 : name, communication_});
      return;
    }
    task.is_mixed |= node.has_context_zero && !node.has_other_contexts;
    if (is_level0_) {
      task.op = add({name});
    } else if (node.op != kNone && !node.has_other_contexts) {
      const auto own = further_.find({task.node, name});
      task.op = own != further_.end() ? own->second : node.op;
      if (!node.has_context_zero) host_.operators[task.op].name = name;
    }
  }

  TextId core_for(std::string_view task_type) {
    static const std::map<std::string_view, std::string_view> kCores{
        {"KERNEL_AICORE", "AI_CORE"},
        {"KERNEL_AIVEC", "AI_VECTOR_CORE"},
        {"KERNEL_AICPU", "AI_CPU"},
        {"KERNEL_MIX_AIC", "MIX_AIC"},
        {"KERNEL_MIX_AIV", "MIX_AIV"}};
    const auto found = kCores.find(task_type);
    return found != kCores.end() ? host_.texts.intern(found->second) : 0;
  }

  Host& host_;
  CallIndex& index_;
  Caveats& caveats_;
  TensorLists tensors_;
  std::vector<Node> nodes_;  ///< By call.
  std::map<std::pair<int32_t, TextId>, int32_t> further_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, std::pair<int32_t, uint32_t>> captured_;
  std::map<uint32_t, TextId> core_names_;
  bool is_level0_ = host_.folder.is_level0();
  TextId yes_ = host_.texts.intern("YES");
  TextId no_ = host_.texts.intern("NO");
  TextId static_ = host_.texts.intern("static");
  TextId dynamic_ = host_.texts.intern("dynamic");
  TextId communication_ = host_.texts.intern("COMMUNICATION");
};

}  // namespace

void read_operators(Host& host, CallIndex& index, Caveats& caveats) {
  OperatorReader(host, index, caveats).read();
}

}  // namespace opgauge::ascend
