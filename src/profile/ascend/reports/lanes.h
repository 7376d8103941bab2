#pragma once

#include <set>
#include <string>
#include <string_view>

#include "profile/ascend/device.h"
#include "profile/export/event_list.h"

namespace opgauge::ascend {

/// A process of msprof's timeline. It is named when it gets its first event.
class Lane {
 public:
  Lane(EventList& events, const Folder& folder, int index, std::string name);

  void name_thread(int64_t thread, std::string_view name);

  /// `arguments` are the members of a JSON object.
  void slice(int64_t thread, std::string_view name, Nanos start, double micros,
             std::string_view arguments = {});
  void level(std::string_view name, Nanos time, std::string_view unit, double value);

  /// The two ends of an arrow from a launch to what it started.
  void flow_start(int64_t thread, Nanos time, std::string_view id);
  void flow_end(int64_t thread, Nanos time, std::string_view id);

  bool knows_thread(int64_t thread) const { return threads_.contains(thread); }

 private:
  void introduce();
  void describe(std::string_view what, int64_t thread, std::string_view key,
                std::string_view value);

  EventList& events_;
  int32_t device_;
  int index_;
  int64_t process_;
  std::string name_;
  bool is_introduced_ = false;
  std::set<int64_t> threads_;
};

/// Computing, communication, the part of it that nothing hides, and free time.
void write_overlap(const Device& device, Lane& lane);

}  // namespace opgauge::ascend
