#include <fmt/core.h>

#include <algorithm>

#include "profile/ascend/calculators/calculators.h"
#include "profile/ascend/reports/lanes.h"
#include "profile/ascend/reports/reports.h"

namespace opgauge::ascend {
namespace {

enum LaneIndex : uint8_t {
  kCann = 7,
  kHardware = 14,
  kFrequency = 15,
  kVoltage = 16,
  kCollectives = 17,
  kOthers = 20
};

std::string lane_of_level(uint16_t level) {
  std::string name = level == kAcl ? "AscendCL" : level_name(level);
  name[0] = static_cast<char>(std::toupper(name[0]));
  return name;
}

void write_calls(const RawCapture& capture, Lane& lane) {
  const Host& host = capture.host;
  const Clock& clock = host.folder.clock;
  for (int64_t connection = -1; const Call& call : host.calls) {
    ++connection;
    const Nanos start = clock.host_wall(call.begin);
    if (start < host.folder.begin || !is_in_selection(capture, call)) continue;
    if (!lane.knows_thread(call.thread))
      lane.name_thread(call.thread, fmt::format("Thread {}", call.thread));
    const std::string type = host.type_name(call.level, call.type);
    const bool is_acl = call.level == kAcl;
    lane.slice(
        call.thread, lane_of_level(call.level) + '@' + host.name_of(call), start,
        clock.micros_of(call.end - call.begin),
        fmt::format(
            R"("Thread Id":{},"Mode":{},"level":"{}","id":{},"item_id":{},"connection_id":{})",
            call.thread,
            json_text(is_acl ? name_or_number(Numbering::kApiFamily, call.type >> 16) : type),
            level_name(call.level), json_text(is_acl ? type : "0"),
            json_text(host.name_of(call.item)), connection));
  }
}

class DeviceTimeline {
 public:
  DeviceTimeline(const Device& device, EventList& events, Lane& host_lane)
      : device_(device), host_(device.host), events_(events), host_lane_(host_lane) {}

  void write() {
    Lane hardware = lane(kHardware, "Ascend Hardware");
    for (const DeviceTask& task : device_.tasks) {
      if (task.is_shown && !task.has_subtasks) write_task(task, hardware);
    }
    for (const Copy& copy : device_.copies) write_copy(copy, hardware);
    write_collectives();
    write_power();
    int index = kOthers;
    for (const BiuSeries& series : device_.biu) write_biu(series, lane(index++, series.unit));
    Lane overlap = lane(index, "Overlap Analysis");
    write_overlap(device_, overlap);
  }

 private:
  Lane lane(int index, std::string name) {
    return {events_, device_.folder, index, std::move(name)};
  }

  static void name_stream(uint16_t stream, Lane& lane) {
    if (!lane.knows_thread(stream)) lane.name_thread(stream, fmt::format("Stream {}", stream));
  }

  /// Operators, copies and the events between streams are linked to their launches.
  void write_flow(const DeviceTask& task, const HostTask& asked, Lane& lane) {
    using Wide = unsigned __int128;
    Wide id = (Wide{static_cast<uint32_t>(device_.id())} << 80) + (Wide{task.key.stream} << 64) +
              (Wide{task.key.task} << 48) + (Wide{task.key.batch} << 32) + task.context;
    uint64_t launch = asked.count;
    if (task.op == nullptr) {
      if (asked.connection() == kNone) return;
      const Call& call = host_.calls[asked.connection()];
      launch = call.begin;
      if (host_.texts[asked.type] == "MEMCPY_ASYNC") {
        id = (Wide{static_cast<uint32_t>(asked.connection())} << 32) + task.context;
      } else if (const std::string name = host_.name_of(call);
                 name != "aclrtRecordEvent" && name != "aclrtStreamWaitEvent") {
        return;
      }
    }
    const std::string digits = fmt::format("{}", id);
    host_lane_.flow_start(asked.thread, host_.folder.clock.host_wall(launch), digits);
    lane.flow_end(task.key.stream, device_.wall(task.start), digits);
  }

  void write_task(const DeviceTask& task, Lane& lane) {
    name_stream(task.key.stream, lane);
    const std::string type = type_of(device_, task);
    const Nanos start = device_.wall(task.start);
    const HostTask* asked = task.host;
    lane.slice(
        task.key.stream, task.op != nullptr ? host_.texts[task.op->name] : type, start,
        task.micros(),
        fmt::format(
            R"("Model Id":{},"Task Type":{},"Physic Stream Id":{},"Task Id":{},"Batch Id":{},"Subtask Id":{},"connection_id":{})",
            asked != nullptr ? asked->model : kNoId, json_text(type), task.key.stream,
            task.key.task, task.key.batch, task.context,
            asked != nullptr ? asked->connection() : kNone));
    if (asked != nullptr && task.run == 0) write_flow(task, *asked, lane);
  }

  void write_copy(const Copy& copy, Lane& lane) const {
    name_stream(copy.key.stream, lane);
    const auto at = [&](Moment time) { return micros_text(device_.wall(time)); };
    lane.slice(
        copy.key.stream, "MemcopyAsync", device_.wall(copy.start), (copy.end - copy.start) / 1000,
        fmt::format(
            R"("Task Type":"other","Stream Id":{},"Task Id":{},"Receive Time":"{}","Start Time":"{}","End Time":"{}")",
            copy.key.stream, copy.key.task, at(copy.received), at(copy.start), at(copy.end)));
  }

