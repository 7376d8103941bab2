#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>

#include "base/settings.h"

namespace opgauge::serve {

class Refusal : public std::runtime_error {
 public:
  Refusal(int code, const std::string& message) : std::runtime_error(message), status(code) {}

  int status;
};

struct Request {
  std::string method;
  std::string path;
  Settings query;
  Settings headers;  ///< By their names in lower case.

  /// Passes the body on in pieces. Throws a Refusal if it is longer than `most_bytes`, or cut off.
  std::function<void(int64_t most_bytes, const std::function<void(std::string_view)>&)> read_body;

  // Empty if there is none.
  std::string header(const std::string& name) const;
  std::string parameter(const std::string& name) const;
};

struct Response {
  int status = 200;
  std::string body;
  std::string type = "application/json";
  Settings headers;
};

class HttpServer {
 public:
  /// An exception becomes an error in JSON: 400 for an InputError, and 500 for an unknown one.
  using Handler = std::function<Response(const Request&)>;

  /// Takes the port, but answers nobody yet. Throws InputError.
  HttpServer(const std::string& host, int port);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  int port() const { return port_; }

  /// Answers on many threads while `work` runs on this one.
  void serve_during(const Handler& handler, const std::function<void()>& work);

 private:
  class Listener;

  std::unique_ptr<Listener> listener_;
  int port_;
};

}  // namespace opgauge::serve
