-- The description of wt_reduce.

local v = require("gen.calls.vocabulary")

---@type Description
return {
  types = { "result" },
  sizes = { "results" },
  options = { "no_out", "indexed" },
  fields = { v.number("fixed_order") },
  arguments = {
    -- One thread reads `init` and then writes `out`, so a running total may be both.
    v.output("out", "result", "results", { when = "!no_out", shares = { scalar = true } }),
    v.output("out_index", "u64", "1", { when = "indexed" }),
    v.word("ddof", "double"),
    v.items(),
    v.scalar("init", "result"),
  },
  cases = {
    v.case("sum_u8_to_u64", "op=sum type=u8 out=u64"),
    v.case("sum_f16_to_f32", "op=sum type=f16 out=f32"),
    v.case("sum_i32", "op=sum type=i32"),
    v.case("sum_f32", "op=sum type=f32"),
    v.case("sum_f64", "op=sum type=f64"),
    v.case("max_u8", "op=max type=u8"),
    v.case("argmax_u8", "op=argmax type=u8"),
    v.case("argmax_f32", "op=argmax type=f32"),
    v.case("sum_f32_fixed_order", "op=sum type=f32 fixed_order=1", "unscored"),
    v.case("own_sum_f32", "op=custom type=f32", "untuned"),
    v.case("own_sum_f64", "op=custom type=f64", "untuned"),
  },
}
