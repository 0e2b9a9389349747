-- The description of wt_top_k and wt_kth.

local v = require("gen.calls.vocabulary")

local top_k = "descending=1 indices=u32 "

---@type Description
return {
  types = { "item" },
  sizes = { "boundaries" },
  includes = "top/ranks.h",
  fields = {
    v.choice("by", { "whole", "length", "offsets" }, "whole"),
    v.type_choice("marks"), -- the type of the offsets
    v.number("row"), -- by a length, its class: a power of two that is at least the length, or else 2^20
    v.number("kept"), -- likewise of the items that a top-k keeps; absent if a block cannot sort them
    v.number("ranks"), -- likewise of wt_kth's ranks
    v.number("descending"),
    v.type_choice("indices"),
    v.number("no_out"),
    v.number("sort_offsets"), -- the sort that ends a large top-k needs them
    v.number("wide"), -- positions in a segment need 64 bits
  },
  arguments = {
    v.output("out", "item", "segments * k", { optional = true, when = "!no_out" }),
    v.output("out_indices", "indices", "segments * k", { when = "indices.size" }),
    v.input("offsets", "marks", "boundaries", { when = "by == BY_OFFSETS", called = "segments.offsets" }),
    v.word("segments", "u64"),
    v.word("length", "u64"),
    v.word("k", "u64"), -- results for each segment
    v.member("sort_offsets", "u64 *"),
    v.member("leaves", "void *"), -- see templates/top/leaves.cu
    v.member("order", "const u32 *"), -- each segment's sorted indices, if the input has been sorted already
    v.items(),
    v.member("ranks", "ranks_args"),
  },
  cases = {
    v.case("top50_f32", top_k .. "type=f32 k=50"),
    v.case("top1000_f32", top_k .. "type=f32 k=1000"),
    v.case("top50_f32_rising", top_k .. "type=f32 k=50 data=rising"),
    v.case("top1000_f32_rising", top_k .. "type=f32 k=1000 data=rising"),
    v.case("top50_bf16_rows128256", top_k .. "type=bf16 k=50 by=length length=128256 full_rows=1"),
    v.case("top8_f32_rows256", top_k .. "type=f32 k=8 by=length length=256"),
    v.case("median_f32", "type=f32 rank_count=1 fractions=1"),
  },
}
