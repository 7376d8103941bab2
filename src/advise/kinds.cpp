#include "advise/kinds.h"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>

#include "base/text.h"

namespace opgauge {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

bool has(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return has(text, part); });
}

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string demangled(std::string_view name) {
  constexpr size_t kLongest = 4096;
  if (name.ends_with(".kd")) name.remove_suffix(3);
  std::string text(name);
  if (!name.starts_with("_Z") || name.size() > kLongest) return text;
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(text.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : text;
}

/// Libraries wrap their work in a few generic kernels, and name it in a template argument.
std::string_view telling_argument(std::string_view arguments) {
  while (!arguments.empty()) {
    const std::string_view word(arguments.begin(), std::ranges::find_if_not(arguments, is_in_word));
    arguments.remove_prefix(std::min(arguments.size(), word.size() + 1));
    if (word.starts_with("gpu_kernel") || word.ends_with("naryFunctor")) continue;
    const bool is_telling = has_any(word, {"Functor", "_functor", "cutlass_", "KernelImpl",
                                           "_kernel", "Gemm", "Attn", "Attention", "Fmha"}) ||
                            word.ends_with("Ops");
    if (is_telling) return word;
  }
  return {};
}

Kind kind_by_words(const std::string& name) {
  if (has_any(name, {"flash", "fmha", "attn", "attention"})) return Kind::kAttention;
  if (has_any(name, {"nchwtonhwc", "nhwctonchw", "transdata", "directcopy"})) return Kind::kLayout;
  if ((has(name, "conv") && !has(name, "convert")) ||
      has_any(name, {"fprop", "dgrad", "wgrad", "scudnn", "winograd", "implicitgemm"})) {
    return Kind::kConvolution;
  }
  if (has_any(name, {"gemm", "gemv", "matmul", "cijk", "nvjet", "mulmat"})) return Kind::kMatmul;
  if (has(name, "transpose")) return Kind::kLayout;
  if (has_any(name, {"adam", "multitensorapply", "foreach", "applymomentum"}))
    return Kind::kOptimizer;
  if (has_any(name, {"index", "gather", "scatter", "embedding", "slice"})) return Kind::kIndexing;
  if (has_any(name, {"elementwise", "tritonpoi"})) return Kind::kElementwise;
  if (has_any(name, {"norm", "softmax", "bnfw", "bnbw", "bntraining"})) return Kind::kNorm;
  if (has(name, "pool")) return Kind::kPooling;
  return has_any(name, {"reduce", "tritonred"}) ? Kind::kReduction : Kind::kOther;
}

const std::map<std::string, Kind>& kinds_by_name() {
  static const auto table = [] {
    std::map<std::string, Kind> kinds;
    const auto add = [&](Kind kind, std::string_view names) {
      for (const std::string& name : split(names, ' ')) kinds[name] = kind;
    };
    add(Kind::kElementwise,
        "abs add addcdiv addcmul addn adds axpy cast clamp clampmin clipbyvalue cos div divs "
        "dropout dropoutdomask elu eq equal erf exp fastgelu fill fills gelu gelugrad ge greater "
        "gt hardtanh hardswish leakyrelu le less log logicaland logicalnot lt maskedfill maximum "
        "minimum mul muls ne neg notequal oneslike pow pows realdiv reciprocal relu relugrad rsqrt "
        "rsub select sigmoid sigmoidgrad silu silugrad sin sqrt square sub swiglu swiglugrad swish "
        "swishgrad tanh tanhgrad threshold thresholdgrad where zeroslike");
    add(Kind::kMatmul, "addmm baddbmm bmm linear mm scaledmm");
    add(Kind::kOther, "normal");
    add(Kind::kLayout, "copy tensormove");
    add(Kind::kReduction, "amax amin argmax argmin max mean min sum");
    return kinds;
  }();
  return table;
}

}  // namespace

std::string short_name(std::string_view name) {
  if (name.starts_with("Mem") || name.starts_with('[')) return std::string(name);
  // Tensile lists every setting after the layouts, the types and the tile.
  if (name.starts_with("Cijk_") && has(name, "_MT")) {
    return std::string(name.substr(0, name.find('_', name.find("_MT") + 1)));
  }
  std::string text = demangled(name);
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  if (const size_t at = text.find(kAnonymous); at < text.find('<'))
    text.erase(at, kAnonymous.size());
  const size_t end = std::min(text.size(), text.find_first_of("<(", 1));
  const bool may_be_function =
      std::isalpha(static_cast<unsigned char>(text[0])) != 0 || text[0] == '_';
  if (end == text.size() || !may_be_function) return text;
  std::string_view base = trim(std::string_view(text).substr(0, end));
  base.remove_prefix(base.find_last_of(": ") + 1);
  if (base.empty()) return text;
  const bool is_generic =
      base.starts_with("Kernel") || base == "kernel" || base == "device_kernel" ||
      has_any(base, {"elementwise_kernel", "reduce_kernel", "multi_tensor_apply_kernel"});
  const std::string_view inner =
      is_generic ? telling_argument(std::string_view(text).substr(end)) : "";
  if (inner.empty()) return std::string(base);
  if (!has(base, "_kernel") || base == "device_kernel") return std::string(inner);
  const std::string_view family =
      has(base, "elementwise") ? "elementwise" : base.substr(0, base.rfind('_'));
  return std::string(family) + "<" + std::string(inner) + ">";
}

std::string plain_name(std::string_view name) {
  std::string plain = lowercase(name.substr(0, name.find('<')).find("::") != kNowhere
                                    ? name.substr(name.find("::") + 2)
                                    : name);
  std::erase_if(plain, [](unsigned char c) { return std::isalnum(c) == 0; });
  for (const std::string_view prefix : {"native", "cudnn", "miopen", "mkldnn", "inplace"}) {
    if (plain.starts_with(prefix)) plain.erase(0, prefix.size());
  }
  if (plain.size() > 2 && plain[plain.size() - 2] == 'v' && plain.back() <= '9') {
    plain.resize(plain.size() - 2);
  }
  if (const size_t at = plain.find("backward"); at != kNowhere)
    plain = plain.substr(0, at) + "grad";
  return plain;
}

Kind kind_of(std::string_view name) {
  const std::string label = short_name(name);
  // These only wrap the operators that do the work.
  if (label.starts_with("autograd::") || label.ends_with("Backward0")) return Kind::kOther;
  const std::string plain = plain_name(label);
  if (const auto known = kinds_by_name().find(plain); known != kinds_by_name().end()) {
    return known->second;
  }
  return kind_by_words(plain);
}

}  // namespace opgauge
