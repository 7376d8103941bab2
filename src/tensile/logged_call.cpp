#include "tensile/logged_call.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "base/values.h"

namespace opgauge::tensile {
namespace {

using enum Type;

std::string_view unquoted(std::string_view text) {
  text = trim(text);
  const bool is_quoted =
      text.size() > 1 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// A call's values in lower case, under the names of hipBLASLt's profile.
class Fields {
 public:
  void set(std::string_view name, std::string_view value) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kAliases{
        {{"sizem", "m"},
         {"sizen", "n"},
         {"sizek", "k"},
         {"batch", "batch_count"},
         {"transposea", "transa"},
         {"transposeb", "transb"},
         {"f", "function"},
         {"rocblas_function", "function"},
         {"r", "precision"}}};
    std::string key = lowercase(unquoted(name));
    for (const auto& [alias, usual] : kAliases) {
      if (key == alias) key = usual;
    }
    const std::string text = lowercase(unquoted(value));
    const auto [place, is_new] = values_.emplace(key, text);
    // Two processes that share a log can cut into each other's lines.
    if (!is_new && place->second != text) clashes_.push_back(key);
  }

  std::string text(const std::string& name, const std::string& otherwise = "") const {
    if (std::ranges::count(clashes_, name) > 0) throw InputError(name + " has two values");
    const auto found = values_.find(name);
    return found == values_.end() || found->second.empty() ? otherwise : found->second;
  }

  template <typename Read>
  auto value(const std::string& name, const std::string& otherwise, const Read& read) const {
    const std::string given = text(name, otherwise);
    if (given.empty()) throw InputError(name + " is missing");
    try {
      return read(given);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    }
  }

  int64_t count(const std::string& name, int64_t most, const std::string& otherwise = "") const {
    return value(name, otherwise,
                 [&](const std::string& one) { return read_integer(one, 1, most); });
  }

  Type type(const std::string& name, const std::string& otherwise) const {
    return value(name, otherwise, [](const std::string& one) {
      if (const auto type = find_type(one)) return *type;
      throw InputError(fmt::format("the type '{}' is not supported", clipped_value(one)));
    });
  }

  bool flag(const std::string& name) const { return value(name, "false", read_flag); }

 private:
  static std::string clipped_value(const std::string& text) { return text.substr(0, 40); }

  std::map<std::string, std::string> values_;
  std::vector<std::string> clashes_;
};

/// The precision in a name such as "rocblas_sgemm_strided_batched"; "" if it has none; nothing if
/// the function is no GEMM.
std::optional<std::string> precision_of_function(std::string_view function) {
  if (function.starts_with("rocblas_")) function.remove_prefix(8);
  if (function == "matmul") return "";
  const size_t at = function.find("gemm");
  if (at > 1 || (function.size() > at + 4 && function[at + 4] != '_')) return std::nullopt;
  return std::string(function.substr(0, at));
}

Type input_of(Type a, Type b, std::string_view compute) {
  if (compute == "xf32_r") return kX;
  if (compute == "f32_f16_r") return kH;
  if (compute == "f32_bf16_r") return kB;
  if (compute == "f32_f8_r" || compute == "f32_f8_fnuz_r") return kF8;
  if (a == b) return a;
  if (is_float8(a) && is_float8(b)) return a == kF8 ? kF8B8 : kB8F8;
  return bytes_of(a) > bytes_of(b) ? a : b;
}

Epilogue::Scale scale_of(const Fields& fields) {
  const auto mode = [&](const std::string& name) {
    const std::string text = fields.text(name, "0");
    if (text == "0" || text == "false") return Epilogue::Scale::kNone;
    if (text == "1" || text == "true") return Epilogue::Scale::kScalar;
    if (text == "2") return Epilogue::Scale::kVector;
    throw InputError(name + ": scaling by blocks is not supported");
  };
  return std::max(mode("scalea"), mode("scaleb"));
}

Epilogue epilogue_of(const Fields& fields, const ProblemType& type) {
  Epilogue epilogue{.scale_ab = scale_of(fields),
                    .scales_cd = fields.flag("scalec") || fields.flag("scaled"),
                    .scales_alpha = fields.flag("scalealpha_vector"),
                    .keeps_e = fields.flag("use_e"),
                    .is_gradient = fields.flag("gradient")};
  if (fields.flag("bias_vector")) {
    const Type usual = bytes_of(type.dest) > 1 ? type.dest : type.compute;
    const bool is_usual = fields.text("bias_type", "default") == "default";
    epilogue.bias = is_usual ? usual : fields.type("bias_type", "");
  }
  if (epilogue.bias && epilogue.is_gradient) {
    epilogue.bias_source = fields.value("bias_source", "d", [](const std::string& source) {
      return "ABD"[position_of("source", source, {"a", "b", "d"})];
    });
  }
  const std::string activation = fields.text("activation_type", "none");
  if (activation == "none") return epilogue;
  const std::vector<std::string> known{"relu", "gelu", "swish", "silu", "clamp", "sigmoid"};
  epilogue.activation = known[position_of("activation", activation, known)];
  if (epilogue.activation == "swish") epilogue.activation = "silu";
  if (epilogue.is_gradient) epilogue.activation.insert(0, "d");
  return epilogue;
}

ProblemType call_type(const Fields& fields, const std::string& precision) {
  const Type a = fields.type("a_type", precision);
  const Type b = fields.type("b_type", precision);
  const Type dest = fields.type("d_type", fields.text("c_type", precision));
  if (fields.type("c_type", std::string(name_of(dest))) != dest) {
    throw InputError("c_type and d_type differ, which Tensile does not support");
  }
  std::string compute = fields.text("compute_type");
  if (compute.starts_with("c_")) compute.erase(0, 2);
  if (a == kS && fields.text("math_mode") == "1") compute = "xf32_r";
  std::optional<Type> sum =
      compute.starts_with("f32_") && compute != "f32_c" ? kS : find_type(compute);
  if (!sum && !compute.empty()) sum = fields.type("compute_type", "");

  ProblemType type = problem_type_of(input_of(a, b, compute), dest, sum);
  type.stored = {a, b};
  for (const int side : {0, 1}) {
    type.transposes[side] =
        fields.value(side == 0 ? "transa" : "transb", "n",
                     [&](const std::string& text) { return read_transpose(text, type.input); });
  }
  type.epilogue = epilogue_of(fields, type);
  return type;
}

std::optional<Problem> problem_of(const Fields& fields, const std::string& usual_precision) {
  const auto named = precision_of_function(fields.text("function", "matmul"));
  if (!named) return std::nullopt;
  for (const char* mode : {"grouped_gemm", "swizzlea", "swizzleb"}) {
    const std::string value = fields.text(mode, "0");
    if (value != "0" && value != "false")
      throw InputError(fmt::format("{} is not supported", mode));
  }
  const GemmSize size{fields.count("m", kLargestDimension), fields.count("n", kLargestDimension),
                      fields.count("batch_count", kLargestDimension, "1"),
                      fields.count("k", kLargestDimension)};
  const std::string precision = fields.text("precision", named->empty() ? usual_precision : *named);
  return Problem{call_type(fields, precision), size,
                 fields.count("call_count", int64_t{1} << 40, "1")};
}

bool is_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && word[1] != '.' && std::isdigit(word[1]) == 0;
}

}  // namespace

