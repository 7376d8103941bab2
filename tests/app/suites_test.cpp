#include <gmock/gmock.h>

#include "app/cases.h"
#include "app/sweep.h"
#include "base/error.h"
#include "base/text.h"
#include "device/cpu_device.h"
#include "ops/operators.h"
#include "support/temporary_folder.h"

namespace opgauge {
namespace {

Plan plan_of(const CompareRequest& request) {
  Python python(request, {});
  Discovery discovery(request.discovery, python);
  return plan_cases(request, CpuDevice(), python, discovery);
}

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::vector<std::string> planned(const CompareRequest& request) {
  std::vector<std::string> cases;
  for (const Case& one : plan_of(request).cases) {
    const Signature& signature = one.problem->signature();
    cases.push_back(signature.op + " " + signature.shape + " " +
                    std::string(info(signature.dtype).name) + " " +
                    std::to_string(one.part.value_or(SuitePart{}).count));
  }
  return cases;
}

std::vector<std::string> from_file(const std::string& name, const std::string& content,
                                   CompareRequest request = {}) {
  const TemporaryFolder folder;
  request.suites = {folder.write(name, content)};
  return planned(request);
}

TEST(Sweep, ExpandsEachKindOfRange) {
  EXPECT_THAT(expand_sweeps("m=64..300*2,n=8"), ElementsAre("m=64,n=8", "m=128,n=8", "m=256,n=8"));
  EXPECT_THAT(expand_sweeps("1..2x10..30+20"), ElementsAre("1x10", "1x30", "2x10", "2x30"));
  EXPECT_THAT(expand_sweeps("8x4+4"), ElementsAre("8x4+4"));
  EXPECT_EQ(expand_sweeps("1..72057594037927936*72057594037927936").size(), 2);
}

TEST(Sweep, RefusesRangesThatNeverEndOrAreTooLong) {
  for (const char* bad : {"8..4", "1..8*1", "0..8*2", "1..8+0", "..8", "1..", "1...8", "1..8*",
                          "1..99999999999999", "1..200x1..200", "1..99999999999999999999"}) {
    EXPECT_THROW(expand_sweeps(bad), InputError) << bad;
  }
}

TEST(Suite, Resnet50HasItsLayersAndItsFlops) {
  int64_t calls = 0;
  double flops = 0;
  const std::vector<Case> cases = plan_of({.operators = {"conv2d"}, .suites = {"resnet50"}}).cases;
  for (const Case& one : cases) {
    const int64_t count = one.part.value_or(SuitePart{}).count;
    calls += count;
    flops += static_cast<double>(count) * one.problem->signature().flops;
  }
  EXPECT_EQ(cases.size(), 23);
  EXPECT_EQ(calls, 53);
  EXPECT_NEAR(flops / 2, 4.09e9, 0.01e9);
  EXPECT_THAT(planned({.operators = {"pool2d"}, .suites = {"ResNet50,batch=8,layout=NHWC"}})[1],
              "pool2d n=8,c=2048,h=7,w=7,window=7,stride=1,pad=0,reduce=avg,layout=nhwc float32 1");
}

TEST(Suite, LlmDecodeReadsEveryWeightOnce) {
  double weights = 0;
  for (const Case& one : plan_of({.suites = {"llm-decode,context=1"}, .dtypes = {"int8"}}).cases) {
    weights += static_cast<double>(one.part.value_or(SuitePart{}).count *
                                   one.problem->signature().inputs[1].elements());
  }
  EXPECT_NEAR(weights, 6.61e9, 0.01e9);
}

TEST(Suite, EveryWayOfSavingItReadsAlike) {
  const std::string plain = "op,shape,count\nmatmul,\"m=1,n=2,k=3\",4\nmatmul,5x6x7,\n";
  std::string utf16 = "\xff\xfe";
  for (const char c : plain) utf16 += {c, '\0'};
  for (const auto& [name, content] : std::vector<std::pair<std::string, std::string>>{
           {"a.csv", plain},
           {"a.csv", utf16},
           {"a.csv",
            "\xef\xbb\xbfMy "
            "\"layers;\r\n\r\nOperator;Shape;Calls;\r\nMatMul;m=1,n=2,k=3;4,0\r\n;;\r\nmatmul; "
            "5X6X7 ;1"},
           {"a.txt",
            "# "
            "sizes\rm\tn\tk\top\tcount\r1\t2\t3\tmatmul\t1\r5."
            "0\t6\t7\tmatmul\r1\t2\t3\tmatmul\t3\r"},
           {"a.csv",
            ",op,shape,count,name\n0,matmul,1x2x3,4,\"two\nlines\"\n,op,shape,count,name\n1,matmul,"
            "5x6x7\n2,add,9,0\n"},
           {"a.yaml", "op: matmul\ncases:\n  - shape: m=1,n=2,k=3\n    count: 4\n  - [5, 6, 7]\n"},
           {"a",
            "- &first {op: matmul, m: 1, n: 2, k: 3, calls: 4}\n- {<<: *first, m: 5, n: 6, k: 7, "
            "calls: 1}\n---\n"},
           {"a.json", R"({"cases": [{"op": "matmul", "shape": {"m": 1, "n": 2, "k": 3}, "count": 4},
                                    {"OP": "matmul", "shape": "5x6x7"}]})"}}) {
    EXPECT_THAT(from_file(name, content),
                ElementsAre("matmul 1x2x3 float32 4", "matmul 5x6x7 float32 1"))
        << content;
  }
}

TEST(Suite, ReadsAnExponentThatLostNoDigits) {
  EXPECT_THAT(from_file("a.csv", "op,m,n,k,count\nmatmul,1.024E+03,1,1,1.2000e3\n"),
              ElementsAre("matmul 1024x1x1 float32 1200"));
}

TEST(Suite, SaysWhichColumnsItIgnores) {
  const TemporaryFolder folder;
  const Plan plan =
      plan_of({.suites = {folder.write("a.csv", "op,shape,Time us,trans\nmatmul,4,1.5,NT\n")}});
  EXPECT_EQ(plan.cases.at(0).problem->signature().shape, "m=4,n=4,k=4,trans=NT");
  EXPECT_THAT(plan.warnings, ElementsAre(HasSubstr("'time_us' of matmul")));
}

TEST(Suite, KnowsEveryKeyThatAnOperatorReads) {
  for (const Operator& op : operators()) {
    if (op.keys.empty()) continue;
    EXPECT_THAT([&] { make_problem(op, "unheard_of=1", DType::kFloat32); },
                ThrowsMessage<InputError>(HasSubstr("(choices: " + join(op.keys, ", ") + ")")));
  }
}

TEST(Suite, TheCommandLineGivesTheOperatorAndOverridesTheType) {
  EXPECT_THAT(from_file("a.csv", "shape\nm=1..2,n=2,k=3\n", {.operators = {"matmul"}}),
              ElementsAre("matmul 1x2x3 float32 1", "matmul 2x2x3 float32 1"));
  const std::string typed = "op,shape,dtype\nadd,4,bf16\nmatmul,4,int8\n";
  EXPECT_THAT(from_file("a.csv", typed), ElementsAre("add 4 bfloat16 1", "matmul 4x4x4 int8 1"));
  EXPECT_THAT(from_file("a.csv", typed, {.operators = {"add"}, .dtypes = {"fp16", "fp32"}}),
              ElementsAre("add 4 float16 1", "add 4 float32 1"));
}

TEST(Suite, AMistakeIsNamedWithItsFileAndLine) {
  std::string laughs = "- &a0 [1, 1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int i = 1; i < 12; ++i) {
    laughs += "- &a" + std::to_string(i) + " [";
    for (int copy = 0; copy < 9; ++copy) laughs += "*a" + std::to_string(i - 1) + ",";
    laughs += "]\n";
  }
  for (const auto& [name, content, words] : std::vector<std::array<std::string, 3>>{
           {"a.csv", "", "a.csv, line 1: found no header"},
           {"a.csv", "op,shape\n", "a.csv lists no case"},
           {"a.csv", "op,shape\n\nmatmul,m=1,n=2,k=3\n",
            "line 3: 4 cells under a header of 2; put a shape"},
           {"a.csv", "op,shape,name\nmatmul,4x4x4,trans=NT\n",
            "line 2: 'trans=NT' stands under 'name'"},
           {"a.csv", "op,shape\nadd,\"4\nadd,5\n", "line 2: a quote is never closed"},
           {"a.csv", "op;shape;count\nadd;4;1.000\n", "line 2: count must be a whole number"},
           {"a.csv", "op,shape,cuont\nmatmul,4,2\n",
            "a.csv, line 2: unknown field 'cuont'; did you mean 'count'?"},
           {"a.csv", "op,shape,count,calls\nadd,4,1,2\n", "line 2: 'count' is given twice"},
           {"a.csv", "op,shape,count\nadd,4,1.23E+07\n", "line 2: count must be a whole number"},
           {"a.csv", "shape\n4\n", "line 2: no operator"},
           {"a.csv", "op,shape\nmatmull,4\n", "line 2: unknown operator 'matmull'"},
           {"a.csv", std::string("PK\3\4\0\0", 6), "it is not text"},
           {"a.csv", std::string(3 << 20, 'x'), "longer than 2.0 MiB"},
           {"a.yaml", "- op: add\n  shape: 4\n  shape: 5\n",
            "a.yaml, line 3: 'shape' is given twice"},
           {"a.yaml", "- {op: matmul, shape: m=1,n=2,k=3}", "put a shape with commas in quotes"},
           {"a.yaml", "- {op: add, shape: 4}\n---\n- {op: add, shape: 5}",
            "line 3: a second document"},
           {"a.yaml", "[{op: add, shape: 4}],", "line 1: "},
           {"a.yaml", "casse: []", "did you mean 'cases'?"},
           {"a.yaml", "- op: add\n shape: [4", "line 2: "},
           {"a.yaml", std::string(100000, '['), "nested deeper than 32"},
           {"a.yaml", "&a [*a]", "nested deeper than 32"},
           {"a.yaml", laughs, "more than a million values"}}) {
    EXPECT_THAT(([file = name, text = content] { from_file(file, text); }),
                ThrowsMessage<InputError>(HasSubstr(words)));
  }
}

}  // namespace
}  // namespace opgauge
