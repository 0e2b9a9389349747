-- The description of wt_reduce_segments and wt_scan_segments.

local v = require("gen.calls.vocabulary")

local finds_runs = "by == BY_KEYS && !scans"

---@type Description
return {
  types = { "item", "result" },
  sizes = { "count", "results", "values" }, -- a result may be two values
  options = { "no_out" },
  fields = {
    v.choice("by", { "offsets", "length", "keys" }),
    v.type_choice("marks"), -- the type of the offsets or the keys
    v.choice("mean", { "short", "medium", "long", "longer", "huge" }, "short"),
    v.number("wide"),
    v.number("out_keys"),
    v.number("over_keys"),
    v.number("scans"),
    v.number("exclusive"),
    v.number("indices"), -- the bytes of an index, for argmin and argmax
    -- With `inner`: the classes of two sides, and how many items of the last axis one load or store can take.
    v.number("length_class"),
    v.number("inner_class"),
    v.number("width"),
    v.number("straddles"), -- the columns are long, and a row is whole vectors but no multiple of 64 bytes
  },
  arguments = {
    v.output("out", "result", "values", {
      when = "!no_out",
      partly = finds_runs,
      shares = { items = "scans && result.size == item.size", values = "over_keys" },
    }),
    v.input("offsets", "marks", "boundaries", { when = "by == BY_OFFSETS", as = "marks", called = "segments.offsets" }),
    v.input("keys", "marks", "count", {
      when = "by == BY_KEYS",
      as = "marks",
      called = "segments.keys",
      shares = { values = true },
    }),
    v.word("boundaries", "u64"), -- how many offsets there are: one more than the segments, or none
    v.word("length", "u64"), -- of every segment, at most the count; by offsets, what that would be, or 0
    v.word("density", "double"), -- `boundaries` over the greater of that and the count
    v.output("out_keys", "marks", "results", { optional = true, when = finds_runs .. " && out_keys", partly = true }),
    v.output("out_count", "u64", "1", { optional = true, when = finds_runs, shares = { count = true } }),
    v.output("out_indices", "wt_element_of(indices == 4 ? WT_U32 : WT_U64)", "results", {
      when = "indices",
      partly = finds_runs,
    }),
    v.word("ddof", "double"),
    v.word("outer", "u64"), -- by a length, the items are [outer][length][inner]
    v.word("inner", "u64"),
    v.items(),
    v.scalar("init", "result"),
  },
  cases = {
    v.case("segsum_f32_len16", "op=sum type=f32 length=16"),
    v.case("segsum_f32_len256", "op=sum type=f32 length=256"),
    v.case("segsum_f32_len1048576", "op=sum type=f32 length=1048576"),
    v.case("segsum_f32_powerlaw", "op=sum type=f32 lengths=power"),
    v.case("sum_by_key_f32_run8", "op=sum type=f32 by=keys length=8 out_keys=1"),
    v.case("scan_by_key_f32_run8", "op=sum type=f32 by=keys length=8 scans=1"),
    v.case("segsum_f32_rows100", "op=sum type=f32 by=length length=100", "unscored"),
    v.case("segsum_f32_random400", "op=sum type=f32 lengths=random length=400", "tuning_only"),
    v.case("segsum_f32_len2500", "op=sum type=f32 length=2500", "tuning_only"),
    v.case("segsum_f32_random8192", "op=sum type=f32 lengths=random length=8192", "tuning_only"),
    v.case("segsum_f32_len20000", "op=sum type=f32 length=20000", "tuning_only"),
  },
}