std::optional<Problem> read_bench_command(std::string_view arguments, bool is_rocblas) {
  std::string spaced(arguments);
  std::ranges::replace(spaced, '\t', ' ');
  std::vector<std::string> words = split(spaced, ' ');
  std::erase(words, "");
  Fields fields;
  for (size_t i = 0; i < words.size(); ++i) {
    if (!is_option(words[i])) continue;
    const std::string_view word = std::string_view(words[i]).substr(words[i][1] == '-' ? 2 : 1);
    if (const size_t equals = word.find('='); equals != std::string_view::npos) {
      fields.set(word.substr(0, equals), word.substr(equals + 1));
    } else {
      fields.set(word, i + 1 < words.size() && !is_option(words[i + 1]) ? words[i + 1] : "true");
    }
  }
  // A logged line has strides and types, so one with strides alone was cut short. A typed one may
  // leave both to the program's defaults.
  const bool is_logged = !fields.text("lda").empty() || !fields.text("api_method").empty();
  const bool is_plain = is_rocblas && fields.text("function").find("_ex") == std::string::npos;
  const char* usual_precision = is_rocblas ? "f32_r" : "f16_r";
  return problem_of(fields, is_logged && !is_plain ? "" : usual_precision);
}

std::optional<Problem> read_profile_record(std::string_view fields) {
  Fields found;
  for (const std::string& field : split_outside_brackets(fields, ',')) {
    const size_t colon = field.find(':');
    if (colon != std::string::npos) found.set(field.substr(0, colon), field.substr(colon + 1));
  }
  return problem_of(found, "");
}

}  // namespace opgauge::tensile
