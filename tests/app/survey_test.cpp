#include "app/survey.h"

#include <gtest/gtest.h>

#include "support/temporary_folder.h"

namespace opgauge {
namespace {

class Survey : public testing::Test {
 protected:
  Survey() {
    for (const char* name : {"ROCM_PATH", "ROCM_HOME", "CUDA_HOME", "CUDA_PATH", "ASCEND_HOME_PATH",
                             "ASCEND_TOOLKIT_HOME"}) {
      unsetenv(name);
    }
  }

  Environment survey() const {
    Environment environment;
    survey_toolkits(environment, root_.path());
    return environment;
  }

  TemporaryFolder root_;
};

TEST_F(Survey, LeavesOutWhatIsNotInstalled) {
  EXPECT_FALSE(survey().rocm || survey().cuda || survey().cann);
}

TEST_F(Survey, ReadsEachVendorsVersionFile) {
  root_.write("opt/rocm/.info/version", "6.4.1-83\n");
  root_.write("usr/local/cuda/version.json",
              R"({"cuda" : {"name" : "CUDA SDK", "version" : "12.4.1"}})");
  root_.write("usr/local/Ascend/ascend-toolkit/latest/aarch64-linux/ascend_toolkit_install.info",
              "package_name=Ascend-cann-toolkit\nversion=8.0.RC2\ninnerversion=V100R001\n");
  EXPECT_EQ(survey().rocm, "6.4.1-83");
  EXPECT_EQ(survey().cuda, "12.4.1");
  EXPECT_EQ(survey().cann, "8.0.RC2");
}

TEST_F(Survey, PrefersTheToolkitThatTheEnvironmentNames) {
  root_.write("usr/local/cuda/version.txt", "CUDA Version 10.2.89\n");
  root_.write("other/include/cuda.h", "#define CUDA_VERSION 12080\n");
  EXPECT_EQ(survey().cuda, "10.2.89");
  setenv("CUDA_HOME", (root_.path() / "other").c_str(), 1);
  EXPECT_EQ(survey().cuda, "12.8");
}

}  // namespace
}  // namespace opgauge
