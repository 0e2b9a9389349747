"""Routes tokens as a mixture of experts does, so that each expert's lie together, and times that beside PyTorch."""

import torch
from timing import microseconds
from torch import Tensor

import warptune as wt

EXPERTS, CHOSEN, WIDTH = 256, 8, 2048


def group(scores: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Gives a copy of each token for each of its experts, by expert; each copy's score; and each expert's count."""
    weights, experts = wt.top_k(scores, CHOSEN)
    _, weights, places = wt.sort(experts, axis=None, values=weights, return_indices=True)
    return wt.take(tokens, places // CHOSEN, axis=0), weights, wt.bincount(experts.view(-1), length=EXPERTS)


def group_in_pytorch(scores: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    weights, experts = scores.topk(CHOSEN)
    places = experts.view(-1).argsort(stable=True)
    counts = experts.histc(EXPERTS, 0, EXPERTS)  # bincount would wait for the GPU
    return tokens.index_select(0, places // CHOSEN), weights.take(places), counts


torch.manual_seed(0)
for count in (16, 1024, 16384):
    # No two of a token's scores are equal, since PyTorch breaks ties in no set order.
    scores = torch.rand(count, EXPERTS, device="cuda").argsort(1) / EXPERTS
    tokens = torch.randn(count, WIDTH, device="cuda", dtype=torch.bfloat16)
    assert all(map(torch.equal, group(scores, tokens), group_in_pytorch(scores, tokens)))
    ours, theirs = (microseconds(way, scores, tokens) for way in (group, group_in_pytorch))
    print(f"{count} tokens: {ours:.0f} us, and {theirs:.0f} us in PyTorch")
