# What to try for tiled.c.
parameters:
  ROWS: [1, 2, 3, 4, 6, 8]
  COLUMNS: range(8, 49, 8)
  DEPTH: "[2**i for i in range(4, 9)]"
restrictions:
  - ROWS * COLUMNS <= 192
