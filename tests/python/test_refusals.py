"""Bad arguments raise an error that names them as Python spells them, and nothing is written."""

import numpy as np
import pytest

import warptune as wt
from support import Framework, agree

# In each call, x is 12 int32, m is those as a 3 by 4 matrix, f is 12 float32 and n is one int64.
REFUSALS = [
    ("wt.sum([1, 2])", TypeError, "a must be an array on a GPU, not list"),
    ("wt.sum(np.ones(3))", TypeError, "a is not on a CUDA GPU"),
    ("wt.sum(put([1j]))", TypeError, "a is complex128"),
    ("wt.sum(x, dtype='complex64')", TypeError, "dtype is complex64"),
    ("wt.sum(m, 2)", ValueError, "axis is 2, and the array has 2 dimensions"),
    ("wt.sum(m, (0, -2))", ValueError, "names an axis twice"),
    ("wt.sum(m, 1.0)", TypeError, "axis must be a whole number, not float"),
    ("wt.sum(m, n)", TypeError, "axis must be a whole number"),
    ("wt.sum(m, keepdims=n)", TypeError, "must be a value on the host"),
    ("wt.sum(m, 0, out=x)", ValueError, r"out has the shape \(12,\), and the result has \(4,\)"),
    ("wt.sum(m, 0, out=broadcast(n, (4,)))", ValueError, "out is broadcast"),
    ("wt.sum(x, dtype='int32', out=x[3:4].reshape(()))", ValueError, "^out overlaps a$"),
    ("wt.cumsum(x[::2], dtype='int32', out=x[6:])", ValueError, "^out overlaps a$"),
    ("wt.max(x, initial=2**40)", ValueError, "initial is 1099511627776, which int32 cannot hold"),
    ("wt.max(x, initial=f[:1])", ValueError, "initial must be a number, or 1 int32"),
    ("wt.max(x[:0])", ValueError, "a has no items"),
    ("wt.argmax(m, (0, 1))", TypeError, "axis must be a whole number, not tuple"),
    ("wt.mean(x, dtype=int)", TypeError, "dtype is int64, and a mean needs a float"),
    ("wt.cumsum(put(np.ones([3] * 8))[(slice(2),) * 8])", ValueError, "a has 8 axes"),
    ("wt.compress(x, m, 0)", ValueError, "condition has the shape"),
    ("wt.histogram(f, 0)", ValueError, "bins is 0"),
    ("wt.histogram(f, 'auto')", TypeError, "bins must be a whole number, not str"),
    ("wt.histogram(f, [2, 1])", ValueError, "bins must not fall"),
    ("wt.histogram(f, [0, 2**63])", ValueError, "bins has an edge that int64 cannot hold"),
    ("wt.histogram(f, m)", ValueError, "bins has the shape"),
    ("wt.histogram(f, 3, (1, 0))", ValueError, "range is"),
    ("wt.histogram(f, 3, (n, n))", TypeError, "range must be two numbers on the host"),
    ("wt.histogram(f, 3, (0, 1), out_edges=f[:4])", ValueError, "^out_edges overlaps a$"),
    ("wt.histogram(m, 3, channels=2)", ValueError, "channels and accumulate need a range"),
    ("wt.histogram(m, 3, (0, 1), channels=5)", ValueError, r"channels is 5, and a has the shape \(3, 4\)"),
    ("wt.histogram(f, 3, (0, 1), accumulate=True, out=x[:3])", ValueError, "accumulate needs an out"),
    ("wt.bincount(f)", TypeError, "x is float32"),
    ("wt.bincount(x, minlength=-1)", ValueError, "minlength is -1"),
    ("wt.reduce(x, 'prod')", ValueError, "op is 'prod'"),
    ("wt.reduce(x, 'a + b')", ValueError, "^code of your own needs op and identity$"),
    ("wt.reduce(x, dtype='int16')", ValueError, "^dtype is int16, narrower than type int32$"),
    ("wt.reduce(x, mapp='x')", TypeError, "no argument 'mapp'"),
    ("wt.reduce(x, map='x\\0')", TypeError, "map must be CUDA C text"),
    ("wt.reduce(x, map='x', params={'a; int b': 1})", ValueError, "no name in C"),
    ("wt.reduce(x, map='x', params={'k': 2**70})", ValueError, "params has a value that does not fit"),
    ("wt.reduce(x, map='x', params={'y': np.ones(2)})", TypeError, r"params\['y'\] is not on a CUDA GPU"),
    ("wt.reduce(x, map='x', params={f'k{k}': k for k in range(17)})", ValueError, "the size of params is 136"),
    ("wt.reduce(x, validity=x[:1], validity_first_bit=21)", ValueError, "validity has 32 bits, and the call needs 33"),
    ("wt.reduce(x, device_count=x[:1])", ValueError, "device_count must be one int64"),
    ("wt.scan(f, map='p.y[i]', params={'y': x}, out=x)", ValueError, r"^out overlaps params\['y'\]$"),
    ("wt.scan(x, 'argmin')", ValueError, "op is argmin, which only a reduce has"),
    ("wt.reduce_segments(x)", ValueError, "^give exactly one of offsets, length and keys$"),
    ("wt.reduce_segments(x, offsets=f)", ValueError, "the type of offsets is float32"),
    ("wt.scan_segments(x, keys=f[1:])", ValueError, "keys has 11 items, and a has 12"),
    ("wt.select(x)", ValueError, "a test is required"),
    ("wt.select(x, flags=f)", TypeError, "flags is float32"),
    ("wt.select(x, compare='=', value=1)", ValueError, "compare is '='"),
    ("wt.select(x, compare='<', value=0.5)", ValueError, "value is 0.5, which int32 cannot hold"),
    ("wt.select(f, compare='<', value=1, out=f[:11])", ValueError, "out must be contiguous float32 with room"),
    ("wt.select(x[:8], compare='<', value=1, out=x[4:], out_count=n)", ValueError, "^out overlaps a$"),
    ("wt.select(x[4:], compare='<', value=1, out=x[:8], out_count=n)", ValueError, "^out overlaps a$"),
    ("wt.var(f, ddof=n)", TypeError, "ddof must be a number on the host"),
    ("wt.sort(n)", ValueError, "axis is -1, and the array has 0 dimensions"),
    ("wt.sort(m, offsets=x)", ValueError, "with offsets or device_count it must be 1-D"),
    ("wt.sort(x, values=m)", ValueError, r"values has the shape \(3, 4\), and a has \(12,\)"),
    ("wt.sort(x[:8], out=x[4:])", ValueError, "^out overlaps a$"),
    ("wt.top_k(m, 4, 0)", ValueError, "k is 4, and a has 3 items along the axis"),
    ("wt.kth(m, [0, -5])", ValueError, "ranks has -5, and a has 4 items"),
    ("wt.kth(x, [0] * 17)", ValueError, "the number of ranks is 17"),
    ("wt.quantile(f, [0.5, np.nan])", ValueError, "q has nan"),
    ("wt.quantile(f, 0.5, method='hazen')", ValueError, "method is 'hazen'"),
    ("wt.quantile(f[:0], 0.5)", ValueError, "a has no items"),
    ("wt.take(x, f)", TypeError, "indices is float32"),
    ("wt.take((x, m), x)", ValueError, r"a\[1\] has 3 rows, and the first column has 12"),
    ("wt.select({'k': x, 'v': m}, flags=put([True] * 12))", ValueError, r"a\['v'\] has the shape"),
    ("wt.select((x, f), where='x', out=x)", ValueError, "out must have the columns of a"),
    ("wt.select((f, x), where='x', out=(f, put(np.zeros(3, 'i'))))", ValueError, r"out\[1\] must be contiguous int32"),
    ("wt.partition(x, where='x', where_second='x', out_count=n)", ValueError, "give both out_count and"),
    ("wt.aggregate({'x': x, 'y': f[1:]}, {'s': 'count'})", ValueError, r"columns\['y'\] has 11 items"),
    ("wt.aggregate({'x': x}, {'s': ('mean', 'x')})", ValueError, r"aggregations\['s'\] has the op 'mean'"),
    ("wt.aggregate({'x': x}, {'s': 'sum'})", ValueError, r"aggregations\['s'\]"),
    ("wt.aggregate({'x': x}, {'s': ('sum', 'y')})", (ValueError, wt.CompileError), r"\by\b"),
    ("wt.aggregate({'x': x}, {'s': 'count'}, validity={'y': x})", ValueError, "validity has the key 'y'"),
    ("wt.group_by(x[1:], {'x': x}, {'s': 'count'}, out_count=n)", ValueError, "keys has 11 items"),
    ("wt.bincount(x, f[1:], length=3)", ValueError, "weights has the shape"),
    ("wt.reduce_arrays([])", ValueError, "arrays is empty"),
    ("wt.reduce_arrays([x, m, f])", TypeError, r"arrays\[2\] is float32, and arrays\[0\] is int32"),
    ("wt.reduce_arrays([x, np.ones(2)])", TypeError, r"arrays\[1\] is not on a CUDA GPU"),
    ("wt.count_bits(x, 385)", ValueError, "a has 384 bits"),
]


@pytest.mark.parametrize(("call", "kind", "message"), REFUSALS, ids=[call for call, _, _ in REFUSALS])
def test_refusal(xp: Framework, call: str, kind: type[Exception], message: str) -> None:
    host = np.arange(12, dtype=np.int32)
    x, f, n = xp.put(host), xp.put(host, np.float32), xp.put(1)
    names = {
        "wt": wt,
        "np": np,
        "put": xp.put,
        "broadcast": xp.broadcast,
        "x": x,
        "m": x.reshape((3, 4)),
        "f": f,
        "n": n,
    }
    with pytest.raises(kind, match=message):
        eval(call, names)
    agree(xp, (x, f, n), (host, np.float32(host), 1))
