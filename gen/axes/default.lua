-- The rules that pick one of this folder's variants for a problem that nobody tuned. Their thresholds are Hopper's.

local layout = require("gen.axes.layout")
local scans = require("gen.axes.scans")

local KIB, MIB = 1 << 10, 1 << 20

-- What the rules go by. Sides and counts are the greatest of their classes.
---@class Outline
---@field size integer of an item, or of a scan's result if that is wider
---@field items integer
---@field bytes integer
---@field length integer
---@field inner integer
---@field width integer the most items of one load
---@field columns integer about how many there are in all the slabs
---@field is_heavy boolean combining two values is much work

---@param problem Problem
---@return Outline
local function outline_of(problem)
  local size, items = layout.size(problem), 1 << problem.size_class
  local length, inner = problem.length_class or (1 << 20), problem.inner_class or 1
  return {
    size = size,
    items = items,
    bytes = size * items,
    length = length,
    inner = inner,
    columns = math.max(items // length, inner),
    width = problem.width or 1,
    is_heavy = problem.value_size > 4 and not problem.scans,
  }
end

-- The first of `values` that passes, or else the last.
---@param values integer[]
---@param passes fun(value: integer): boolean
---@return integer
local function first(values, passes)
  for _, value in ipairs(values) do
    if passes(value) then
      return value
    end
  end
  return values[#values]
end

-- Long runs of narrow loads leave a thread few columns, and so little to exchange.
---@param of Outline
---@return integer
local function word_width(of)
  return math.min(of.width, math.max(4 // of.size, 1))
end

-- A small call is fastest if one block takes all the rows of a strip, though that makes the strip narrow.
---@param of Outline
---@param rows integer that the block takes with one thread across
---@return integer
local function across_for(of, rows)
  local widest = rows // of.length
  return (of.bytes > 4 * MIB or widest < (of.bytes > 512 * KIB and 8 or 2)) and 32 or math.min(widest, 32)
end

-- Makes a policy's cells smaller until they fit.
---@param policy Policy
---@param problem Problem
---@return Policy
local function fitted(policy, problem)
  local runs, several = layout.runs(problem), policy.lines and "lines" or "pieces"
  policy.run = layout.clamp(policy.run, runs[1], runs[#runs])
  while not (layout.cells_fit(policy, problem) and layout.registers_fit(policy, problem, policy[several] or 1)) do
    local too_many = policy.threads * policy.width * (policy.pieces or 1) * problem.value_size > 40 * KIB
    local name = too_many and policy.threads > 256 and "threads"
      or (policy[several] or 1) > 1 and several
      or too_many and (policy.width > 1 and "width" or "threads")
      or policy.run > runs[1] and "run"
      or "width"
    policy[name] = policy[name] // 2
  end
  return policy
end

---@param problem Problem
---@param of Outline
---@return Policy
local function lines(problem, of)
  local is_small = of.bytes <= 2 * MIB
  local width = of.inner == 1 and (problem.scans and of.width or 1) or is_small and 1 or word_width(of)
  local run = of.inner == 1 and of.length // width or math.min(of.length, 16)
  local has_threads_to_spare = of.length > 16 and of.inner > 1 and of.columns >= 1 << 17
  if problem.scans and has_threads_to_spare and of.size == 4 and of.width > 1 then
    width, run = 2, 8
  end
  local count = (is_small or of.length > 8) and 1 or layout.clamp(16 // run, 1, of.is_heavy and 2 or 4)
  local threads = is_small and 128 or 256
  return fitted({ variant = "lines", threads = threads, width = width, run = run, lines = count }, problem)
end

---@param problem Problem
---@param of Outline
---@return Policy
local function rows(problem, of)
  -- Segments by a length have only their class of mean length.
  local packs = problem.width and of.length // problem.pack.items or problem.mean and 1 << 13 or 16
  local is_long = packs > 1024
  local vectors = (of.bytes <= 128 * KIB or packs <= 1) and 1
    or (packs <= 16 or of.bytes <= (is_long and MIB or 4 * MIB)) and 2
    or 4
  local is_giant = (packs > 8192 or problem.mean == "huge") and of.bytes >= 16 * MIB
  return {
    variant = "rows",
    threads = is_giant and 512 or 256,
    vectors = problem.pack.bytes > 32 and 1 or vectors,
    batches = of.is_heavy and packs >= 128 and of.bytes >= 32 * MIB and 4 or 1,
    blocks_per_sm = is_giant and 2 or is_long and 4 or 0,
  }
end

---@param problem Problem
---@param device Device
---@param of Outline
---@return Policy
local function columns(problem, device, of)
  local is_small = of.bytes <= 4 * MIB
  local width = is_small and 1 or word_width(of)
  local longest = math.min(of.length, (of.size > 4 or problem.value_size > 16) and 8 or 16)
  -- The fewest rows that leave a small call one batch, or a block two threads across.
  local run = of.bytes > 512 * KIB and longest or math.min(of.length <= 512 and 4 or 8, longest)
  local count = of.columns // width
  local threads = of.length > 256 and count < 128 * device.sm_count and of.bytes > 2 * MIB and 512 or 256
  -- As many as leave the GPU its threads, and a warp's loads 64 bytes in a row.
  local batches = first({ 16, 4, 2, 1 }, function(value)
    local down = (of.length + run * value - 1) // (run * value)
    local has_threads = count * down >= 480 * device.sm_count
    return of.length <= 4096 and value * run <= of.length and has_threads and down * of.inner * of.size >= 64
  end)
  return fitted({
    variant = "columns",
    threads = threads,
    across = of.bytes <= 512 * KIB and of.length <= 256 and across_for(of, 128 * run)
      or across_for(of, 2 * threads * run),
    width = width,
    run = run,
    batches = batches,
    blocks_per_sm = (of.length <= 256 or count >= 128 * device.sm_count) and 0 or of.bytes >= 32 * MIB and 2 or 1,
  }, problem)
end

-- Runs are as short as keep a slab in one tile and the tiles few.
---@param problem Problem
---@param device Device
---@param of Outline
---@return Policy
local function staged(problem, device, of)
  local width = of.inner == 1 and of.width or word_width(of)
  local slab_loads = of.length * of.inner // width
  local load_bytes = math.max(width * math.max(of.size, problem.result.size), 4)
  local longest = first({ 31, 15, 7 }, function(value)
    return value * load_bytes <= 128
  end)
  local is_cut = slab_loads > 256 * longest
  local run = first({ 1, 3, 7, 15, 31 }, function(value)
    local tiles = of.items // (256 * value * width)
    return value == longest or tiles <= (is_cut and 64 or 1024) and (value > 1 and is_cut or slab_loads <= 256 * value)
  end)
  local is_large = of.bytes > 4 * MIB
  local is_halved = is_large
    and load_bytes == 16
    and of.inner == 1
    and (slab_loads <= 512 or of.bytes > 64 * MIB and is_cut)
  local threads = is_halved and 128 or of.inner > 32 and is_large and problem.value_size <= 8 and 512 or 256
  local policy = {
    variant = "staged",
    threads = threads,
    threads_per_sm = is_large and device.arch >= 80 and (is_cut or of.size < 4) and not is_halved and 1536 or 1024,
    width = width,
    run = run,
    radix = of.inner == 1 and 32 or 16,
    load = device.arch >= 90 and is_large and "bulk" or "vectors",
  }
  policy.threads = scans.staged.fits(policy, problem, device) and threads or 256
  return policy
end

---@param problem Problem
---@param of Outline
---@return Policy
local function direct(problem, of)
  local is_small, width = of.bytes <= 4 * MIB, word_width(of)
  local is_ragged = not is_small and of.width * of.size < 16
  local most_run = of.bytes <= 128 * KIB and of.length <= 256 and 4
    or (is_small or is_ragged and of.inner > 512) and 16
    or 32
  local run, is_wider = math.min(of.length, most_run), is_ragged and of.inner <= 512
  local threads = (is_wider or not is_small and of.length > 128 and of.length <= 512) and 512 or 256
  local most_across = of.size > 16 and 4 or of.size > 4 and 32 or 64 -- a wider tile has fewer rows, and more scratch
  return fitted({
    variant = "direct",
    threads = threads,
    across = math.max(math.min(is_wider and 64 or across_for(of, threads * run), most_across), 4),
    width = width,
    pieces = is_small and 1 or math.min(32 // run, 2, 8 // width, math.max(of.inner // (64 * width), 1)),
    run = run,
  }, problem)
end

-- Segments by a length have only the variant `rows`, and no `width`.
---@param problem Problem
---@param device Device
---@return Policy
return function(problem, device)
  local of = outline_of(problem)
  local is_vectors, row_bytes = of.width * of.size == 16, of.inner * of.size
  local is_tiny = of.bytes <= 128 * KIB
  local wanted_threads = (of.length >= 512 and not problem.scans and 960 or 480) * device.sm_count
  local has_threads = of.length <= (of.bytes <= MIB and 8 or 32) or of.columns // word_width(of) >= wanted_threads
  if not problem.scans and of.inner == 1 then
    local is_short = of.length * of.size <= (is_vectors and 16 or 32)
      or not is_vectors and of.length <= (is_tiny and 16 or (of.size < 4 or of.is_heavy) and 32 or 0)
    return problem.width and is_short and lines(problem, of) or rows(problem, of)
  elseif not problem.scans then
    return has_threads and (row_bytes >= 64 or of.length <= 32) and lines(problem, of) or columns(problem, device, of)
  elseif has_threads and of.inner > 64 or is_tiny and of.length <= (of.inner == 1 and 64 // of.size or 8) then
    return lines(problem, of)
  end
  local is_direct = is_vectors and row_bytes >= 64 and (of.length > 512 and of.inner >= 32 or of.bytes <= 4 * MIB)
    or is_tiny and of.inner > 1 and of.length <= 1024
  return scans.staged.applies(problem, device) and not is_direct and staged(problem, device, of) or direct(problem, of)
end
