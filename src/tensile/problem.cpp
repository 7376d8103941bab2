#include "tensile/problem.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace opgauge::tensile {
namespace {

using enum Type;

struct TypeFacts {
  std::string_view name;
  int bytes;
  Type usual_dest;
  Type usual_compute;
  std::string_view aliases;  ///< Between spaces.
};

constexpr std::array<TypeFacts, 13> kTypes{{
    {"S", 4, kS, kS, " f32_r f32 fp32 float32 float single "},
    {"D", 8, kD, kD, " f64_r f64 fp64 float64 double "},
    {"C", 8, kC, kC, " f32_c complex64 "},
    {"Z", 16, kZ, kZ, " f64_c complex128 "},
    {"H", 2, kH, kS, " f16_r f16 fp16 float16 half "},
    {"B", 2, kB, kS, " bf16_r bf16 bfloat16 "},
    {"I8", 1, kI, kI, " i8_r int8 "},
    {"I", 4, kI, kI, " i32_r i32 int32 "},
    {"X", 4, kS, kS, " xf32_r xf32 tf32 "},
    {"F8", 1, kF8, kS, " f8n f8_r f8_fnuz_r fp8 "},
    {"B8", 1, kB8, kS, " b8n bf8_r bf8_fnuz_r bf8 "},
    {"F8B8", 1, kB8, kS, " f8b8n "},
    {"B8F8", 1, kB8, kS, " b8f8n "},
}};

const TypeFacts& facts_of(Type type) { return kTypes[static_cast<size_t>(type)]; }

std::string epilogue_text(const Epilogue& epilogue) {
  constexpr std::array kScales{"", " scaleAB", " scaleAB=vector"};
  std::string text;
  if (epilogue.bias) text += fmt::format(" bias={}", name_of(*epilogue.bias));
  if (epilogue.bias_source != 'D') text += fmt::format(" from={}", epilogue.bias_source);
  if (!epilogue.activation.empty()) text += " " + epilogue.activation;
  text += kScales[static_cast<size_t>(epilogue.scale_ab)];
  if (epilogue.scales_cd) text += " scaleCD";
  if (epilogue.scales_alpha) text += " scaleAlpha";
  if (epilogue.keeps_e) text += " aux";
  if (epilogue.is_gradient) text += " gradient";
  return text;
}

}  // namespace

std::string_view name_of(Type type) { return facts_of(type).name; }
int bytes_of(Type type) { return facts_of(type).bytes; }

std::optional<Type> find_type(std::string_view name) {
  const std::string word = lowercase(trim(name));
  if (word.find(' ') != std::string::npos) return std::nullopt;
  for (size_t i = 0; i < kTypes.size(); ++i) {
    const bool is_alias = kTypes[i].aliases.find(" " + word + " ") != std::string_view::npos;
    if (is_alias || word == lowercase(kTypes[i].name)) return static_cast<Type>(i);
  }
  return std::nullopt;
}

Type type_named(std::string_view name) {
  if (const auto type = find_type(name)) return *type;
  throw InputError(unknown_name("type", name, names_of(kTypes)));
}

Type stored_as(Type input, int side) {
  if (input == kF8B8) return side == 0 ? kF8 : kB8;
  if (input == kB8F8) return side == 0 ? kB8 : kF8;
  return input == kX ? kS : input;
}

std::string ProblemType::short_name() const {
  return fmt::format("{}{}{}_{}{}", name_of(input), name_of(dest), name_of(compute), transposes[0],
                     transposes[1]);
}

std::string ProblemType::name() const {
  std::string text = short_name();
  for (const int side : {0, 1}) {
    if (converts(side)) text += fmt::format(" {}={}", "AB"[side], name_of(stored[side]));
  }
  return text + epilogue_text(epilogue);
}

ProblemType problem_type_of(Type input, std::optional<Type> dest, std::optional<Type> compute) {
  // Some write reduced precision as the compute type, as the logs do.
  if (input == kS && compute == kX) input = kX;
  ProblemType type{.input = input,
                   .stored = {stored_as(input, 0), stored_as(input, 1)},
                   .dest = dest.value_or(facts_of(input).usual_dest),
                   .compute = compute.value_or(facts_of(input).usual_compute)};
  if (input == kX && type.dest == kX) type.dest = kS;
  // The instructions always accumulate in 32 bits, and TensileLite reads these the same way.
  if (type.compute == input && (input == kX || bytes_of(input) < 4)) {
    type.compute = facts_of(input).usual_compute;
  }
  return type;
}

char read_transpose(std::string_view text, Type input) {
  const std::string letter = lowercase(trim(text));
  if (letter == "n" || letter == "false") return 'N';
  if (letter == "t" || letter == "true") return 'T';
  if (letter == "c") return is_complex(input) ? 'C' : 'T';
  throw InputError(fmt::format("expected N, T or C, not '{}'", text));
}

std::string size_text(const GemmSize& size) {
  return fmt::format("[{}, {}, {}, {}]", size.m, size.n, size.batch, size.k);
}

}  // namespace opgauge::tensile
