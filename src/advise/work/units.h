#pragma once

#include <map>
#include <vector>

#include "advise/work/translation.h"

namespace opgauge {

/// Finds, for each task of a profile, the call that one case could stand for. ATen's operators
/// nest, and the innermost with a built-in operator is the one whose types and strides are final.
class Units {
 public:
  struct Unit {
    std::string_view name;
    int32_t call = kNone;  ///< Among the host's operators; none if each task is a call.
    const Translation* translation = nullptr;
    const char* obstacle = "";  ///< Why there is none.
  };

  explicit Units(const Profile& profile);

  Unit of(const Task& task);

 private:
  enum class Way : uint8_t { kBuiltin, kReplay, kAscend };

  const Translation* translate(Way way, TextId name, uint32_t signature, TextId parent);
  const Translation* builtin_of(const HostEvent& call);
  Unit of_nested(const Task& task);

  const Profile& profile_;
  std::string usual_type_;
  std::vector<bool> has_builtin_;  ///< By name.
  std::vector<bool> wraps_;        ///< By operator: whether a built-in one lies inside it.
  std::map<std::tuple<Way, TextId, uint32_t, TextId>, MaybeTranslation> known_;
};

}  // namespace opgauge
