-- The description of wt_sort.

local v = require("gen.calls.vocabulary")

local pairs_of = "values=4 data="

---@type Description
return {
  types = { "item", "value", "index" },
  sizes = { "count", "boundaries" },
  fields = {
    v.choice("by", { "whole", "length", "offsets" }, "whole"),
    v.type_choice("marks"), -- the type of the offsets
    v.number("row"), -- by a length, its class: a power of two that is at least the length, or else 2^30
    v.number("large"), -- a segment may have more than 2^28 items, though not more than 2^30
    v.number("huge"), -- a segment may have more than 2^30 items
    v.number("descending"),
    v.number("values"), -- the bytes of each
    v.number("value_align"), -- if a struct's arrays allow less than its size does
    v.number("indices"), -- the bytes of each
    v.number("no_keys"), -- there is no `out`
    v.number("overwrites"), -- the keys or their values are sorted in place
  },
  arguments = {
    v.output("out", "item", "count", { when = "!no_keys", shares = { items = true } }),
    v.input("values", "value", "count", { when = "values", shares = { values = true } }),
    v.output("out_values", "value", "count", { when = "values", shares = { values = true } }),
    v.output("out_indices", "index", "count", { when = "indices" }),
    v.input("offsets", "marks", "boundaries", { when = "by == BY_OFFSETS", called = "segments.offsets" }),
    v.word("segments", "u64"), -- 1 for a whole array
    v.word("length", "u64"), -- without offsets: of the longest segment
    v.word("seed", "u64"), -- of the samples
    v.items(),
  },
  cases = {
    v.case("sort_u32", "type=u32 data=uniform"),
    v.case("sort_u64", "type=u64 data=uniform"),
    v.case("sort_f32_normal", "type=f32 data=normal"),
    v.case("sort_bf16_normal", "type=bf16 data=normal"),
    v.case("sort_i64_range40", "type=i64 data=range"),
    v.case("sort_u32_zipf", "type=u32 data=zipf"),
    v.case("sort_u32_nearly_sorted", "type=u32 data=nearly"),
    v.case("argsort_f32_normal", "type=f32 data=normal indices=4"),
    v.case("sort_u32_u32", pairs_of .. "uniform type=u32"),
    v.case("sort_u64_u32", pairs_of .. "uniform type=u64"),
    v.case("sort_u32_u32_under1000", pairs_of .. "few type=u32"),
    v.case("sort_f32_rows32", "type=f32 data=normal by=length length=32"),
    v.case("sort_f32_rows1024", "type=f32 data=normal by=length length=1024"),
    v.case("sort_f32_rows131072", "type=f32 data=normal by=length length=131072"),
    v.case("sort_f32_powerlaw", "type=f32 data=normal by=offsets lengths=power"),
  },
}
