#pragma once

// Stands in for src/kernels/cuda/device/primitives.cuh when a kernel is compiled for the host.

#include "machine.h"

#define KERNEL(threads, blocks) extern "C" void
#define memcpy __builtin_memcpy
#define fmaf(x, y, z) ((x) * (y) + (z))
#define fabsf __builtin_fabsf
#define fmaxf __builtin_fmaxf
#define fminf __builtin_fminf
#define rintf __builtin_rintf

extern "C" {
opgauge::cuda::Machine* machine;
}

struct uint2 {
  unsigned words[2];
};
struct uint4 {
  unsigned words[4];
};

inline int thread_index() { return machine->thread(); }
inline int block_x() { return machine->block(0); }
inline int block_y() { return machine->block(1); }

template <typename T>
T pinned(T value) {
  return value;
}

inline void barrier() { machine->barrier(false); }
inline bool barrier_or(bool vote) { return machine->barrier(vote); }
inline unsigned shuffle_xor(unsigned word, int lanes) { return machine->shuffle_xor(word, lanes); }
inline bool arrive(unsigned* counter, unsigned last) { return machine->arrive(counter, last); }

template <typename Word>
Word load_input(const Word* from) {
  Word word;
  machine->load_input(&word, from, sizeof(Word));
  return word;
}

inline unsigned load_half(const void* from, bool wanted) {
  return wanted ? load_input(static_cast<const unsigned short*>(from)) : 0;
}

template <typename Word>
Word load_coherent(const Word* from) {
  Word word;
  machine->load_coherent(&word, from, sizeof(Word));
  return word;
}

template <typename Word>
void store_global(Word* to, Word word) {
  machine->store_global(to, &word, sizeof(Word));
}

template <typename Word>
Word load_shared(int offset) {
  Word word;
  machine->load_shared(&word, offset, sizeof(Word));
  return word;
}

template <typename Word>
void store_shared(int offset, Word word) {
  machine->store_shared(offset, &word, sizeof(Word));
}

template <int Bytes>
void copy_async(int offset, const void* from, bool wanted) {
  static_assert(Bytes == 4 || Bytes == 8 || Bytes == 16);
  machine->copy_async(offset, from, Bytes, wanted);
}

inline void commit_copies() { machine->commit_copies(); }

template <int Pending>
void wait_for_copies() {
  machine->wait_for_copies(Pending);
}

template <bool Transposed>
void load_matrices(unsigned (&to)[4], int offset) {
  machine->load_matrices(to, offset, Transposed);
}

template <bool IsBFloat16>
void multiply_matrices(float* sums, const unsigned* a, const unsigned* b) {
  machine->multiply_matrices(sums, a, b, IsBFloat16);
}

inline float from_float16(unsigned short bits) { return machine->widen(bits, false); }

template <bool IsBFloat16>
unsigned to_pair(float low, float high) {
  return machine->narrow(low, IsBFloat16) | machine->narrow(high, IsBFloat16) << 16;
}

template <bool Greater>
float extreme_or_nan(float x, float y) {
  if (x != x || y != y) return x + y;
  return Greater ? fmaxf(x, y) : fminf(x, y);
}
