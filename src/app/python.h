#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "measure/fork_server.h"
#include "model/compare_request.h"

namespace opgauge {

/// Whether the text has the form "file.py", "file.py:function" or "module:function".
bool is_python_target(const std::string& text);

/// The file that such a text names, if it names one.
std::optional<std::filesystem::path> file_of_target(const std::string& text);

/// The reference of a built-in operator that torch defines, or whose gradients are wanted.
inline constexpr const char* kDefinitions = "opgauge.backends.definitions:function_for";

/// The reference of one of torch's own operators.
inline constexpr const char* kReplay = "opgauge.backends.replay:function_for";

/// What a Python worker is to be; python/opgauge/worker/roles.py reads it.
struct Role {
  std::string kind = "survey";  ///< Or "implementation", or "oracle".
  std::string target;
  std::string reference;
  bool is_discovered = false;
  bool is_builtin = false;
  bool is_reference = false;  ///< Of a file that holds a candidate too, the reference is meant.
  bool needs_torch = false;   ///< Beyond what its file shows.
  std::vector<std::string> optional_parameters;  ///< To leave out if it does not take them.
  bool compiles = false;                         ///< By torch.compile.
  std::optional<Checkout> checkout;
  bool goes_by_name = false;  ///< It takes part only if a function is named for the operator.
};

/// Where the scripts install Python packages, if this is a build in a checkout.
std::filesystem::path scripts_environment();

/// The first is taken, unless that lacks torch or NumPy and there is a second. Throws InputError.
std::vector<std::string> find_interpreters(const std::string& chosen);

/// The interpreter that `Python` would take. Throws InputError if there is none.
std::string choose_interpreter(const std::string& named);

/// The user's interpreter. Nothing starts until a worker is needed.
class Python {
 public:
  /// Throws InputError if the request names an interpreter that is not there.
  Python(const CompareRequest& request, Placement placement);

  /// The interpreters that it will choose from, to tell one run's from another's.
  const std::vector<std::string>& candidates() const { return candidates_; }

  /// Throws a Fault.
  std::unique_ptr<Worker> start(const Role& role, const SharedMemory* memory);

  /// A worker that is not forked from the others' server. Only after `start`.
  Command lone_worker(const Role& role) const;

  /// The answer, in JSON, of a worker that is started for this one question. Throws a Fault.
  std::string ask(const Role& role, const std::string& question, Seconds limit,
                  const FileSink& on_files);

 private:
  ForkServer& server();
  std::string line_for(const Role& role) const;

  std::vector<std::string> candidates_;
  DeviceOptions device_;
  Placement placement_;
  std::mutex mutex_;
  std::vector<std::string> server_words_;
  std::unique_ptr<ForkServer> server_;
};

}  // namespace opgauge
