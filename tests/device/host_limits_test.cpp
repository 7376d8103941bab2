#include "device/host_limits.h"

#include <gtest/gtest.h>

#include "support/temporary_folder.h"

namespace opgauge {
namespace {

TEST(HostLimits, TakeTheTightestGroupOfVersion2) {
  const TemporaryFolder root;
  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  root.write("proc/self/cgroup", "0::/job/step\n");
  root.write("sys/fs/cgroup/job/step/memory.max", "max\n");
  root.write("sys/fs/cgroup/job/step/cpu.max", "max 100000\n");
  EXPECT_EQ(available_host_memory(root.path()), 8000 * 1024);
  EXPECT_EQ(cpu_quota(root.path()), std::nullopt);

  root.write("sys/fs/cgroup/job/memory.max", "5000\n");
  root.write("sys/fs/cgroup/job/memory.current", "3000\n");
  root.write("sys/fs/cgroup/job/memory.stat", "anon 2000\ninactive_file 1000\n");
  root.write("sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  EXPECT_EQ(available_host_memory(root.path()), 3000);
  EXPECT_EQ(cpu_quota(root.path()), 2.5);
}

TEST(HostLimits, ReadVersion1) {
  const TemporaryFolder root;
  root.write("proc/meminfo", "MemAvailable: 8000 kB\n");
  root.write("proc/self/cgroup", "5:memory:/docker/x\n3:cpu,cpuacct:/docker/x\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "7000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n");
  root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(available_host_memory(root.path()), 7000);
  EXPECT_EQ(cpu_quota(root.path()), 4);
}

TEST(CpuClock, IsItsShareOfTheNominalOneIfBothAreTold) {
  const TemporaryFolder root;
  root.write("sys/devices/system/cpu/cpu3/cpufreq/scaling_cur_freq", "1160000\n");
  EXPECT_FALSE(cpu_clock_share(3, root.path()));
  root.write("sys/devices/system/cpu/cpu3/acpi_cppc/nominal_freq", "2000\n");
  EXPECT_EQ(cpu_clock_share(3, root.path()), 0.58);
}

}  // namespace
}  // namespace opgauge