  /// Each group has a thread for its collectives, then one for each plane.
  void write_collectives() {
    std::map<uint64_t, std::vector<const Collective*>> groups;
    for (const auto* collectives : {&device_.collectives, &device_.kfc_collectives}) {
      for (const Collective& one : *collectives) groups[one.info.group].push_back(&one);
    }
    Lane planes = lane(kCollectives, "Communication");
    for (int64_t first = 0; const auto& [group, collectives] : groups) {
      planes.name_thread(first, fmt::format("Group {} Communication", host_.name_of(group)));
      int64_t last = first;
      for (const Collective* one : collectives) {
        write_collective(*one, first, planes);
        for (const TimedTransfer& transfer : one->transfers) {
          const int64_t thread = first + 1 + transfer.transfer.plane;
          if (!planes.knows_thread(thread))
            planes.name_thread(thread, fmt::format("Plane {}", transfer.transfer.plane));
          write_transfer(transfer, one->model, thread, planes);
          last = std::max(last, thread);
        }
      }
      first = last + 1;
    }
  }

  void write_collective(const Collective& one, int64_t thread, Lane& lane) {
    const Nanos start = device_.wall(one.start);
    lane.slice(
        thread, one.name, start, (one.end - one.start) / 1000,
        fmt::format(
            R"("rank_size":{},"connection_id":{},"model id":{},"data_type":"{}","alg_type":{},"count":{})",
            one.ranks, one.connection, one.model,
            name_or_number(Numbering::kCommunicationType, one.info.data_type),
            json_text(host_.name_of(one.info.algorithm)), one.info.count));
    if (one.connection == kNone) return;
    const Call& call = host_.calls[one.connection];
    const std::string id = std::to_string((int64_t{one.connection} << 32) - 1);
    host_lane_.flow_start(call.thread, host_.folder.clock.host_wall(call.begin), id);
    lane.flow_end(thread, start, id);
  }

  void write_transfer(const TimedTransfer& timed, uint32_t model, int64_t thread,
                      Lane& lane) const {
    const auto& [task, one, rate] = timed;
    const std::string name = host_.name_of(one.name);
    lane.slice(
        thread, name, device_.wall(task->start), task->micros(),
        fmt::format(
            R"j("notify_id":"{}","duration estimated(us)":{},"stream id":{},"task id":{},"context id":{},"task type":{},)j"
            R"j("src rank":{},"dst rank":{},"transport type":"{}","size(Byte)":{},"data type":"{}","link type":"{}",)j"
            R"j("bandwidth(GB/s)":{},"model id":{})j",
            one.notify, std::isfinite(one.estimate) ? one.estimate : 0, task->key.stream,
            task->key.task, task->context, json_text(name), one.rank, one.peer,
            name_or_number(Numbering::kTransport, one.transport), one.bytes,
            name_or_number(Numbering::kCommunicationType, one.data_type),
            name_or_number(Numbering::kLink, one.link), rate, model));
  }

  /// As in msprof a level is repeated every millisecond, but only so often.
  void write_levels(const Levels& levels, std::string_view name, std::string_view unit,
                    Lane& lane) const {
    constexpr Nanos kMillisecond = 1'000'000;
    int64_t repeats_left = 100'000;
    for (size_t i = 0; i < levels.size(); ++i) {
      const Nanos start = device_.wall(levels[i].first);
      const bool is_last = i + 1 == levels.size();
      const Nanos end =
          is_last ? device_.folder.end.value_or(start + 1000) : device_.wall(levels[i + 1].first);
      lane.level(name, start, unit, levels[i].second);
      for (Nanos time = start + kMillisecond; time + 1000 <= end && repeats_left-- > 0;
           time += kMillisecond) {
        lane.level(name, time, unit, levels[i].second);
      }
      if (is_last) lane.level(name, end, unit, levels[i].second);
    }
  }

  void write_power() {
    if (!Chips{4, 5, 7}.has(device_.folder.chip)) return;
    Lane frequency = lane(kFrequency, "AI Core Freq");
    write_levels(device_.power[0], "AI Core Freq", "MHz", frequency);
    Lane voltage = lane(kVoltage, "Voltage Info");
    write_levels(device_.power[1], "Aicore Voltage", "mV", voltage);
    write_levels(device_.power[2], "Bus Voltage", "mV", voltage);
  }

  void write_biu(const BiuSeries& series, Lane lane) const {
    const double scale = series.is_flow() ? 1 : biu_period(device_.folder);
    for (const BiuSample& sample : series.samples) {
      for (size_t i = 0; const char* name : series.names()) {
        lane.level(name, device_.wall(device_.moment(sample.count)),
                   series.is_flow() ? "flow" : "ratio", sample.values[i++] / scale);
      }
    }
  }

  const Device& device_;
  const Host& host_;
  EventList& events_;
  Lane& host_lane_;
};

}  // namespace

void write_timeline(const Captures& captures, Draft& file) {
  EventList events(file, "[");
  for (const auto& capture : captures) {
    Lane calls(events, capture->host.folder, kCann, "CANN");
    write_calls(*capture, calls);
    for (const Device& device : capture->devices) DeviceTimeline(device, events, calls).write();
  }
  events.close("]");
}

}  // namespace opgauge::ascend
