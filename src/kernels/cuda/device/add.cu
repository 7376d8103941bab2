#include "numbers.cuh"

// c = a + b. The output is flat, and each thread takes VECTORS runs of 16 bytes, a block's width
// apart. SIZES, A_STRIDES and B_STRIDES list the merged axes, innermost first.

using Element = ELEMENT;
constexpr int kWidth = 16 / sizeof(Element);
constexpr Index kWholeVectors = ELEMENTS / kWidth;

template <Index... Strides>
struct Operand {
  static Index offset_of(Index output) {
    constexpr Index sizes[] = {SIZES};
    constexpr Index strides[] = {Strides...};
    constexpr int kOutermost = sizeof...(Strides) - 1;
    Index offset = 0;
#pragma unroll
    for (int axis = 0; axis < kOutermost; ++axis) {
      offset += output % sizes[axis] * strides[axis];
      output /= sizes[axis];
    }
    return offset + output * strides[kOutermost];
  }

  /// What goes into `Count` outputs.
  template <int Count>
  static Pack<Element, Count> fetch(const Element* data, Index output) {
    constexpr Index sizes[] = {SIZES};
    constexpr Index strides[] = {Strides...};
    constexpr bool kStaysInRow = sizeof...(Strides) == 1 || sizes[0] % Count == 0;
    if constexpr (((Strides != 0) && ...)) {
      return load<Count>(data + output);
    } else if constexpr (kStaysInRow && strides[0] != 0) {
      return load<Count>(data + offset_of(output));
    } else {
      Pack<Element, Count> pack;
#pragma unroll
      for (int i = 0; i < Count; ++i) {
        pack.at[i] =
            kStaysInRow && i > 0 ? pack.at[0] : load<1>(data + offset_of(output + i)).at[0];
      }
      return pack;
    }
  }
};

template <int Count>
inline Pack<Element, Count> sum_at(const Element* a, const Element* b, Index output) {
  const auto x = Operand<A_STRIDES>::fetch<Count>(a, output);
  const auto y = Operand<B_STRIDES>::fetch<Count>(b, output);
  float sums[Count];
#pragma unroll
  for (int i = 0; i < Count; ++i) sums[i] = widen(x.at[i]) + widen(y.at[i]);
  return narrow<Element, Count>(sums);
}

KERNEL(THREADS, 1) opgauge_add(const Element* a, const Element* b, Element* c, void* /*scratch*/) {
  if (is_spare_block()) return;
  constexpr bool kIsRagged = kWholeVectors % (THREADS * VECTORS) != 0 || ELEMENTS % kWidth != 0;
  const Index first = block_index() * (THREADS * VECTORS) + thread_index();
  if (kWholeVectors > 0) {
    // Past the end the last vector is read again, so that no branch holds a load back.
    Pack<Element, kWidth> sums[VECTORS];
#pragma unroll
    for (int i = 0; i < VECTORS; ++i) {
      const Index vector = first + i * THREADS;
      sums[i] =
          sum_at<kWidth>(a, b, (kIsRagged ? lesser(vector, kWholeVectors - 1) : vector) * kWidth);
    }
#pragma unroll
    for (int i = 0; i < VECTORS; ++i) {
      const Index vector = first + i * THREADS;
      if (!kIsRagged || vector < kWholeVectors) store(c + vector * kWidth, sums[i]);
    }
  }
  if (block_index() == BLOCKS - 1 && thread_index() < ELEMENTS % kWidth) {
    const Index output = kWholeVectors * kWidth + thread_index();
    store(c + output, sum_at<1>(a, b, output));
  }
}
