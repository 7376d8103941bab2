#include "base/yaml.h"

#include <fmt/core.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <charconv>
#include <optional>
#include <set>
#include <sstream>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

constexpr int kDeepest = 32;

[[noreturn]] void refuse(const YAML::Mark& mark, std::string_view cause) {
  throw InputError(fmt::format("line {}: {}", std::max(1, mark.line + 1), cause));
}

/// The library's own words for these say nothing of the cause, which is mostly invisible.
std::string likely_cause(const std::string& text) {
  if (text.starts_with("```")) return "; remove the Markdown fence";
  if (text.find("\xc2\xa0") != std::string::npos) return "; the file has a no-break space";
  return text.find("\n\t") != std::string::npos ? "; indent with spaces, not tabs" : "";
}

/// Notes where a document's first value lies.
struct FirstValue : YAML::EventHandler {
  using Text = const std::string&;
  using Mark = const YAML::Mark&;

  void OnDocumentStart(Mark) override {}
  void OnDocumentEnd() override {}
  void OnNull(Mark, YAML::anchor_t) override {}
  void OnAlias(Mark, YAML::anchor_t) override {}
  void OnScalar(Mark at, Text, YAML::anchor_t, Text) override { mark = mark.value_or(at); }
  void OnSequenceStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(Mark, Text, YAML::anchor_t, YAML::EmitterStyle::value) override {}
  void OnMapEnd() override {}

  std::optional<YAML::Mark> mark;
};

/// Not by LoadAll, which takes a stray comma for an endless run of empty documents.
void refuse_more_documents(const std::string& text) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  FirstValue first;
  parser.HandleNextDocument(first);
  FirstValue later;
  for (int empty = 0; parser.HandleNextDocument(later); ++empty) {
    if (later.mark) refuse(*later.mark, "a second document; only one is read");
    if (empty == kDeepest) refuse(first.mark.value_or(YAML::Mark()), "stray text after this value");
  }
}

// NOLINTBEGIN(misc-no-recursion): the depth is limited.
/// An alias can make a small file stand for a huge or endless tree, hence the limits.
class Converter {
 public:
  explicit Converter(RepeatedKeys repeated) : repeated_(repeated) {}

  YamlNode convert(const YAML::Node& node, int depth) {
    constexpr int64_t kMostValues = 1'000'000;
    constexpr int64_t kMostText = 64 << 20;
    if (depth > kDeepest) refuse(node.Mark(), fmt::format("nested deeper than {}", kDeepest));
    if (++values_ > kMostValues || text_ > kMostText) {
      refuse(node.Mark(), "more than a million values, or 64 MiB of them");
    }
    YamlNode result{.line = node.Mark().line + 1};
    if (node.IsScalar()) {
      result.kind = YamlNode::Kind::kText;
      result.text = counted(node.Scalar());
      result.quoted = node.Tag() == "!";
    } else if (node.IsSequence()) {
      result.kind = YamlNode::Kind::kList;
      for (const YAML::Node& item : node) result.children.push_back(convert(item, depth + 1));
    } else if (node.IsMap()) {
      result.kind = YamlNode::Kind::kMap;
      result.children = members_of(node, depth);
    }
    return result;
  }

 private:
  std::string counted(std::string text) {
    text_ += std::ssize(text);
    return text;
  }

  std::vector<YamlNode> members_of(const YAML::Node& map, int depth) {
    std::vector<YamlNode> members;
    std::vector<YamlNode> merged;
    std::set<std::string> keys;
    for (const auto& pair : map) {
      if (!pair.first.IsScalar()) refuse(pair.first.Mark(), "a key must be plain text");
      YamlNode member = convert(pair.second, depth + 1);
      member.key = counted(pair.first.Scalar());
      member.line = pair.first.Mark().line + 1;
      const bool may_repeat =
          repeated_ == RepeatedKeys::kKeptAtTopLevel && depth == 0 && member.key != "<<";
      // The library would silently keep the first.
      if (!keys.insert(member.key).second && !may_repeat) {
        refuse(pair.first.Mark(), fmt::format("'{}' is given twice", member.key));
      }
      if (member.key != "<<") {
        members.push_back(std::move(member));
      } else if (member.kind == YamlNode::Kind::kList) {
        merged = std::move(member.children);
      } else {
        merged.push_back(std::move(member));
      }
    }
    for (YamlNode& source : merged) {
      if (source.kind != YamlNode::Kind::kMap) refuse(map.Mark(), "<< can merge only maps");
      for (YamlNode& member : source.children) {
        if (keys.insert(member.key).second) members.push_back(std::move(member));
      }
    }
    return members;
  }

  RepeatedKeys repeated_;
  int64_t values_ = 0;
  int64_t text_ = 0;
};
// NOLINTEND(misc-no-recursion)

/// JSON escapes a character past U+FFFF as two halves, which YAML refuses.
std::string with_whole_escapes(const std::string& text) {
  const auto half_at = [&](size_t at, unsigned first) -> std::optional<unsigned> {
    unsigned code = 0;
    if (at + 6 > text.size() || text.compare(at, 2, "\\u") != 0) return std::nullopt;
    std::from_chars(&text[at + 2], &text[at + 6], code, 16);
    return code >= first && code < first + 0x400 ? std::optional(code - first) : std::nullopt;
  };
  std::string whole;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto high = text[i] == '\\' ? half_at(i, 0xd800) : std::nullopt;
    const auto low = high ? half_at(i + 6, 0xdc00) : std::nullopt;
    if (high && low) {
      whole += fmt::format("\\U{:08x}", 0x10000 + (*high << 10) + *low);
      i += 11;
      continue;
    }
    whole += text[i];
    if (text[i] == '\\' && i + 1 < text.size()) whole += text[++i];
  }
  return whole;
}

}  // namespace

YamlNode parse_yaml(const std::string& text, RepeatedKeys repeated) {
  try {
    const bool is_json = trim(text).starts_with('{') || trim(text).starts_with('[');
    const std::string source = is_json ? with_whole_escapes(text) : text;
    refuse_more_documents(source);
    return Converter(repeated).convert(YAML::Load(source), 0);
  } catch (const YAML::DeepRecursion& error) {
    refuse(error.mark, fmt::format("nested deeper than {}", kDeepest));
  } catch (const YAML::Exception& error) {
    refuse(error.mark, error.msg + likely_cause(text));
  }
}

}  // namespace opgauge
