#pragma once

#include <string>
#include <string_view>

namespace opgauge {

/// 32 hexadecimal digits that name the content. Not proof against a forger.
std::string digest_of(std::string_view content);

}  // namespace opgauge
