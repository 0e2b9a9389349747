-- What a call does on its stream: a list of steps, each a kernel's launch or a clear. This file turns a geometry into
-- steps, and steps into the tables that runtime/plan/generator.c reads.

local formula = require("gen.formula")
local types = require("gen.types")

local steps = {}

-- One of the call's own arguments.
---@class Passed
---@field name string
---@field argument integer its place among them, from 1

-- Device memory that lasts for one call, and holds anything at its start.
---@class Buffer
---@field name string
---@field bytes Amount

-- A grid with no blocks is passed over.
---@class Launch
---@field kernel string
---@field grid Amount[] x, y and z; those that are absent are 1
---@field block integer[] likewise
---@field arguments (Passed|Buffer|Amount)[]
---@field shared_bytes? integer dynamic shared memory
---@field cluster? integer blocks in a cluster, along x
---@field persistent? integer x is cut to the blocks that the GPU holds at once, in multiples of this
---@field dependent? boolean the kernel calls enter_kernel(), so it may start while the one before it ends
---@field written_at? string "FILE:LINE: ", for messages

---@class Clear
---@field clear Passed|Buffer what is set to zeros

---@alias Step Launch|Clear

-- What every typed call passes: the kernel's struct, the arrays that it takes with WT_CLEARED, and two sizes. Units are
-- things such as segments.
steps.struct = { name = "args", argument = 1 }
steps.cleared = { name = "out", argument = 2 }
steps.items = formula.input({ name = "items", input = 1 })
steps.units = formula.input({ name = "units", input = 2 })

-- What a grid is always a multiple of.
---@param geometry Geometry
---@return integer
local function grid_multiple(geometry)
  local multiple = geometry.blocks_per_tile or 1
  while multiple % (geometry.cluster or 1) ~= 0 do
    multiple = multiple + (geometry.blocks_per_tile or 1)
  end
  return multiple
end

