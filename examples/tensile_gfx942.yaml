# The GEMMs of a language model's layer on an MI300X: opgauge tensile examples/tensile_gfx942.yaml
# Every other key has a default; see docs/tensile-settings.md.
DataType: B
TRANSA: T
TRANSB: N
MAX_NUM_MI_PER_SIZE: 6
Sizes: # M, N, batch, K
  - [6144, 1, 1, 4096] # One token
  - [4096, 32, 1, 14336]
  - [6144, 2048, 1, 4096]
  - [28672, 2048, 1, 4096]
