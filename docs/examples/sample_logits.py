"""Samples a token from each row of a language model's logits, by top-k and top-p, and times that beside PyTorch."""

import torch
from timing import microseconds
from torch import Tensor

import warptune as wt

VOCABULARY, K, P = 128256, 50, 0.9

# `mass` has the running totals of each row's k weights. The nucleus ends at the first that reaches p of the last.
DRAW = """
bool is_passed_over(const params &p, u64 i) {
    const float *mass = p.mass + i / p.k * p.k;
    int last = 0;
    while (mass[last] < p.top_p * mass[p.k - 1])
        last++;
    return p.mass[i] < p.dice[i / p.k] * mass[last];
}
"""


def sample(logits: Tensor, dice: Tensor) -> Tensor:
    """`dice` has a number from [0, 1) for each row."""
    best, tokens = wt.top_k(logits, K)
    weight = "expf(float(x) - float(p.best[i / p.k * p.k]))"
    mass = wt.scan_segments(best, length=K, map=weight, dtype=torch.float32, params={"best": best, "k": K})
    params = {"mass": mass, "dice": dice, "k": K, "top_p": P}
    place = wt.reduce_segments(tokens, length=K, map="is_passed_over(p, i)", declarations=DRAW, params=params)
    return tokens.gather(1, place[:, None])[:, 0]


def sample_in_pytorch(logits: Tensor, dice: Tensor) -> Tensor:
    best, tokens = logits.topk(K)
    mass = best.softmax(1, dtype=torch.float32).cumsum(1)
    nucleus = mass.gather(1, (mass < P).sum(1, keepdim=True))
    return tokens.gather(1, (mass < dice[:, None] * nucleus).sum(1, keepdim=True))[:, 0]


torch.manual_seed(0)
for batch in (1, 16, 256):
    logits, dice = 3 * torch.randn(batch, VOCABULARY, device="cuda"), torch.rand(batch, device="cuda")
    assert torch.equal(sample(logits, dice), sample_in_pytorch(logits, dice))
    ours, theirs = (microseconds(way, logits, dice) for way in (sample, sample_in_pytorch))
    print(f"batch {batch}: {ours:.0f} us, and {theirs:.0f} us in PyTorch")
