/* Calls the native add from a program of your own. Link it with opgauge::kernels. */
#include <opgauge/plugin.h>
#include <stdio.h>

int main(void) {
  _Alignas(64) float a[] = {1, 2, 3, 4};
  _Alignas(64) float b[] = {10, 20, 30, 40};
  _Alignas(64) float sum[4] = {0};
  int64_t shape[] = {4};
  int64_t strides[] = {1};
  const DLDevice cpu = {kDLCPU, 0};
  const DLDataType float32 = {kDLFloat, 32, 1};
  const DLTensor inputs[] = {{a, cpu, 1, float32, shape, strides, 0},
                             {b, cpu, 1, float32, shape, strides, 0}};
  const DLTensor output = {sum, cpu, 1, float32, shape, strides, 0};
  const opgauge_setting problem = {"shape", "4"};
  char message[OPGAUGE_TEXT_SIZE] = "";
  char memo[OPGAUGE_TEXT_SIZE] = "";
  opgauge_call call = {.size = sizeof call,
                       .op = "add",
                       .inputs = inputs,
                       .input_count = 2,
                       .outputs = &output,
                       .output_count = 1,
                       .threads = 1,
                       .attributes = &problem,
                       .attribute_count = 1,
                       .message = message,
                       .memo = memo};
  if (opgauge_prepare(&call) != OPGAUGE_OK || opgauge_run(&call) != OPGAUGE_OK) {
    puts(message);
    return 1;
  }
  opgauge_release(&call);
  printf("%g %g %g %g\n", sum[0], sum[1], sum[2], sum[3]);
  return 0;
}
