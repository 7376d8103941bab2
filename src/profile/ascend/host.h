#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/texts.h"
#include "profile/ascend/folder.h"
#include "profile/ascend/task_key.h"

// What the host's records say: who asked for each task, and what it computes.

namespace opgauge::ascend {

enum Level : uint16_t {
  kRuntime = 5000,
  kCommunication = 5500,
  kNode = 10'000,
  kModel = 15'000,
  kAcl = 20'000,
};

/// An API call, or the interval between two events. Its times are counts.
struct Call {
  uint64_t begin;
  uint64_t end;
  uint64_t item;
  uint32_t type;
  uint32_t thread;
  uint16_t level;
  bool is_event = false;

  /// Calls that have the same one have the same name.
  std::pair<uint16_t, uint64_t> name_key() const {
    return {level, level == kCommunication ? item : type};
  }
};

struct Blocks {
  uint32_t main = 0;
  uint32_t mix = 0;  ///< On the other kind of core.

  static Blocks packed(uint32_t word) { return {word & 0xFFFF, (word & 0xFFFF) * (word >> 16)}; }
};

struct Operator {
  TextId name = 0;
  TextId type = 0;
  TextId core = 0;
  TextId state = 0;
  TextId hf32 = 0;
  uint32_t tensors = 0;
  Blocks blocks;
};

/// Shapes, types and formats of the inputs, then of the outputs.
using Tensors = std::array<TextId, 6>;

struct HostTask {
  Moment time;
  uint64_t count;
  TaskKey key;
  uint32_t thread;
  TextId type;
  TextId kernel;
  uint32_t model = kNoId;
  int32_t acl = kNone;  ///< In `calls`, like the next two.
  int32_t node = kNone;
  int32_t communication = kNone;
  int32_t op = kNone;
  bool is_mixed = false;  ///< Its operator is its sub-task 0.

  int32_t connection() const { return node != kNone ? node : acl; }
};

/// One step of a collective.
struct Transfer {
  uint64_t name = 0;
  uint64_t group = 0;
  uint64_t notify = 0;
  uint64_t bytes = 0;
  double estimate = 0;
  uint32_t rank = 0;
  uint32_t peer = 0;
  uint32_t ranks = 0;
  uint32_t plane = 0;
  uint32_t data_type = 0;
  uint32_t link = 0;
  uint32_t transport = 0;
  bool is_rdma_payload = false;
};

struct CollectiveInfo {
  uint64_t group = 0;
  uint64_t algorithm = 0;
  uint64_t count = 0;
  uint32_t data_type = kNoId;
  uint8_t flags = 0;

  /// The host and the AI CPU write it alike.
  static CollectiveInfo of(const Record& record) {
    return {record.u64(42), record.u64(26), record.u64(34), record.u8(25), record.u8(24)};
  }
};

/// The streams on which the AI CPU runs a group's collectives.
struct KfcGroup {
  uint64_t group;
  uint32_t ranks;
  uint32_t cpu_stream;
  std::vector<uint32_t> streams;
};

struct MemoryEvent {
  uint64_t count;
  uint64_t address;
  int64_t bytes;  ///< Negative for a release.
  uint64_t name;
  uint64_t allocated;
  uint64_t reserved;
  uint32_t device;
  size_t order;
  const MemoryEvent* release = nullptr;
};

struct Host {
  Folder folder;
  Texts texts;
  std::unordered_map<uint64_t, TextId> hashes;
  std::unordered_map<uint64_t, TextId> types;  ///< By level and number.

  std::vector<Call> calls;                         ///< A connection id is a place in it.
  std::map<int32_t, std::vector<HostTask>> tasks;  ///< By device.
  std::vector<Operator> operators;
  std::vector<Tensors> tensors{1};
  bool has_wide_streams = false;

  std::unordered_map<uint64_t, int32_t> context_operators;          ///< By context, then node call.
  std::multimap<std::pair<int32_t, uint32_t>, Transfer> transfers;  ///< By call and context.
  std::map<int32_t, CollectiveInfo> collectives;                    ///< By node call.
  std::map<int32_t, TextId> collective_types;
  std::vector<KfcGroup> kfc_groups;
  std::map<uint32_t, uint64_t> model_names;
  std::vector<MemoryEvent> memory;  ///< By time.

  /// An unknown one is its number.
  std::string name_of(uint64_t hash) const;
  std::string type_name(uint16_t level, uint32_t type) const;

  /// As api_statistic lists it.
  std::string name_of(const Call& call) const;

  TextId intern_name(uint64_t hash);
};

/// "acl", "node".
std::string level_name(uint16_t level);

/// Finds the call of a level that was under way on a thread.
class CallIndex {
 public:
  explicit CallIndex(const std::vector<Call>& calls);

  /// The innermost, or at ACL level the outermost. `kNone` if there is none.
  int32_t around(uint16_t level, uint32_t thread, uint64_t count);

  /// For a record with the common header.
  int32_t around(const Record& record) {
    return around(record.u16(2), record.u32(8), record.u64(16));
  }

 private:
  struct Span {
    uint64_t begin;
    uint64_t end;
    int32_t call;
    int32_t outer = kNone;
  };
  struct Lane {
    std::vector<Span> spans;
    size_t finger = 0;
  };

  std::map<std::pair<uint16_t, uint32_t>, Lane> lanes_;
};

// In this order they fill a host whose folder is open.
void read_calls(Host& host, Caveats& caveats);
void read_tasks(Host& host, CallIndex& index, Caveats& caveats);
void read_operators(Host& host, CallIndex& index, Caveats& caveats);
void read_communication(Host& host, CallIndex& index, Caveats& caveats);

}  // namespace opgauge::ascend
