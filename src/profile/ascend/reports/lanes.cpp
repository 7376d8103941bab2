#include "profile/ascend/reports/lanes.h"

#include <fmt/core.h>

#include "profile/export/export.h"

namespace opgauge::ascend {

Lane::Lane(EventList& events, const Folder& folder, int index, std::string name)
    : events_(events),
      device_(folder.device),
      index_(index),
      process_((folder.process << 10) + (index << 5) + (folder.device & 31)),
      name_(std::move(name)) {}

void Lane::describe(std::string_view what, int64_t thread, std::string_view key,
                    std::string_view value) {
  events_.add(fmt::format(R"({{"name":"{}","pid":{},"tid":{},"args":{{"{}":{}}},"ph":"M"}})", what,
                          process_, thread, key, value));
}

void Lane::introduce() {
  if (std::exchange(is_introduced_, true)) return;
  describe("process_name", 0, "name", json_text(name_));
  describe("process_labels", 0, "labels",
           device_ == kNone ? R"("CPU")" : fmt::format(R"("NPU {}")", device_));
  describe("process_sort_index", 0, "sort_index", std::to_string(index_));
}

void Lane::name_thread(int64_t thread, std::string_view name) {
  introduce();
  if (!threads_.insert(thread).second) return;
  describe("thread_name", thread, "name", json_text(name));
  describe("thread_sort_index", thread, "sort_index", std::to_string(thread));
}

void Lane::slice(int64_t thread, std::string_view name, Nanos start, double micros,
                 std::string_view arguments) {
  introduce();
  const bool has_arguments = !arguments.empty();
  events_.add(fmt::format(R"({{"name":{},"pid":{},"tid":{},"ts":"{}","dur":{},{}{}{}"ph":"X"}})",
                          json_text(name), process_, thread, micros_text(start), micros,
                          has_arguments ? R"("args":{)" : "", arguments,
                          has_arguments ? "}," : ""));
}

void Lane::level(std::string_view name, Nanos time, std::string_view unit, double value) {
  introduce();
  events_.add(
      fmt::format(R"({{"name":"{}","ts":"{}","pid":{},"tid":0,"args":{{"{}":{}}},"ph":"C"}})", name,
                  micros_text(time), process_, unit, value));
}

void Lane::flow_start(int64_t thread, Nanos time, std::string_view id) {
  events_.add(fmt::format(
      R"({{"name":"HostToDevice{0}","ph":"s","cat":"HostToDevice","id":"{0}","pid":{1},"tid":{2},"ts":"{3}"}})",
      id, process_, thread, micros_text(time)));
}

void Lane::flow_end(int64_t thread, Nanos time, std::string_view id) {
  events_.add(fmt::format(
      R"({{"name":"HostToDevice{0}","ph":"f","cat":"HostToDevice","id":"{0}","pid":{1},"tid":{2},"ts":"{3}","bp":"e"}})",
      id, process_, thread, micros_text(time)));
}

}  // namespace opgauge::ascend
