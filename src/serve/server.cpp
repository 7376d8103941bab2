#include "serve/server.h"

#include <fmt/core.h>

#include <csignal>
#include <cstdlib>

#include "app/history.h"
#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/interrupt.h"
#include "serve/job_runner.h"
#include "serve/routes.h"

namespace opgauge::serve {
namespace {

namespace fs = std::filesystem;

std::string take_token(const Options& options) {
  constexpr const char* kVariable = "OPGAUGE_TOKEN";
  std::string token =
      options.token.empty() ? environment_variable(kVariable).value_or("") : options.token;
  unsetenv(kVariable);  // No kernel needs it.
  return token;
}

/// A token that the user chose is not repeated, as logs may keep it.
void announce(const Options& options, int port, const std::string& new_token) {
  std::string host = options.config.api.host;
  if (host == "0.0.0.0" || host == "::") host = "localhost";
  if (host.find(':') != std::string::npos) host = "[" + host + "]";
  std::string fragment;
  if (options.first_run) fragment += fmt::format("&run={}", *options.first_run);
  if (!new_token.empty()) fragment += "&token=" + new_token;
  if (!fragment.empty()) fragment[0] = '#';
  fmt::print(stderr, "opgauge: serving http://{}:{}/{} until Ctrl-C\n", host, port, fragment);
}

}  // namespace

void run_server(const Options& options) {
  const Config::Api& api = options.config.api;
  const std::string chosen_token = take_token(options);
  const std::string new_token = chosen_token.empty() && !is_loopback(api.host) ? random_id() : "";
  const Guard guard(api.host, options.allowed_hosts, chosen_token + new_token);
  HttpServer server(api.host, static_cast<int>(api.port));
  // The library ignores this signal, which the jobs would inherit. A handler they do not.
  std::signal(SIGPIPE, [](int) {});
  try {
    JobQueue queue(options.state_folder.empty()
                       ? data_directory() / "server" / digest_of(fs::current_path().string())
                       : fs::path(options.state_folder),
                   options.most_waiting);
    const Menu menu(options);
    const Site site{options, guard, menu, queue};
    server.serve_during([&](const Request& request) { return route(site, request); },
                        [&] {
                          announce(options, server.port(), new_token);
                          run_jobs(queue, menu, options.program);
                        });
  } catch (const Interrupted&) {
    return;
  } catch (const StoreError& error) {
    throw InputError(error.what());
  }
}

}  // namespace opgauge::serve
