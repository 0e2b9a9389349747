-- The description of wt_reduce_arrays.

local v = require("gen.calls.vocabulary")

---@type Description
return {
  includes = "arrays/list.h",
  types = { "result" },
  sizes = { "arrays_in_all" },
  options = { "room", "small" }, -- fields that the call adds last
  fields = { v.number("each"), v.number("total") },
  arguments = {
    v.output("out", "result", "arrays_in_all", { when = "each" }),
    v.output("out_total", "result", "1", { when = "total" }),
    v.member("total_so_far", "const void *"), -- what the call's earlier launches have made of `init`, or null
    v.member("array_count", "u32"), -- of this launch: at least 1
    v.word("gap", "u32"),
    v.member("base", "u64"), -- these four say how to read templates/arrays/list.h
    v.member("shift", "u32"),
    v.member("end_bytes", "u32"),
    v.member("address_bytes", "u32"),
    v.items(), -- its count is the length of the line in templates/arrays/list.h
    v.scalar("init", "result"),
  },
  cases = {
    v.case("squares_f32_300", "op=sum type=f32 squares=1 arrays=300 each=1 total=1", "unscored"),
    v.case("small_f32_300", "op=sum type=f32 arrays=300 each=1 small=1", "tuning_only"),
  },
}
