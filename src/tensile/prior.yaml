terms:
  slowdown: -10
