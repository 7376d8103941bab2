#include <gtest/gtest.h>

#include <stdexcept>

#include "tensile/nodes.h"
#include "tensile/planner.h"
#include "tensile/size_grid.h"

namespace opgauge::tensile {
namespace {

std::string first_file(const Target& target, bool stream_k) {
  const Settings settings{.stream_k = stream_k,
                          .candidates_per_size = 40,
                          .is_genetic = target.has_ductile,
                          .clustering = Settings::Clustering::kAllTogether};
  const ProblemType type = settings.problem_type();
  const Prior prior = read_prior("");
  Warnings warnings;
  const Planner planner({{type, {32, 32, 1, 8192}}, {type, {8192, 8192, 1, 8192}}},
                        {gpu_named("gfx942"), &target}, settings, prior, {}, warnings);
  return planner.text_of(0);
}

bool knows(const Target& target, const std::string& name) {
  return target.spelling_of(name) == name ||
         target.parameters.find("=" + name + " ") != std::string_view::npos;
}

/// An unknown name, or a list where a group wants one value, stops a whole run.
void expect_valid_group(const Target& target, const YamlNode& group) {
  EXPECT_GT(group.children.size(), 40U);
  for (const YamlNode& entry : group.children) {
    for (const YamlNode& member : members_of(entry)) {
      EXPECT_TRUE(knows(target, member.key)) << member.key;
      const size_t numbers = member.key == "MatrixInstruction" ? 9
                             : member.key == "WorkGroup"       ? 3
                                                               : 0;
      EXPECT_EQ(member.children.size(), numbers) << member.key;
    }
  }
}

TEST(TuningFile, IsYamlWithOnlyItsTargetsNames) {
  for (const Target& target : targets()) {
    for (const bool stream_k : {false, true}) {
      const YamlNode root = parse_yaml(first_file(target, stream_k));
      EXPECT_EQ(find_member(root, "Backend") != nullptr, target.has_ductile);
      const YamlNode& search = member_of(root, "BenchmarkProblems").children.at(0).children.at(1);
      for (const YamlNode& item : items_of(member_of(search, "ForkParameters"))) {
        const YamlNode& list = item.children.at(0);
        if (list.key == "Groups") expect_valid_group(target, list.children.at(0));
        EXPECT_TRUE(list.key == "Groups" || knows(target, list.key)) << list.key;
      }
    }
  }
}

TEST(TuningFile, IsNotWrittenWithANameThatTheTargetLacks) {
  Target target = target_named("hipblaslt-0.12");
  std::string parameters(target.parameters);
  parameters.erase(parameters.find(" SourceSwap"), std::string_view(" SourceSwap").size());
  target.parameters = parameters;
  EXPECT_THROW(first_file(target, false), std::logic_error);
}

TEST(SizeGrid, HasAsManySizesAsAmdsGenerator) {
  const auto counts = [](int compute_units) {
    std::vector<size_t> found;
    for (int density = 1; density <= 5; ++density) {
      found.push_back(grid_sizes({.grid_density = density}, compute_units).size());
    }
    return found;
  };
  EXPECT_EQ(counts(256), (std::vector<size_t>{18116, 5400, 3339, 1823, 1649}));
  EXPECT_EQ(counts(304), (std::vector<size_t>{20018, 5940, 3637, 1988, 1820}));
}

}  // namespace
}  // namespace opgauge::tensile
