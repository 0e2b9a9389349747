-- The description of wt_histogram.

local v = require("gen.calls.vocabulary")

local cases = {}

---@param name string
---@param spec string
---@param kinds? string[] of data
---@param role? "unscored"
local function add(name, spec, kinds, role)
  for _, data in ipairs(kinds or { "uniform", "constant", "skewed" }) do
    cases[#cases + 1] = v.case(name .. "_" .. data, spec .. " data=" .. data, role)
  end
end

add("hist_u8_256", "type=u8 bins=256")
add("hist_rgba8_3x256", "type=u8 bins=256 channels=4 active=3")
add("hist_u16_4096", "type=u16 bins=4096")
add("hist_u16_65536", "type=u16 bins=65536", { "uniform", "skewed" })
add("hist_i32_100", "type=i32 bins=100 upper=1000000")
add("hist_f32_256", "type=f32 bins=256")
add("hist_f32_2048", "type=f32 bins=2048")
add("histrange_f32_256", "type=f32 bins=256 edges=f32")
add("hist_i32_1000000", "type=i32 bins=1000000 upper=1000000", { "uniform", "skewed" }, "unscored")

---@type Description
return {
  prefix = "HISTOGRAM_",
  includes = "histogram/channel.h",
  types = { "counter", "edge" },
  sizes = { "count", "counters", "edge_count" },
  fields = {
    v.type_choice("out"), -- unless it is u32
    v.type_choice("edges"),
    v.type_choice("device_bounds"),
    v.number("bin_class"),
    v.number("channels"),
    v.number("active"),
    v.number("accumulate"),
    v.number("huge", "count > UINT32_MAX"),
  },
  arguments = {
    v.output("out", "counter", "counters", { listed = true }),
    v.input("edges", "edge", "edge_count", { listed = true, when = "edges.info" }),
    v.input("bounds", "edge", "2", { listed = true, when = "device_bounds.info", slot = "edges" }),
    v.word("closed_last", "u32"),
    v.member("weights", "const void *"), -- for the kernels of the family aggregate
    v.items(), -- `count` is in pixels, and `row_length` in samples
    v.member("channels[HISTOGRAM_CHANNELS]", "channel_args"),
  },
  cases = cases,
}
