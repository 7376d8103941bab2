#include "base/files.h"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <csignal>

#include "base/error.h"
#include "support/temporary_folder.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

TEST(Files, ReplacingKeepsLinksAndPermissions) {
  const TemporaryFolder folder;
  const fs::path target = folder.write("target", "old");
  fs::permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("target", folder.path() / "link");
  write_file(folder.path() / "link", "new");
  EXPECT_EQ(read_file(target), "new");
  EXPECT_TRUE(fs::is_symlink(folder.path() / "link"));
  EXPECT_EQ(fs::status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
}

TEST(Files, AWriteThatFailsLeavesTheOldFileAndNothingElse) {
  const TemporaryFolder folder;
  const fs::path file = folder.write("report", "old");
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tiny{16, before.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tiny);
  EXPECT_THROW(write_file(file, std::string(100, 'x')), InputError);
  setrlimit(RLIMIT_FSIZE, &before);
  EXPECT_EQ(read_file(file), "old");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
}

TEST(Files, CheckingTouchesNothing) {
  const TemporaryFolder folder;
  check_writable(folder.path() / "new");
  EXPECT_TRUE(fs::is_empty(folder.path()));
  EXPECT_THROW(check_writable(folder.path()), InputError);
  EXPECT_THROW(check_writable(folder.path() / "missing/new"), InputError);
}

}  // namespace
}  // namespace opgauge
