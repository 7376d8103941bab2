#pragma once

/// Compiles a plain loop twice on x86-64; the loader takes the AVX2 copy where the CPU has it.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define OPGAUGE_VECTORIZED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define OPGAUGE_VECTORIZED
#endif
