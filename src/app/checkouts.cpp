#include "app/checkouts.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <deque>

#include "app/installation.h"
#include "app/python.h"
#include "base/error.h"
#include "base/files.h"
#include "base/text.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "git:";

CommandResult git(const fs::path& folder, const std::vector<std::string>& words,
                  const Settings& environment = {}) {
  constexpr Seconds kLimit{600};
  Command command{{"git", "-C", folder}, environment};
  command.arguments.insert(command.arguments.end(), words.begin(), words.end());
  CommandResult result = run_command(command, kLimit);
  result.output = std::string(trim(result.output));
  return result;
}

/// The last line: warnings come before the answer.
std::string answer_of(const CommandResult& result) {
  if (!result.succeeded) throw InputError(result.output);
  return result.output.substr(result.output.rfind('\n') + 1);
}

std::string find_commit(const fs::path& work_tree, const std::string& ref) {
  const CommandResult found =
      git(work_tree, {"rev-parse", "--verify", "--quiet", "--end-of-options", ref + "^{commit}"});
  if (found.succeeded) return answer_of(found);
  const bool is_shallow = git(work_tree, {"rev-parse", "--is-shallow-repository"}).output == "true";
  throw InputError(fmt::format("{} has no commit '{}'{}", work_tree.string(), ref,
                               is_shallow ? "; it is a shallow clone, so fetch that first" : ""));
}

/// Those that the working tree has fetched, each with the commit that the tree names.
std::vector<Checkout> submodules_of(const Checkout& tree) {
  const CommandResult listing =
      git(tree.work_tree,
          {"config", "--null", "--blob", tree.commit + ":.gitmodules", "--get-regexp", "\\.path$"});
  std::vector<Checkout> found;
  for (const std::string& entry :
       listing.succeeded ? split(listing.output, '\0') : std::vector<std::string>{}) {
    const std::string path = entry.substr(entry.find('\n') + 1);
    std::error_code error;
    if (path.empty() || !fs::exists(fs::path(tree.work_tree) / path / ".git", error)) continue;
    const CommandResult commit =
        git(tree.work_tree, {"rev-parse", "--verify", tree.commit + ":" + path});
    if (!commit.succeeded) continue;
    found.push_back(
        {answer_of(commit), fs::path(tree.folder) / path, fs::path(tree.work_tree) / path});
  }
  return found;
}

/// Through an index of its own, so that the repository is left as it is.
void write_tree(const Checkout& whole, const fs::path& index) {
  const Settings own_index{{"GIT_INDEX_FILE", index}};
  for (std::deque<Checkout> trees{whole}; !trees.empty(); trees.pop_front()) {
    const Checkout tree = trees.front();
    fs::create_directories(tree.folder);
    answer_of(git(tree.work_tree, {"read-tree", "--no-sparse-checkout", tree.commit}, own_index));
    answer_of(git(tree.work_tree, {"checkout-index", "--all", "--prefix=" + tree.folder + "/"},
                  own_index));
    fs::remove(index);
    std::ranges::move(submodules_of(tree), std::back_inserter(trees));
  }
}

void remove_unused(const fs::path& checkouts) {
  constexpr std::chrono::days kKept{7};
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(checkouts, error)) {
    const auto used = entry.last_write_time(error);
    if (!error && used + kKept < fs::file_time_type::clock::now()) fs::remove_all(entry, error);
  }
}

Checkout check_out(const fs::path& work_tree, const std::string& commit) {
  const fs::path checkouts = fs::absolute(cache_directory()) / "checkouts";
  const fs::path home = checkouts / commit;
  // The repository's own name stays, as it may be a Python package.
  const fs::path folder = home / work_tree.filename();
  std::error_code error;
  if (!fs::exists(folder, error)) {
    const fs::path draft = checkouts / fmt::format("draft-{}", getpid());
    fs::remove_all(draft, error);
    write_tree({commit, draft / "tree", work_tree}, draft / "index");
    fs::create_directories(home);
    fs::rename(draft / "tree", folder, error);  // Another run may have been quicker.
    fs::remove_all(draft, error);
  }
  fs::last_write_time(home, fs::file_time_type::clock::now(), error);
  remove_unused(checkouts);
  return {commit, fs::canonical(folder), work_tree};
}

