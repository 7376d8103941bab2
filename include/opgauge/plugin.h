/* The interface between opgauge and an implementation of an operator, in C, C++, CUDA or HIP.
 *
 * Define opgauge_run; the other functions are optional. Fields are only ever added at the end of
 * opgauge_call, so a compiled plugin keeps working with later releases. See docs/plugins.md. */
#ifndef OPGAUGE_PLUGIN_H
#define OPGAUGE_PLUGIN_H

#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Type codes of later DLPack versions, which 0.6 lacks. */
#define OPGAUGE_DL_BOOL 6
#define OPGAUGE_DL_FLOAT8_E4M3FN 10
#define OPGAUGE_DL_FLOAT8_E5M2 12

/* Return values. Any other value is a failure. */
#define OPGAUGE_OK 0
#define OPGAUGE_UNSUPPORTED (-95) /* "Not for this problem or machine": reported, not a fault. */
#define OPGAUGE_BUSY (-16)        /* A passing fault, such as a busy device: worth a retry. */

/* The size of every text buffer below, the final zero included. */
#define OPGAUGE_TEXT_SIZE 1024

#define OPGAUGE_EXPORT __attribute__((visibility("default")))

/* A plugin for a GPU gets device addresses, and queues its work on the call's stream. CUDA and HIP
 * sources are such plugins by themselves. Any other defines OPGAUGE_GPU before this header. */
#if defined(OPGAUGE_GPU) || defined(__CUDACC__) || defined(__HIPCC__) || defined(__HIP__)
/* NOLINTNEXTLINE(misc-definitions-in-headers) */
OPGAUGE_EXPORT __attribute__((weak)) int opgauge_runs_on_gpu = 1;
#endif

typedef struct opgauge_setting {
  const char* name;
  const char* value;
} opgauge_setting;

typedef struct opgauge_call {
  size_t size;    /* sizeof(opgauge_call) in the running opgauge */
  const char* op; /* "add", "matmul", ... */

  /* Strides are always given, in elements; byte_offset is 0; data is aligned to 64 bytes, and on a
   * GPU to 256. The inputs' addresses and values change from call to call. Their shapes never do.
   */
  const DLTensor* inputs;
  const DLTensor* outputs;
  int32_t input_count;
  int32_t output_count;

  int32_t threads; /* how many to use */
  void* stream;    /* a cudaStream_t or hipStream_t; NULL on a CPU */

  const opgauge_setting* attributes; /* the problem's, such as "trans" */
  const opgauge_setting* parameters; /* this implementation's, from --param */
  int32_t attribute_count;
  int32_t parameter_count;

  void* state; /* yours: set it in opgauge_prepare */

  /* Shown in the report: the reason for a failure or, after opgauge_prepare succeeds, a note. */
  char* message;

  /* Empty in a case's first worker. What opgauge_prepare writes here is there again in the later
   * ones, so a costly choice is made once and stays the same. */
  char* memo;
} opgauge_call;

/* Computes the outputs from the inputs. This is what is timed. */
OPGAUGE_EXPORT int opgauge_run(const opgauge_call* call);

/* Untimed set-up, once per worker; on a GPU, again after each opgauge_release. Nothing kept may
 * depend on the inputs' values. */
OPGAUGE_EXPORT int opgauge_prepare(opgauge_call* call);

/* Undoes opgauge_prepare. */
OPGAUGE_EXPORT void opgauge_release(opgauge_call* call);

/* Writes the version and code path of the library behind this plugin, or why it cannot run. */
OPGAUGE_EXPORT int opgauge_describe(char* text);

static inline const char* opgauge_find_setting(const opgauge_setting* settings, int32_t count,
                                               const char* name, const char* fallback) {
  for (int32_t i = 0; i < count; ++i) {
    if (strcmp(settings[i].name, name) == 0) return settings[i].value;
  }
  return fallback;
}

static inline const char* opgauge_attribute(const opgauge_call* call, const char* name,
                                            const char* fallback) {
  return opgauge_find_setting(call->attributes, call->attribute_count, name, fallback);
}

/* One axis of an attribute that has a number for each, such as "stride", which may be "2x1". */
static inline int64_t opgauge_axis_attribute(const opgauge_call* call, const char* name, int axis) {
  const char* text = opgauge_attribute(call, name, "0");
  for (; axis > 0 && strchr(text, 'x'); --axis) text = strchr(text, 'x') + 1;
  return strtoll(text, 0, 10); /* NOLINT(modernize-use-nullptr) */
}

static inline const char* opgauge_parameter(const opgauge_call* call, const char* name,
                                            const char* fallback) {
  return opgauge_find_setting(call->parameters, call->parameter_count, name, fallback);
}

static inline int64_t opgauge_element_count(const DLTensor* tensor) {
  int64_t count = 1;
  for (int axis = 0; axis < tensor->ndim; ++axis) count *= tensor->shape[axis];
  return count;
}

/* Sets the call's message and gives back `status`: return opgauge_say(call, 1, "why"); */
static inline int opgauge_say(const opgauge_call* call, int status, const char* message) {
  size_t length = strlen(message);
  if (length >= OPGAUGE_TEXT_SIZE) length = OPGAUGE_TEXT_SIZE - 1;
  memcpy(call->message, message, length);
  call->message[length] = '\0';
  return status;
}

#ifdef __cplusplus
}
#endif

#endif
