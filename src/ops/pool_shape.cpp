#include "ops/pool_shape.h"

#include <fmt/core.h>

#include <limits>

#include "base/error.h"

namespace opgauge {
namespace {

const std::vector<std::string> kReductions{"max", "min", "avg", "sum"};
const std::vector<std::string> kIndexBases{"none", "plane", "tensor"};

DType read_type(SettingsReader& reader, const std::string& name, DType fallback) {
  const auto text = reader.text(name);
  return text ? parse_dtype(*text) : fallback;
}

IndexBase read_index(SettingsReader& reader) {
  const std::string text = reader.text("index").value_or("none");
  if (text == "tensor") return IndexBase::kTensor;
  const size_t chosen = reader
                            .choice("index", {"0", "1", "none", "plane", "false", "true", "no",
                                              "yes", "off", "on", "tensor"})
                            .value_or(0);
  return chosen % 2 == 1 ? IndexBase::kPlane : IndexBase::kNone;
}

void check_types(const PoolShape& s) {
  if (is_integer(s.out_type)) throw InputError("out_type must be a floating-point type");
  if (is_integer(s.compute_type) || size_of(s.compute_type) == 1 ||
      !holds(s.compute_type, s.in_type)) {
    throw InputError(fmt::format(
        "compute_type must be a floating-point type of 16 bits or more that holds {}, not {}",
        info(s.in_type).name, info(s.compute_type).name));
  }
  if (s.index_type != DType::kInt32 && s.index_type != DType::kInt64) {
    throw InputError("index_type must be int32 or int64");
  }
}

void check_index(const PoolShape& s) {
  if (!s.has_index()) return;
  if (!s.selects()) throw InputError("only reduce=max and reduce=min have an index");
  const int64_t elements = s.tensor("x", s.in_type, s.n, s.c, &WindowAxis::size).elements();
  const int64_t largest = (s.index == IndexBase::kTensor ? elements : s.plane()) - 1;
  if (s.index_type == DType::kInt32 && largest > std::numeric_limits<int32_t>::max()) {
    throw InputError(fmt::format("the index reaches {}, which needs index_type=int64", largest));
  }
}

}  // namespace

PoolShape PoolShape::parse(std::string_view text, int rank, DType in_type) {
  SettingsReader reader(settings_from(text));
  PoolShape s{Windows::read(reader, rank, true),
              static_cast<Reduce>(reader.choice("reduce", kReductions).value_or(0)),
              reader.flag("ceil_mode").value_or(false),
              reader.flag("count_include_pad").value_or(true),
              reader.flag("nan").value_or(true),
              read_index(reader),
              in_type,
              read_type(reader, "out_type", in_type),
              read_type(reader, "compute_type", sum_type_of(in_type)),
              read_type(reader, "index_type", DType::kInt32)};
  reader.reject_unknown("key");
  s.fit(s.ceil_mode);
  s.require_real_taps();
  check_types(s);
  check_index(s);
  return s;
}

std::string PoolShape::text() const {
  std::string text = fmt::format("{}{},reduce={}", sizes_text(), window_text(),
                                 kReductions[static_cast<size_t>(reduce)]);
  const auto add_type = [&](const char* name, DType type, DType usual) {
    if (type != usual) text += fmt::format(",{}={}", name, info(type).name);
  };
  if (ceil_mode) text += ",ceil_mode=1";
  if (!count_include_pad) text += ",count_include_pad=0";
  if (has_index()) text += index == IndexBase::kPlane ? ",index=1" : ",index=tensor";
  if (!propagates_nan) text += ",nan=0";
  add_type("out_type", out_type, in_type);
  add_type("compute_type", compute_type, sum_type_of(in_type));
  add_type("index_type", index_type, DType::kInt32);
  return text + layout_text();
}

Settings PoolShape::attributes() const {
  Settings all = Windows::attributes();
  all.insert({{"reduce", kReductions[static_cast<size_t>(reduce)]},
              {"ceil_mode", ceil_mode ? "1" : "0"},
              {"count_include_pad", count_include_pad ? "1" : "0"},
              {"nan", propagates_nan ? "1" : "0"},
              {"index", kIndexBases[static_cast<size_t>(index)]},
              {"compute_type", std::string(info(compute_type).name)},
              {"index_type", std::string(info(index_type).name)}});
  return all;
}

}  // namespace opgauge
