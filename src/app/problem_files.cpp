#include "app/problem_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "app/python.h"
#include "base/document.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

std::optional<fs::path> beside_task(const std::string& reference, const char* name) {
  const fs::path folder = fs::path(reference).parent_path();
  std::error_code error;
  const bool is_task =
      fs::path(reference).filename() == "reference.py" && fs::exists(folder / "task.yml", error);
  return is_task && fs::exists(folder / name, error) ? std::optional(folder / name) : std::nullopt;
}

std::string as_shape(const YamlNode& one) {
  std::vector<std::string> pairs;
  for (const YamlNode& field : one.children) {
    std::vector<std::string> items;
    items.reserve(field.children.size());
    for (const YamlNode& item : field.children) items.push_back(item.text);
    pairs.push_back(fmt::format(
        "{}={}", field.key,
        field.kind == YamlNode::Kind::kList ? "[" + join(items, ",") + "]" : field.text));
  }
  if (one.kind == YamlNode::Kind::kMap && !pairs.empty()) return join(pairs, ",");
  throw InputError(fmt::format("line {}: a case must be NAME: VALUE pairs", one.line));
}

}  // namespace

std::string resolve_reference(const std::string& text) {
  std::string reference = text;
  std::error_code error;
  if (fs::is_directory(text, error)) {
    reference = fs::path(text) / "reference.py";
  } else if (fs::path(text).filename() == "task.yml") {
    reference = fs::path(text).replace_filename("reference.py");
  }
  if (!is_python_target(reference)) {
    throw InputError(
        fmt::format("reference '{}': expected FILE.py[:FUNCTION], MODULE:FUNCTION or a problem's "
                    "folder. It must "
                    "be Python, so that it can be run in float64",
                    text));
  }
  if (const auto file = file_of_target(reference)) require_file("reference", *file);
  return reference;
}

std::string operator_name_for(const std::string& reference) {
  if (!reference.ends_with(".py")) return reference.substr(reference.rfind(':') + 1);
  const fs::path file = fs::absolute(reference).lexically_normal();
  return file.filename() == "reference.py" ? file.parent_path().filename() : file.stem();
}

std::vector<std::string> listed_cases(const std::string& reference,
                                      const std::vector<std::string>& sections) {
  constexpr int64_t kMostBytes = 1 << 20;
  const auto task = beside_task(reference, "task.yml");
  if (!task) return {};
  const std::string text = read_document(*task, kMostBytes);
  std::vector<std::string> shapes;
  try {
    for (const YamlNode& section : parse_yaml(text).children) {
      if (std::ranges::count(sections, section.key) == 0) continue;
      for (const YamlNode& one : section.children) {
        const std::string shape = as_shape(one);
        if (std::ranges::count(shapes, shape) == 0) shapes.push_back(shape);
      }
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, {}", task->string(), error.what()));
  }
  return shapes;
}

std::optional<std::string> submission_beside(const std::string& reference) {
  return beside_task(reference, "submission.py");
}

}  // namespace opgauge
