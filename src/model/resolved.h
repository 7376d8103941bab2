#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/settings.h"

namespace opgauge {

/// All that another program needs in order to call an implementation as a race does.
struct ResolvedCall {
  struct Tensor {
    std::string name;
    std::string dtype;
    std::vector<int64_t> shape;
    std::vector<int64_t> strides;
  };

  std::string op;
  std::string shape;
  std::string dtype;
  std::string impl;
  std::string library;  ///< The plugin's file; empty for Python.
  std::string device;
  int threads = 1;
  std::vector<Tensor> inputs;
  std::vector<Tensor> outputs;
  Settings attributes;
  Settings parameters;
};

std::string to_json(const ResolvedCall& call);

}  // namespace opgauge
