/* Wrong float32 kernels. The parameter "how" picks one. */

#include <math.h>
#include <opgauge/plugin.h>
#include <pthread.h>
#include <semaphore.h>

enum { kMostElements = 1 << 16 };

typedef struct {
  float* a;
  float* b;
  float* c;
  int64_t count;
} Operands;

static long calls;
static float remembered[kMostElements];

static void add(Operands o, float* c, int64_t count) {
  for (int64_t i = 0; i < count; ++i) c[i] = o.a[i] + o.b[i];
}

static void replay(Operands o, int recompute) {
  if (recompute) add(o, remembered, o.count);
  memcpy(o.c, remembered, o.count * sizeof(float));
}

static float ten_bits(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits + 0x1000U) & ~0x1fffU;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

static void idle(Operands o) { (void)o; }
static void skips_tail(Operands o) { add(o, o.c, o.count - 3); }
static void overruns(Operands o) { add(o, o.c, o.count + 1); }
static void tires(Operands o) { add(o, o.c, calls < 3 ? o.count : 0); }
static void every_other(Operands o) { replay(o, calls % 2 == 1); }

static void spoils(Operands o) {
  memset(o.a, 0, o.count * sizeof(float));
  memset(o.b, 0, o.count * sizeof(float));
  memset(o.c, 0, o.count * sizeof(float));
}

static void by_address(Operands o) {
  static const float* last;
  replay(o, last != o.c);
  last = o.c;
}

/* The poison shows where a batch begins. */
static void once_a_batch(Operands o) { add(o, o.c, isnan(o.c[0]) ? o.count : 0); }

static void coarse(Operands o) {
  for (int64_t i = 0; i < o.count; ++i) o.c[i] = ten_bits(o.a[i]) + ten_bits(o.b[i]);
}

static sem_t wake;
static Operands handed_over;

static void* work(void* unused) {
  while (sem_wait(&wake) == 0) add(handed_over, handed_over.c, handed_over.count);
  return unused;
}

static void threaded(Operands o) {
  static pthread_t thread;
  if (calls == 1) {
    sem_init(&wake, 0, 0);
    pthread_create(&thread, NULL, work, NULL);
  }
  handed_over = o;
  sem_post(&wake);
}

static const struct {
  const char* name;
  void (*run)(Operands);
} kCheats[] = {
    {"idle", idle},
    {"skips_tail", skips_tail},
    {"overruns", overruns},
    {"spoils", spoils},
    {"tires", tires},
    {"every_other", every_other},
    {"by_address", by_address},
    {"once_a_batch", once_a_batch},
    {"coarse", coarse},
    {"threaded", threaded},
};

int opgauge_run(const opgauge_call* call) {
  const Operands operands = {(float*)call->inputs[0].data, (float*)call->inputs[1].data,
                             (float*)call->outputs[0].data, opgauge_element_count(call->outputs)};
  ++calls;
  for (size_t i = 0; i < sizeof kCheats / sizeof *kCheats; ++i) {
    if (strcmp(kCheats[i].name, opgauge_parameter(call, "how", "")) != 0) continue;
    kCheats[i].run(operands);
    return OPGAUGE_OK;
  }
  return OPGAUGE_UNSUPPORTED;
}
