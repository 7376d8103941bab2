#include "advise/work/units.h"

#include <algorithm>

namespace opgauge {
namespace {

/// No framework nests deeper. A damaged trace might, and each task would climb all the way.
constexpr int kDeepest = 64;

constexpr const char* kNoShapes = "no shapes are recorded";
constexpr const char* kNoCounterpart = "it has no counterpart here";

/// These do work only for some arguments, and then in an operator inside them.
bool only_passes_on(std::string_view name) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"_to_copy", "clone", "contiguous", "dropout", "flatten", "full", "is_nonzero", "item",
       "new_zeros", "ones", "reshape", "to", "type_as", "zeros"});
  return name.ends_with("_like") ||
         std::ranges::count(kNames, name.substr(name.find("::") + 2)) > 0;
}

std::string commonest_type(const Profile& profile) {
  std::map<std::string, int> counts{{"float32", 0}};
  for (const CallSignature& signature : profile.signatures) {
    const Operands operands(profile, signature);
    if (is_usual_float(operands.input(0))) ++counts[operands.input(0).type];
  }
  return std::ranges::max_element(counts, {}, [](const auto& one) { return one.second; })->first;
}

}  // namespace

Units::Units(const Profile& profile)
    : profile_(profile), has_builtin_(profile.texts.size()), wraps_(profile.operators.size()) {
  for (TextId id = 0; id < has_builtin_.size(); ++id)
    has_builtin_[id] = has_aten_builtin(profile.texts[id]);
  // From the last, since an operator comes after those around it.
  for (size_t index = wraps_.size(); index-- > 0;) {
    const HostEvent& call = profile.operators[index];
    if (call.parent == kNone) continue;
    const Translation* builtin = builtin_of(call);
    // An add inside another operator is its bias.
    if (wraps_[index] ||
        (builtin != nullptr && builtin->op != "add" &&
         profile.texts[profile.operators[call.parent].name] != "aten::_convolution"))
      wraps_[call.parent] = true;
  }
}

const Translation* Units::translate(Way way, TextId name, uint32_t signature, TextId parent) {
  const auto [place, is_new] = known_.try_emplace({way, name, signature, parent});
  MaybeTranslation& found = place->second;
  if (is_new) {
    const RecordedCall call{profile_.texts[name], profile_.texts[parent],
                            Operands(profile_, profile_.signatures[signature])};
    if (way == Way::kReplay && usual_type_.empty()) usual_type_ = commonest_type(profile_);
    found = way == Way::kBuiltin  ? aten_builtin(call)
            : way == Way::kReplay ? aten_replay(call, usual_type_)
                                  : ascend_counterpart(call);
  }
  return found ? &*found : nullptr;
}

const Translation* Units::builtin_of(const HostEvent& call) {
  if (!has_builtin_[call.name]) return nullptr;
  return translate(Way::kBuiltin, call.name, call.signature,
                   call.parent == kNone ? 0 : profile_.operators[call.parent].name);
}

Units::Unit Units::of(const Task& task) {
  const TextId name = profile_.operator_of(task);
  if (profile_.vendor != Vendor::kAscend && task.caller != kNone) return of_nested(task);
  Unit unit{.name = profile_.texts[name], .obstacle = kNoShapes};
  if (profile_.signatures[task.signature].input_shapes == 0) return unit;
  unit.obstacle = kNoCounterpart;
  if (profile_.vendor == Vendor::kAscend)
    unit.translation = translate(Way::kAscend, name, task.signature, 0);
  return unit;
}

Units::Unit Units::of_nested(const Task& task) {
  Unit builtin;
  int32_t outermost = kNone;
  int32_t index = task.caller;
  for (int depth = 0; index != kNone && !wraps_[index] && depth < kDeepest; ++depth) {
    const HostEvent& call = profile_.operators[index];
    const std::string_view name = profile_.texts[call.name];
    if (const Translation* found = builtin_of(call)) {
      builtin = {name, index, found};
      outermost = kNone;
    } else if (is_replayed(name) && !only_passes_on(name)) {
      outermost = index;
    }
    index = call.parent;
  }
  // An add that is a part of some larger operator goes with that.
  if (builtin.translation != nullptr && (builtin.translation->op != "add" || outermost == kNone))
    return builtin;
  const int32_t chosen = outermost == kNone ? task.caller : outermost;
  const HostEvent& call = profile_.operators[chosen];
  Unit unit{profile_.texts[call.name], chosen};
  if (outermost == kNone) {
    unit.obstacle = wraps_[chosen] || is_replayed(unit.name) ? "it is time around other operators"
                                                             : kNoCounterpart;
    return unit;
  }
  unit.translation = translate(Way::kReplay, call.name, call.signature, 0);
  unit.obstacle = call.signature == 0 ? kNoShapes : "its arguments are not all recorded";
  return unit;
}

}  // namespace opgauge
