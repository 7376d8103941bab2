"""A small network to profile: opgauge profile -- examples/model.py"""

import torch

layers = [torch.nn.Linear(512, 2048), torch.nn.GELU(), torch.nn.Linear(2048, 512)]
model = torch.nn.Sequential(*layers, torch.nn.LayerNorm(512))
batch = torch.randn(256, 512)
with torch.inference_mode():
    for _ in range(20):
        model(batch)
