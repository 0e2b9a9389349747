-- The description of wt_scan.

local v = require("gen.calls.vocabulary")

---@type Description
return {
  types = { "item", "result" },
  sizes = { "count" },
  options = { "total" },
  fields = { v.number("exclusive"), v.number("fixed_order") },
  arguments = {
    v.output("out", "result", "count", { shares = { items = "result.size == item.size" } }),
    -- Every tile has read `init` before the last one writes the total, so a running total may be both.
    v.output("out_total", "result", "1", { optional = true, when = "total", shares = { scalar = true } }),
    v.items(),
    v.scalar("init", "result"),
  },
  cases = {
    v.case("scan_u8", "op=sum type=u8"),
    v.case("scan_u16", "op=sum type=u16"),
    v.case("scan_i32", "op=sum type=i32 exclusive=1"),
    v.case("scan_i64", "op=sum type=i64 exclusive=1"),
    v.case("scan_f32", "op=sum type=f32"),
    v.case("scan_f64", "op=sum type=f64"),
    v.case("scan_f32_fixed_order", "op=sum type=f32 fixed_order=1", "unscored"),
    v.case("own_scan_f32", "op=custom type=f32", "untuned"),
    v.case("own_scan_f64", "op=custom type=f64", "untuned"),
  },
}