/// Of a path in the working tree.
std::optional<fs::path> counterpart(const Checkout& checkout, const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  const auto place_in = [&](const std::string& folder) -> std::optional<fs::path> {
    const fs::path place = real.lexically_relative(folder);
    return place.empty() || *place.begin() == ".." ? std::nullopt : std::optional(place);
  };
  const auto place = place_in(checkout.work_tree);
  if (!place || place_in(checkout.folder)) return std::nullopt;
  const fs::path old = (checkout.folder / *place).lexically_normal();
  return fs::exists(old, error) ? std::optional(old) : std::nullopt;
}

/// Returns the same implementation in the working tree.
std::string resolve(ImplementationRequest& wanted) {
  const size_t colon = wanted.what.find(':', kPrefix.size());
  const std::string ref = wanted.what.substr(kPrefix.size(), colon - kPrefix.size());
  const std::string target = wanted.what.substr(colon + 1);
  const fs::path given = file_of_target(target).value_or(target);
  const std::string function = target.substr(given.native().size());

  std::error_code error;
  fs::path near = fs::absolute(given).parent_path();
  while (!fs::is_directory(near, error)) near = near.parent_path();
  const fs::path work_tree = fs::canonical(answer_of(git(near, {"rev-parse", "--show-toplevel"})));
  const Checkout checkout = check_out(work_tree, find_commit(work_tree, ref));
  // From here, as any other path; or from the top, as git reads it.
  for (const fs::path& file : {given, work_tree / given}) {
    const auto old = counterpart(checkout, file);
    if (!old) continue;
    wanted.what = old->string() + function;
    wanted.checkout = checkout;
    return file.string() + function;
  }
  throw InputError(fmt::format("commit {:.12} has no file {}", checkout.commit, given.string()));
}

/// "git:add" is the function of a module called git.
bool names_commit(const std::string& what) {
  return what.starts_with(kPrefix) && what.find(':', kPrefix.size()) < what.size() - 1;
}

}  // namespace

CompareRequest with_checkouts(CompareRequest request) {
  std::vector<ImplementationRequest>& all = request.implementations;
  std::string current;
  for (ImplementationRequest& wanted : all) {
    if (!names_commit(wanted.what)) continue;
    const std::string given = wanted.what;
    try {
      current = resolve(wanted);
    } catch (const std::runtime_error& error) {
      throw InputError(fmt::format("implementation '{}': {}", given, error.what()));
    }
  }
  if (all.size() == 1 && !current.empty() && request.candidates.directory.empty()) {
    all.push_back({current, current, all.front().parameters});
  }
  return request;
}

std::vector<std::string> flags_for(const ImplementationRequest& wanted,
                                   std::vector<std::string> flags) {
  constexpr std::array<std::string_view, 4> kJoined{"-I", "-isystem", "-iquote", "-include"};
  if (!wanted.checkout) return flags;
  for (std::string& flag : flags) {
    const auto* const option =
        std::ranges::find_if(kJoined, [&](std::string_view one) { return flag.starts_with(one); });
    const size_t start = option == kJoined.end() ? 0 : option->size();
    if (start == flag.size() || flag[start] == '-') continue;
    if (const auto old = counterpart(*wanted.checkout, flag.substr(start)))
      flag = flag.substr(0, start) + old->string();
  }
  return flags;
}

FileSink guarded(const ImplementationRequest& wanted, FileSink on_files) {
  if (!wanted.checkout) return on_files;
  return [checkout = *wanted.checkout,
          sink = std::move(on_files)](const std::vector<std::string>& files) {
    for (const std::string& file : files) {
      const auto old = counterpart(checkout, file);
      if (!old || read_file(*old) == read_file(file)) continue;
      throw Fault(Status::kFailed,
                  fmt::format("it would be built with {} of the working tree, which has changed "
                              "since; include that by a relative path, or through --cflags -I",
                              file));
    }
    sink(files);
  };
}

}  // namespace opgauge
