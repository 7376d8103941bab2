#pragma once

#include <oneapi/dnnl/dnnl.hpp>
#include <vector>

#include "backends/common/routes.h"
#include "tensor/shape.h"

namespace opgauge::backend::onednn {

const dnnl::engine& engine();

/// The tensor where it lies, with leading axes of size 1 up to `rank`.
dnnl::memory::desc layout_of(const DLTensor& tensor, int rank);

/// Builds a primitive's descriptor: in oneDNN 2 through an operation descriptor, in 3 directly.
template <typename Primitive, typename... Arguments>
typename Primitive::primitive_desc describe_primitive(const Arguments&... arguments) {
  try {
#if DNNL_VERSION_MAJOR >= 3
    return typename Primitive::primitive_desc(engine(), arguments...);
#else
    return typename Primitive::primitive_desc(typename Primitive::desc(arguments...), engine());
#endif
  } catch (const dnnl::error&) {
    throw Unsupported("oneDNN has no implementation of this problem on this CPU");
  }
}

/// One primitive, on the caller's own tensors.
class PrimitiveRunner : public Runner {
 public:
  struct Binding {
    int argument;  ///< DNNL_ARG_...
    int tensor;    ///< Which input; kOutput for the output.
  };
  static constexpr int kOutput = -1;

  PrimitiveRunner(const dnnl::primitive_desc_base& descriptor, std::vector<Binding> bindings);

  void run(const opgauge_call& call) override;

 private:
  dnnl::primitive primitive_;
  dnnl::stream stream_;
  std::vector<Binding> bindings_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

/// with_float32_detours and fastest_route, converting on oneDNN's threads.
std::unique_ptr<Runner> best_of(std::vector<Route> routes, const opgauge_call& call);

std::unique_ptr<Runner> prepare_add(const opgauge_call& call);
std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call);

}  // namespace opgauge::backend::onednn
