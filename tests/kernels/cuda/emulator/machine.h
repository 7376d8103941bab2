#pragma once

// Between the emulator and a kernel that is compiled for the host. It includes nothing, since it
// is compiled with every kernel.

namespace opgauge::cuda {

/// The GPU as the thread that is running sees it.
class Machine {
 public:
  virtual ~Machine() = default;

  virtual int thread() = 0;
  virtual int block(int axis) = 0;
  virtual bool barrier(bool vote) = 0;
  virtual unsigned shuffle_xor(unsigned word, int lanes) = 0;
  virtual bool arrive(unsigned* counter, unsigned last) = 0;

  virtual void load_input(void* to, const void* from, int bytes) = 0;
  virtual void load_coherent(void* to, const void* from, int bytes) = 0;
  virtual void store_global(void* to, const void* from, int bytes) = 0;
  virtual void load_shared(void* to, int offset, int bytes) = 0;
  virtual void store_shared(int offset, const void* from, int bytes) = 0;

  virtual void copy_async(int offset, const void* from, int bytes, bool wanted) = 0;
  virtual void commit_copies() = 0;
  virtual void wait_for_copies(int pending) = 0;

  virtual void load_matrices(unsigned* to, int offset, bool transposed) = 0;
  virtual void multiply_matrices(float* sums, const unsigned* a, const unsigned* b,
                                 bool is_bfloat16) = 0;

  virtual float widen(unsigned short bits, bool is_bfloat16) = 0;
  virtual unsigned narrow(float value, bool is_bfloat16) = 0;
};

}  // namespace opgauge::cuda
