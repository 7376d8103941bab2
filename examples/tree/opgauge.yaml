# opgauge list --config examples/tree/opgauge.yaml
# opgauge compare --config examples/tree/opgauge.yaml

discovery:
  directories:
    aclnn: mindspeed_ops/api/aclnn
    tilelang: mindspeed_ops/api/tilelang
    triton: mindspeed_ops/api/triton

optional_params:
  triton: {block: 4096}
  tilelang: {tile: 64}

testing:
  test_operators: [add, matmul]
  test_shapes:
    small: [128, 128]
