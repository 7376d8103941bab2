#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "tensor/dtype.h"

namespace opgauge {

/// The type of a matmul's result and bias, for inputs of `dtype`.
constexpr DType product_type_of(DType dtype) {
  if (dtype == DType::kInt8) return DType::kInt32;
  return size_of(dtype) == 1 ? DType::kBFloat16 : dtype;
}

/// c[batch][m][n] = a[batch][m][k] · b[batch][k][n] + bias[n].
struct MatmulShape {
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t batch = 1;
  bool transpose_a = false;  ///< a lies in memory as k × m.
  bool transpose_b = false;  ///< b lies in memory as n × k.
  bool bias = false;

  /// Reads "MxNxK" or "m=…,n=…,k=…", either followed by options. Throws InputError.
  static MatmulShape parse(std::string_view text);
  std::string text() const;

  /// "NN", "NT", "TN" or "TT".
  std::string trans() const { return {transpose_a ? 'T' : 'N', transpose_b ? 'T' : 'N'}; }

  int64_t a_row_stride() const { return transpose_a ? 1 : k; }
  int64_t a_depth_stride() const { return transpose_a ? m : 1; }
  int64_t b_depth_stride() const { return transpose_b ? 1 : n; }
  int64_t b_column_stride() const { return transpose_b ? k : 1; }

  /// The distance between rows as they lie in memory, as BLAS wants it.
  int64_t lda() const { return transpose_a ? m : k; }
  int64_t ldb() const { return transpose_b ? k : n; }
};

}  // namespace opgauge
