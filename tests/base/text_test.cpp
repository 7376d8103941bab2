#include "base/text.h"

#include <gmock/gmock.h>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/settings.h"

namespace opgauge {
namespace {

using testing::ElementsAre;

TEST(Text, SuggestsOnlyNamesThatAreNear) {
  const std::vector<std::string> names{"add", "matmul", "native", "onednn"};
  EXPECT_EQ(nearest_name("matmlu", names), "matmul");
  EXPECT_EQ(nearest_name("OneDNN", names), "onednn");
  EXPECT_EQ(nearest_name("ad", names), "add");
  EXPECT_EQ(nearest_name("softmax", names), std::nullopt);
  EXPECT_EQ(nearest_name("", names), std::nullopt);
}

TEST(Text, ReadsOnlyWholeIntegers) {
  EXPECT_EQ(parse_integer("-12"), -12);
  for (const char* bad : {"", "1.5", "1e3", "12 ", "0x10", "99999999999999999999"}) {
    EXPECT_EQ(parse_integer(bad), std::nullopt) << bad;
  }
}

TEST(Text, LinesKeepTheirIndent) {
  EXPECT_THAT(lines_of("a\r\n  ^\n\nb\n\n"), ElementsAre("a", "  ^", "", "b"));
}

TEST(Text, RepairsOnlyBrokenUtf8) {
  EXPECT_EQ(valid_utf8("算子 µ"), "算子 µ");
  EXPECT_EQ(valid_utf8("a\xff-\xe7\xae"), "a\ufffd-\ufffd\ufffd");
}

TEST(Settings, RefuseRepeatsAndStrangers) {
  Settings settings;
  parse_settings(" a = 1 ,b=YES", settings);
  EXPECT_THROW(parse_settings("a=2", settings), InputError);
  EXPECT_THROW(parse_settings("c", settings), InputError);
  SettingsReader reader(settings);
  EXPECT_EQ(reader.integer("a", 0, 1), 1);
  EXPECT_THROW(reader.integer("a", 2, 3), InputError);
  EXPECT_THROW(reader.reject_unknown("key"), InputError);
  EXPECT_EQ(reader.flag("b"), true);
  EXPECT_NO_THROW(reader.reject_unknown("key"));
}

TEST(Arithmetic, SharesCoverEverythingOnce) {
  for (int64_t total = 1; total < 100; ++total) {
    for (int64_t parts = 1; parts < 9; ++parts) {
      int64_t reached = 0;
      for (int64_t index = 0; index < parts; ++index) {
        const Range share = share_of(total, parts, index, 8);
        ASSERT_EQ(share.begin, reached);
        reached = share.end;
      }
      ASSERT_EQ(reached, total);
    }
  }
}

}  // namespace
}  // namespace opgauge
