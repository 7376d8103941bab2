#include <gmock/gmock.h>

#include "device/meter.h"
#include "support/temporary_folder.h"

namespace opgauge {
namespace {

TEST(Rapl, AddsUpPackagesAloneAndThroughAWrap) {
  const TemporaryFolder root;
  const auto write = [&](const std::string& zone, const std::string& name, int64_t microjoules) {
    root.write("sys/class/powercap/" + zone + "/name", name + "\n");
    root.write("sys/class/powercap/" + zone + "/energy_uj", std::to_string(microjoules) + "\n");
    root.write("sys/class/powercap/" + zone + "/max_energy_range_uj", "10000000\n");
  };
  const auto write_all = [&](int64_t first, int64_t second) {
    write("intel-rapl:0", "package-0", first);
    write("intel-rapl:0:0", "core", first);
    write("intel-rapl-mmio:0", "package-0", first);
    write("intel-rapl:1", "package-1", second);
  };
  write_all(1'000'000, 9'500'000);
  const Meter meter = rapl_meter(root.path());
  EXPECT_EQ(meter().joules, 0);
  write_all(3'000'000, 500'000);
  EXPECT_EQ(meter().joules, 3);
}

TEST(Rapl, SaysWhyItHasNoValue) {
  const TemporaryFolder root;
  EXPECT_THAT(rapl_meter(root.path())().watts.reason, testing::HasSubstr("no energy counters"));
  root.write("sys/class/powercap/intel-rapl:0/name", "package-0\n");
  const MeterSample sample = rapl_meter(root.path())();
  EXPECT_THAT(sample.watts.reason, testing::HasSubstr("only root"));
  EXPECT_FALSE(sample.joules || sample.watts.value);
}

}  // namespace
}  // namespace opgauge