-- Nil for no limit.
---@param geometry Geometry
---@param device Device
---@return integer?
local function most_blocks(geometry, device)
  local per_sm, multiple = geometry.blocks_per_sm or 0, grid_multiple(geometry)
  local most =
    math.min(geometry.max_blocks or math.maxinteger, per_sm > 0 and per_sm * device.sm_count or math.maxinteger)
  return most < math.maxinteger and math.max(multiple, most // multiple * multiple) or nil
end

---@param geometry Geometry
---@param tiles Amount
---@param device Device
---@return Amount
local function grid_blocks(geometry, tiles, device)
  local most, multiple = most_blocks(geometry, device), grid_multiple(geometry)
  if most == multiple then
    return multiple
  end
  local blocks = geometry.blocks and geometry.blocks(tiles, steps.units) or tiles * (geometry.blocks_per_tile or 1)
  if (geometry.cluster or 1) > 1 then
    blocks = formula.ceil_div(blocks, multiple) * multiple
  end
  return most and formula.min(blocks, most) or blocks
end

-- The steps of a geometry, and the bytes of each region of its scratch. Unless it lists its own steps, it launches
-- `kernel` once, with the call's struct.
---@param geometry Geometry
---@param kernel string
---@param device Device
---@return Step[], Amount[]
function steps.of(geometry, kernel, device)
  local tiles = formula.max(formula.ceil_div(steps.items, geometry.tile_items), 1)
  local blocks = grid_blocks(geometry, tiles, device)
  local scratch = {}
  for index, region in ipairs({ "zeroed", "tagged", "plain" }) do
    local bytes = geometry[region] or {}
    scratch[index] = (bytes.per_block or 0) * blocks + (bytes.per_tile or 0) * tiles + (bytes.fixed or 0)
  end
  if geometry.steps then
    return geometry.steps, scratch
  end
  ---@type Launch
  local launch = {
    kernel = kernel,
    grid = { blocks },
    block = { geometry.threads },
    arguments = geometry.arguments or { steps.struct },
    shared_bytes = geometry.shared_bytes,
    cluster = geometry.cluster,
    persistent = (geometry.blocks_per_sm or 0) > 0 and grid_multiple(geometry) or nil,
    dependent = geometry.dependent,
  }
  return geometry.clear_outputs and { { clear = steps.cleared }, launch } or { launch }, scratch
end

-- How many items fill a grid that has a limit, or else a block on each SM. Checks use counts near it.
---@param geometry Geometry
---@param device Device
---@return integer
function steps.grid_items(geometry, device)
  local blocks = math.min(math.max(geometry.blocks_per_sm or 0, 1) * device.sm_count, geometry.max_blocks or (1 << 31))
  return geometry.tile_items * math.max(1, blocks // (geometry.blocks_per_tile or 1))
end

-- The size that a kernel's parameter must have to take one of a folder's arguments. A typed call's struct has none.
---@param argument Argument
---@param problem Problem
---@return integer?
local function parameter_bytes(argument, problem)
  local name = type(argument.type) == "table" and problem.fields[argument.type.name] or argument.type
  return argument.length and 8 or name and types.named(name --[[@as string]]).size
end

-- The form that C reads: see wt_schedule in runtime/plan/schedule.h.
---@param list Step[]
---@param scratch Amount[]
---@param problem Problem
---@return table
function steps.compile(list, scratch, problem)
  local operations, compile = formula.compiler()
  local schedule = { operations = operations, steps = {}, buffers = {}, scratch = {} }
  ---@type table<Buffer, integer>
  local places = {}

  ---@param value any
  ---@return table
  local function parameter(value)
    if type(value) == "table" and value.argument then
      return { argument = value.argument, bytes = parameter_bytes(value, problem) }
    elseif type(value) == "table" and value.bytes then
      places[value] = places[value] or #schedule.buffers + 1
      schedule.buffers[places[value]] = compile(value.bytes)
      return { buffer = places[value], bytes = 8 }
    end
    return { amount = compile(value) }
  end

  for place, step in ipairs(list) do
    ---@type table<string, any>
    local compiled = setmetatable({ grid = {}, block = {}, parameters = {} }, { __index = step })
    for axis = 1, 3 do
      compiled.grid[axis] = compile(step.grid and step.grid[axis] or 1)
      compiled.block[axis] = compile(step.block and step.block[axis] or 1)
    end
    for index, value in ipairs(step.arguments or { step.clear }) do
      compiled.parameters[index] = parameter(value)
    end
    schedule.steps[place] = compiled
  end
  for region, bytes in ipairs(scratch) do
    schedule.scratch[region] = compile(bytes)
  end
  return schedule
end

-- A line for each buffer and each step, for people.
---@param list Step[]
---@return string
function steps.show(list)
  local lines, shown = {}, {}

  ---@param values any[]
  ---@return string
  local function show_all(values)
    local words = {}
    for index, value in ipairs(values) do
      words[index] = type(value) == "table" and value.name or formula.show(value)
      if type(value) == "table" and value.bytes and not shown[value] then
        shown[value] = true
        lines[#lines + 1] = ("buffer %s of %s bytes"):format(value.name, formula.show(value.bytes))
      end
    end
    return table.concat(words, ", ")
  end

  for _, step in ipairs(list) do
    local operands = show_all(step.arguments or { step.clear })
    if step.kernel then
      local shape = ("dim3(%s), dim3(%s), %d"):format(show_all(step.grid), show_all(step.block), step.shared_bytes or 0)
      local cluster = (step.cluster or 1) > 1 and (", in clusters of %d"):format(step.cluster) or ""
      local persistent = step.persistent and ", with no more blocks than run at once" or ""
      lines[#lines + 1] = ("%s<<<%s>>>(%s)%s%s"):format(step.kernel, shape, operands, cluster, persistent)
    else
      lines[#lines + 1] = "clear " .. operands
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return steps
