#include "serve/guard.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "app/survey.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge::serve {
namespace {

bool is_address(const std::string& host) {
  in6_addr address{};
  return inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         inet_pton(AF_INET6, host.c_str(), &address) == 1;
}

std::string without_port(const std::string& host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return host.substr(0, host.find(':'));
}

/// In a time that does not tell where they differ.
bool is_same_secret(std::string_view given, std::string_view right) {
  size_t difference = given.size() ^ right.size();
  for (size_t i = 0; i < given.size(); ++i)
    difference |= static_cast<unsigned char>(given[i] ^ right[i % right.size()]);
  return difference == 0;
}

}  // namespace

bool is_loopback(const std::string& host) {
  return lowercase(host) == "localhost" || host == "::1" ||
         (is_address(host) && host.starts_with("127."));
}

std::string random_id() {
  std::array<uint8_t, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0) throw_errno("cannot get random bytes");
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

Guard::Guard(const std::string& host, const std::vector<std::string>& other_names,
             std::string token)
    : is_local_(is_loopback(host)), names_{lowercase(host)}, token_(std::move(token)) {
  for (const std::string& name : other_names) names_.push_back(lowercase(without_port(name)));
  if (!is_local_) names_.push_back(lowercase(host_name()));
}

void Guard::check_site(const Request& request) const {
  const std::string host = lowercase(request.header("host"));
  const std::string name = without_port(host);
  // Another site can point its own name at this machine, but not an address.
  if (!is_loopback(name) && std::ranges::count(names_, name) == 0 &&
      (is_local_ || !is_address(name)))
    throw Refusal(403, fmt::format("this server is not called '{}'; see --allow-host", name));
  const std::string origin = lowercase(request.header("origin"));
  if (!origin.empty() && origin != "http://" + host && origin != "https://" + host)
    throw Refusal(403, fmt::format("pages of '{}' may not use this server", origin));
}

void Guard::check_token(const Request& request) const {
  constexpr std::string_view kScheme = "bearer ";
  if (token_.empty()) return;
  const std::string given = request.header("authorization");
  if (!lowercase(given).starts_with(kScheme) ||
      !is_same_secret(given.substr(kScheme.size()), token_))
    throw Refusal(401, "this server needs its token, as in 'Authorization: Bearer TOKEN'");
}

}  // namespace opgauge::serve
