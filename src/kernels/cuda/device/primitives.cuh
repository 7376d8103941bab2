#pragma once

// All that the kernels ask of the hardware. The tests emulate this file, and run the rest as it is.
// Shared memory is addressed by offsets in bytes.

#ifdef __CUDACC__

#pragma nv_diag_suppress 177  // Each choice of macros leaves some names unused.

#define KERNEL(threads, blocks) extern "C" __global__ __launch_bounds__(threads, blocks) void

extern __shared__ __align__(128) char shared_memory[];

// The remainders tell the compiler which bits are zero, and that makes divisions cheaper.
inline int thread_index() { return threadIdx.x % THREADS; }
inline int block_x() { return blockIdx.x % GRID_WIDTH; }
inline int block_y() { return blockIdx.y; }

/// Keeps what is worked out from the value from moving ahead of a loop, where it takes registers.
inline int pinned(int value) {
  asm volatile("" : "+r"(value));
  return value;
}

template <typename T>
inline const T* pinned(const T* address) {
  asm volatile("" : "+l"(address));
  return address;
}

inline void barrier() { __syncthreads(); }
inline bool barrier_or(bool vote) { return __syncthreads_or(vote); }
inline unsigned shuffle_xor(unsigned word, int lanes) { return __shfl_xor_sync(~0U, word, lanes); }

/// Counts up to `last` and then from 0 again; true for the call that wraps. What a block wrote
/// before a barrier and this call is seen by later callers' blocks, after their next barrier.
inline bool arrive(unsigned* counter, unsigned last) {
  unsigned before;
  asm volatile("atom.acq_rel.gpu.inc.u32 %0, [%1], %2;"
               : "=r"(before)
               : "l"(counter), "r"(last)
               : "memory");
  return before == last;
}

/// For what no block of this launch writes.
template <typename Word>
inline Word load_input(const Word* from) {
  return __ldg(from);
}

/// Two bytes of an input in a register of their own, or 0 if they are not `wanted`.
inline unsigned load_half(const void* from, bool wanted) {
  unsigned half = 0;
  asm volatile("{ .reg .pred go; setp.ne.u32 go, %2, 0; @go ld.global.nc.u16 %0, [%1]; }"
               : "+r"(half)
               : "l"(from), "r"(static_cast<unsigned>(wanted)));
  return half;
}

/// For what another block wrote.
template <typename Word>
inline Word load_coherent(const Word* from) {
  return __ldcg(from);
}

template <typename Word>
inline void store_global(Word* to, Word word) {
  *to = word;
}

// Left to itself, the compiler now and then splits a vector.
inline void store_global(uint2* to, uint2 word) {
  asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(word.x), "r"(word.y) : "memory");
}
inline void store_global(uint4* to, uint4 word) {
  asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(word.x), "r"(word.y),
               "r"(word.z), "r"(word.w)
               : "memory");
}

template <typename Word>
inline Word load_shared(int offset) {
  return *reinterpret_cast<const Word*>(shared_memory + offset);
}

template <typename Word>
inline void store_shared(int offset, Word word) {
  *reinterpret_cast<Word*>(shared_memory + offset) = word;
}

inline unsigned shared_address(int offset) {
  return static_cast<unsigned>(__cvta_generic_to_shared(shared_memory)) + offset;
}

/// Starts a copy to shared memory. If it is not `wanted`, nothing is read and zeros arrive.
template <int Bytes>
inline void copy_async(int offset, const void* from, bool wanted) {
  if constexpr (Bytes == 16) {
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0;\n"
        "cp.async.cg.shared.global.L2::128B [%0], [%1], 16, skip; }" ::"r"(shared_address(offset)),
        "l"(from), "r"(static_cast<unsigned>(wanted))
        : "memory");
  } else {
    asm volatile(
        "{ .reg .pred skip; setp.eq.u32 skip, %2, 0;\n"
        "cp.async.ca.shared.global [%0], [%1], %3, skip; }" ::"r"(shared_address(offset)),
        "l"(from), "r"(static_cast<unsigned>(wanted)), "n"(Bytes)
        : "memory");
  }
}

inline void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/// Until all but this thread's newest `Pending` groups have arrived.
template <int Pending>
inline void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/// Four 8×8 matrices of 16-bit values. Each lane names one row.
template <bool Transposed>
inline void load_matrices(unsigned (&to)[4], int offset) {
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(offset))
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
                 : "r"(shared_address(offset))
                 : "memory");
  }
}

#define MULTIPLY_MATRICES(type)                                                       \
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
               ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])           \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

/// Adds the product of a 16×16 and a 16×8 matrix to a warp's four sums for each lane.
template <bool IsBFloat16>
inline void multiply_matrices(float* sums, const unsigned* a, const unsigned* b) {
  if constexpr (IsBFloat16) {
    MULTIPLY_MATRICES("bf16");
  } else {
    MULTIPLY_MATRICES("f16");
  }
}

inline float from_float16(unsigned short bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

/// Rounds to nearest.
template <bool IsBFloat16>
inline unsigned to_pair(float low, float high) {
  unsigned pair;
  if constexpr (IsBFloat16) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  } else {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low));
  }
  return pair;
}

/// The greater or the lesser, or NaN if either is.
template <bool Greater>
inline float extreme_or_nan(float x, float y) {
  if constexpr (Greater) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  } else {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
  }
  return x;
}

#endif
