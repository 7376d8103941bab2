#pragma once

#include <oneapi/dnnl/dnnl.hpp>
#include <optional>
#include <vector>

#include "backends/common/routes.h"
#include "ops/windows.h"

namespace opgauge::backend::onednn {

const dnnl::engine& engine();

/// The tensor where it lies, with leading axes of size 1 up to `rank`.
dnnl::memory::desc layout_of(const DLTensor& tensor, int rank);

/// A tensor of that shape and type in a layout of oneDNN's; with `any`, the primitive chooses.
dnnl::memory::desc layout_of(const Shape& shape, DType dtype, dnnl::memory::format_tag tag);

/// A window's settings as oneDNN counts them: a dense dilation is 0, and the right padding is
/// whatever gives the output its size.
struct WindowArguments {
  explicit WindowArguments(const Windows& s);

  Shape strides;
  Shape dilations;
  Shape left;
  Shape right;
};

/// Builds a primitive's descriptor: in oneDNN 2 through an operation descriptor, in 3 directly.
template <typename Primitive, typename... Arguments>
typename Primitive::primitive_desc describe_primitive(const dnnl::primitive_attr& attributes,
                                                      const Arguments&... arguments) {
  try {
#if DNNL_VERSION_MAJOR >= 3
    return typename Primitive::primitive_desc(engine(), arguments..., attributes);
#else
    return typename Primitive::primitive_desc(typename Primitive::desc(arguments...), attributes,
                                              engine());
#endif
  } catch (const dnnl::error&) {
    throw Unsupported("oneDNN has no implementation of this problem on this CPU");
  }
}

/// Its reference code is up to a thousand times slower than another route: even trying it would
/// take too long.
void refuse_reference_code(const dnnl::primitive_desc_base& descriptor);

/// One primitive, on the caller's tensors. Those that it wants in another layout are reordered in
/// every call, since their values change.
class PrimitiveRunner : public Runner {
 public:
  struct Binding {
    int argument;                              ///< DNNL_ARG_...
    int tensor;                                ///< Which input; or one of the constants below.
    std::optional<dnnl::memory::desc> layout;  ///< The caller's, if it may differ.
  };
  static constexpr int kOutput = -1;
  static constexpr int kOwnMemory = -2;

  PrimitiveRunner(const dnnl::primitive_desc_base& descriptor,
                  const std::vector<Binding>& bindings);

  void run(const opgauge_call& call) override;

 private:
  struct Step {
    dnnl::primitive primitive;
    std::vector<dnnl_exec_arg_t> arguments;
  };

  dnnl::stream stream_;
  std::vector<std::pair<int, dnnl::memory>> memories_;  ///< Each with its Binding::tensor.
  std::vector<Step> steps_;
};

/// with_float32_detours and fastest_route, converting on oneDNN's threads.
std::unique_ptr<Runner> best_of(std::vector<Route> routes, const opgauge_call& call);

std::unique_ptr<Runner> prepare_add(const opgauge_call& call);
std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call);
std::unique_ptr<Runner> prepare_conv(const opgauge_call& call);
std::unique_ptr<Runner> prepare_pool(const opgauge_call& call);

}  // namespace opgauge::backend::onednn
