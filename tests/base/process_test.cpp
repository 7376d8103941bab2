#include "base/process.h"

#include <gmock/gmock.h>

#include "base/parallel.h"

namespace opgauge {
namespace {

using testing::HasSubstr;

TEST(Process, GivesArgumentsAndEnvironmentAsTheyAre) {
  const CommandResult result = run_command(
      {{"sh", "-c", R"(printf '%s|' "$1"; echo "$GIVEN" >&2; exit 3)", "sh", "a b;$(c)"},
       {{"GIVEN", "yes"}}},
      Seconds(30));
  EXPECT_FALSE(result.succeeded);
  EXPECT_EQ(result.output, "a b;$(c)|yes\n");
}

TEST(Process, NamesAProgramThatIsMissingOrLate) {
  EXPECT_THAT(run_command({{"no-such-program"}}, Seconds(30)).output,
              HasSubstr("cannot run 'no-such-program'"));
  EXPECT_THAT(run_command({{"sleep", "60"}}, Seconds(0.05)).output, HasSubstr("did not finish"));
}

TEST(Process, KeepsTheEndOfAFloodAndSaysHowItDied) {
  ChildProcess child({{"sh", "-c", "seq 200000; kill -SEGV $$"}}, 7);
  ASSERT_TRUE(child.wait_for_exit(monotonic_time() + Seconds(30)));
  EXPECT_EQ(child.output(), "200000\n");
  EXPECT_THAT(child.ending(), HasSubstr("SIGSEGV"));
}

TEST(Parallel, PassesOnAnException) {
  const auto work = [](int64_t index) {
    if (index == 50) throw std::out_of_range("fifty");
  };
  EXPECT_THROW(parallel_for(100, work), std::out_of_range);
}

}  // namespace
}  // namespace opgauge
