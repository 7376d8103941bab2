#pragma once

#include <vector>

#include "serve/http.h"

namespace opgauge::serve {

bool is_loopback(const std::string& host);

/// 32 hexadecimal digits that cannot be guessed.
std::string random_id();

/// Keeps out other sites' pages, and whoever lacks the token. Each check throws a Refusal.
class Guard {
 public:
  Guard(const std::string& host, const std::vector<std::string>& other_names, std::string token);

  void check_site(const Request& request) const;
  void check_token(const Request& request) const;

 private:
  bool is_local_;
  std::vector<std::string> names_;
  std::string token_;
};

}  // namespace opgauge::serve
