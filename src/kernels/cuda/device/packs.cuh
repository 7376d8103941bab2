#pragma once

#include "primitives.cuh"

// Runs of elements, moved by the widest instructions that their alignment allows.
// Macros: INDEX, a type that holds every offset; ALIGNMENT, of the tensors; BLOCKS, in the grid.

using Index = INDEX;

template <typename T>
constexpr T lesser(T x, T y) {
  return x < y ? x : y;
}

template <typename To, typename From>
inline To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

/// A grid too long for one axis has rows, and its last row has blocks to spare.
inline Index block_index() {
  return BLOCKS <= GRID_WIDTH ? block_x() : static_cast<Index>(block_y()) * GRID_WIDTH + block_x();
}
inline bool is_spare_block() { return BLOCKS > GRID_WIDTH && block_index() >= BLOCKS; }

template <typename T, int Count>
struct Pack {
  T at[Count];
};

template <int Bytes>
inline auto word_of() {
  if constexpr (Bytes == 1) return static_cast<unsigned char>(0);
  if constexpr (Bytes == 2) return static_cast<unsigned short>(0);
  if constexpr (Bytes == 4) return 0U;
  if constexpr (Bytes == 8) return uint2{};
  if constexpr (Bytes == 16) return uint4{};
}

template <int Bytes>
using Word = decltype(word_of<Bytes>());

/// The words in which `Count` elements of a tensor move, if they start at a multiple of `Count`.
template <typename T, int Count>
struct Transfer {
  static constexpr int kAligned = ALIGNMENT > sizeof(T) ? ALIGNMENT : sizeof(T);
  static constexpr int kBytes = lesser<int>(Count * sizeof(T), kAligned);
  static constexpr int kWords = Count * sizeof(T) / kBytes;
  using Unit = Word<kBytes>;
  using Words = Pack<Unit, kWords>;
};

template <int Count, typename T>
inline Pack<T, Count> load(const T* from) {
  using Way = Transfer<T, Count>;
  typename Way::Words words;
#pragma unroll
  for (int i = 0; i < Way::kWords; ++i) {
    words.at[i] = load_input(reinterpret_cast<const typename Way::Unit*>(from) + i);
  }
  return bits_as<Pack<T, Count>>(words);
}

template <typename T, int Count>
inline void store(T* to, const Pack<T, Count>& pack) {
  using Way = Transfer<T, Count>;
  const auto words = bits_as<typename Way::Words>(pack);
#pragma unroll
  for (int i = 0; i < Way::kWords; ++i) {
    store_global(reinterpret_cast<typename Way::Unit*>(to) + i, words.at[i]);
  }
}

template <typename T>
inline T read_shared(int offset) {
  return bits_as<T>(load_shared<Word<sizeof(T)>>(offset));
}

template <typename T>
inline void write_shared(int offset, const T& value) {
  store_shared(offset, bits_as<Word<sizeof(T)>>(value));
}
