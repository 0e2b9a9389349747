-- The rules that pick one of this folder's variants for a problem that nobody tuned. Their thresholds are Hopper's.

local layout = require("gen.axes.layout")
local lines_variant = require("gen.axes.lines")
local reduces = require("gen.axes.reduces")
local scans = require("gen.axes.scans")
local shares = require("gen.shares")

local KIB, MIB = 1 << 10, 1 << 20

-- The facts about a problem that the rules use. Each side and count is the greatest of its class.
---@class Outline
---@field size integer of an item, or of a scan's result if that is wider
---@field items integer
---@field bytes integer
---@field length integer
---@field inner integer
---@field width integer the most items of one load
---@field columns integer about how many there are in all the slabs
---@field is_ragged boolean the items are numbers, and a row of them is not whole vectors
---@field drifts boolean the call is large, and neighbouring warps need the same 64 bytes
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
    is_ragged = problem.item.kind ~= "struct" and (problem.width or 16) < problem.pack.items,
    drifts = layout.drifts(problem) and size * items > 16 * MIB,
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

-- The most blocks that a cluster may have, if each has `threads` threads.
---@param threads integer
---@param device Device
---@return integer
local function most_cluster(threads, device)
  local sizes = layout.clusters(device)
  return math.min(sizes[#sizes], 2048 // threads)
end

-- One of five values: for a call of up to 128 KiB, 1 MiB, 4 MiB or 16 MiB, or of more.
---@param of Outline
---@param values integer[]
---@return integer
local function by_size(of, values)
  for place, most in ipairs({ 128 * KIB, MIB, 4 * MIB, 16 * MIB }) do
    if of.bytes <= most then
      return values[place]
    end
  end
  return values[5]
end

-- Makes a policy smaller until it fits.
---@param variant Variant
---@param policy Policy
---@param problem Problem
---@param device Device
---@return Policy
local function fitted(variant, policy, problem, device)
  local runs, several = layout.runs(problem), policy.lines and "lines" or "pieces"
  policy.run = layout.clamp(policy.run, runs[1], runs[#runs])
  while not assert(variant.fits)(policy, problem, device) do
    local is_held = layout.registers_fit(policy, problem, 1)
    local name = (policy[several] or 1) > 1 and several
      or not is_held and policy.run > runs[1] and "run"
      or is_held and policy.threads > 256 and "threads"
      or policy.width > 1 and "width"
      or policy.threads > 128 and "threads"
      or policy.cluster > 1 and "cluster"
      or "across"
    assert(policy[name] > 1, "no policy fits")
    policy[name] = policy[name] // 2
  end
  return policy
end

---@param problem Problem
---@param device Device
---@param of Outline
---@return Policy
local function lines(problem, device, of)
  -- Blocks take time to start, so many columns get wider loads, and then several to a thread.
  local is_few = of.columns <= 256 * device.sm_count
  local width = of.inner == 1 and (problem.scans and of.width or 1) or is_few and 1 or word_width(of)
  if of.inner > 1 and not is_few and of.length <= 8 and of.size == 4 then
    width = math.min(of.width, 2)
  end
  local run = of.inner == 1 and of.length // width or math.min(of.length, 16)
  local workers = of.columns // (of.inner == 1 and 1 or width)
  local threads = is_few and 128 or 256
  if problem.scans and of.length > 16 and of.inner > 1 and workers >= 1 << 17 and of.size == 4 and of.width > 1 then
    width, run = 2, 8
  elseif not of.is_heavy and of.length > 64 and of.inner >= 1 << 18 and of.size == 4 and of.width > 1 then
    threads, width, run = 128, of.width, 8
  elseif not problem.scans and of.length >= 64 and workers <= 512 * device.sm_count and problem.value_size <= 16 then
    threads, run = 128, 32 -- so few threads need more loads in flight
  elseif of.is_heavy and of.inner > 1 and of.width * of.size < 4 and of.length == 32 and of.bytes > MIB then
    run = 8 -- instructions are the limit, and a batch that is not full takes as many as one that is
  end
  local most_lines = of.length > 8 and 1 or layout.clamp(16 // run, 1, of.is_heavy and 2 or 4)
  local count = layout.clamp(workers >> 17, 1, most_lines)
  local policy = { variant = "lines", threads = threads, width = width, run = run, lines = count }
  if of.drifts and width * of.size < 16 then
    policy.lockstep, policy.threads = 1, problem.scans and of.size <= 4 and 512 or threads
  end
  return fitted(lines_variant, policy, problem, device)
end

---@param problem Problem
---@param device Device
---@param of Outline
---@return Policy
local function rows(problem, device, of)
  -- Segments by a length have only their class of mean length.
  local packs = problem.width and of.length // problem.pack.items or problem.mean and 1 << 13 or 16
  local is_long = packs > 1024
  local vectors = (of.bytes <= 128 * KIB or packs <= 1) and 1
    or (packs <= 16 or of.bytes <= (is_long and MIB or 4 * MIB)) and 2
    or 4
  local is_giant = (packs > 8192 or problem.mean == "huge") and of.bytes >= 16 * MIB
  local policy = {
    variant = "rows",
    threads = is_giant and 512 or 256,
    vectors = vectors,
    batches = of.is_heavy and packs >= 128 and of.bytes >= (of.is_ragged and 16 or 32) * MIB and 4 or 1,
    cluster = 1,
    blocks_per_sm = is_giant and 2 or is_long and 4 or 0,
  }
  -- A cluster to each row, where the rows are too few to fill the GPU, but short or many enough to need no more.
  local cluster = math.min(packs // (256 * vectors), most_cluster(256, device), 512 // of.columns)
  local is_enough = packs <= cluster * (of.columns < 8 and 1024 or 2048) or of.columns >= 32
  if problem.length_class and cluster > 1 and is_enough then
    policy.threads, policy.batches, policy.cluster, policy.blocks_per_sm = 256, 1, cluster, 0
    policy.vectors = layout.clamp(packs // (256 * cluster), 1, 4)
  end
  policy.vectors = problem.pack.bytes > 32 and 1 or policy.vectors
  return policy
end

-- A small call is fastest if each thread has one batch of loads and few blocks share a column, though that makes the
-- strips narrow. Sets the block and the cluster for that, and says whether any are large enough.
---@param policy Policy with `width`, `run` and the least `across`
---@param device Device
---@param of Outline
---@return boolean
local function takes_one_batch(policy, device, of)
  local threads, down = of.bytes <= MIB and 128 or 256, math.max(of.length // policy.run, 1)
  local team = down * math.min(policy.across, math.max(of.inner // policy.width, 1))
  if team <= (of.bytes <= 4 * MIB and 2 or 1) * threads then
    policy.threads, policy.cluster = math.max(threads, team), 1
    policy.across = layout.clamp(policy.threads // down, policy.across, 32)
  elseif team <= most_cluster(threads, device) * threads then
    policy.threads, policy.cluster = threads, team // threads
  elseif of.bytes <= MIB and policy.run * math.max(policy.width * of.size, 4) <= 32 then
    policy.run = 2 * policy.run
    return takes_one_batch(policy, device, of)
  else
    return false
  end
  return true
end

---@param problem Problem
---@param device Device
---@param of Outline
---@return Policy
local function columns(problem, device, of)
  local is_wide = of.size >= 4 and not of.is_heavy
  local width = is_wide and math.min(of.width, of.bytes <= 4 * MIB and 4 or 2) or word_width(of)
  local is_vectors, is_large, count = width * of.size >= 16, of.bytes > 16 * MIB, of.columns // width
  local longest = math.min(of.length, problem.value_size > 16 and 8 or 16)
  local policy = {
    variant = "columns",
    width = width,
    run = math.min(by_size(of, { 4, is_vectors and 4 or 8, 16, 16, 16 }), longest),
    across = math.max(by_size(of, { 1, 4, 8, 16, 32 }) // (is_vectors and 2 or 1), 1),
    batches = 1,
    cluster = 1,
    blocks_per_sm = 0,
  }
  local wants_lockstep = of.drifts
    and problem.operator.commutes
    and of.length > 256
    and problem.value_size <= 16
    and (of.size >= 4 or of.bytes > 256 * MIB and (width * of.size >= 4 or of.length > 4096))
  if wants_lockstep and of.inner >= 256 * width then
    -- Only a strip's two edges are read twice, so it is the widest that leaves strips enough to fill the GPU.
    policy.threads, policy.blocks_per_sm, policy.lockstep = 512, 2, 1
    policy.across = first({ 256, 128, 64 }, function(value)
      return value * width <= 256 and value * value * width <= 16 * of.inner
    end)
  elseif is_large and count >= 128 * device.sm_count then
    -- The most batches that still leave enough threads to fill the GPU, and a warp 64 contiguous bytes to load.
    policy.threads, policy.across = 256, 32
    policy.batches = first({ 16, 4, 2, 1 }, function(value)
      local down = (of.length + longest * value - 1) // (longest * value)
      local has_threads = count * down >= 480 * device.sm_count
      return of.length <= 4096 and value * longest <= of.length and has_threads and down * of.inner * of.size >= 64
    end)
  elseif not is_large and takes_one_batch(policy, device, of) then
    if shares.has_few_sms(device) and policy.cluster == 1 and of.bytes > MIB then
      policy.across = math.max(policy.across, 8)
    end
    return fitted(reduces.columns, policy, problem, device)
  elseif not is_large and of.bytes > MIB and count >= 256 and of.length > 256 and most_cluster(256, device) > 1 then
    policy.threads, policy.across, policy.cluster = 256, 16, 8
  else
    -- The fewer blocks share a strip, the fewer parts the last of them has to read.
    local is_narrow = count < 256
    local has_gaps = of.inner == 64 * width and of.width * of.size < 16 -- a second strip of 32 might be nearly empty
    local per_sm = of.bytes <= MIB and 4 or is_narrow and (of.bytes <= 4 * MIB or width * of.size >= 8) and 1 or 2
    policy.threads, policy.across = per_sm == 4 and 256 or 512, is_large and not has_gaps and 32 or 16
    policy.run = math.min(of.bytes <= MIB and 8 or 16, longest)
    policy.lockstep = wants_lockstep and of.size >= 4 and of.inner <= 64 and of.bytes > 64 * MIB and 1 or 0
    if of.length > 256 then
      policy.blocks_per_sm = per_sm
      policy.cluster = per_sm == 2 and count <= 16 and math.min(most_cluster(512, device), 2) or 1
    end
  end
  return fitted(reduces.columns, policy, problem, device)
end

-- Rows that are not whole vectors are read item by item, unless they are both long and many. That takes no masks.
---@param problem Problem
---@param device Device
---@param of Outline
---@return Policy?
local function rows_as_columns(problem, device, of)
  local run = math.min(by_size(of, { of.length <= 512 and 4 or 8, 8, 16, 16, 16 }), of.length)
  local policy = { variant = "columns", width = 1, run = run, across = 1, batches = 1, blocks_per_sm = 0 }
  local longest = by_size(of, { 1 << 14, 1 << 12, 1024, of.size >= 4 and 1024 or 64, of.size >= 4 and 1024 or 64 })
  if of.length > longest or not takes_one_batch(policy, device, of) then
    return nil
  end
  return fitted(reduces.columns, policy, problem, device)
end

-- A cluster for each slab, if one can hold it at once.
---@param problem Problem
---@param device Device
---@param of Outline
---@param width integer
---@return Policy?
local function staged_by_cluster(problem, device, of, width)
  local loads, slab_loads = of.items // width, of.length * of.inner // width
  local threads = (of.bytes > 4 * MIB or loads > 1 << 18) and 256 or 128
  for _, run in ipairs(threads == 256 and { 9, 15, 31 } or { 3, 5, 9, 15, 31 }) do
    local policy = {
      variant = "staged",
      threads = threads,
      threads_per_sm = 1024,
      width = width,
      run = run,
      cluster = first({ 2, 4, 8, 16, 32 }, function(blocks)
        return blocks * threads * run >= slab_loads
      end),
      radix = 16,
      ahead = 0,
      load = of.bytes > MIB and "bulk" or "vectors",
    }
    if policy.cluster <= most_cluster(threads, device) and scans.staged.fits(policy, problem, device) then
      return policy
    end
  end
  return nil
end

-- Takes the shortest runs that keep a slab in one tile, and the tiles few.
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
  local is_slow_alone = of.bytes <= MIB and slab_loads > 1024 and of.items < 64 * of.length * of.inner
  local by_cluster = (is_cut or is_slow_alone)
    and of.bytes <= 64 * MIB
    and staged_by_cluster(problem, device, of, width)
  if by_cluster then
    return by_cluster
  end

  local run = first({ 1, 3, 7, 15, 31 }, function(value)
    local tiles = of.items // (256 * value * width)
    return value == longest or tiles <= (is_cut and 64 or 1024) and (value > 1 and is_cut or slab_loads <= 256 * value)
  end)
  local is_large = of.bytes > 4 * MIB
  -- At middle sizes, short rows that are read item by item finish soonest in small blocks with plain loads.
  local is_by_items = of.inner == 1 and width == 1 and load_bytes == 4
  local wants_plain_blocks = is_by_items and slab_loads <= 512 and of.items >= 1 << 18 and of.items <= 1 << 21
  local is_halved = wants_plain_blocks
    or is_large and load_bytes == 16 and of.inner == 1 and (slab_loads <= 512 or of.bytes > 64 * MIB and is_cut)
  local threads = is_halved and 128 or of.inner > 32 and is_large and problem.value_size <= 8 and 512 or 256
  local policy = {
    variant = "staged",
    threads = threads,
    threads_per_sm = is_large and device.arch >= 80 and (is_cut or of.size < 4) and not is_halved and 1536 or 1024,
    width = width,
    run = wants_plain_blocks and 7 or run,
    cluster = 0,
    radix = of.inner == 1 and 32 or 16,
    ahead = 0,
    load = device.arch >= 90 and is_large and not wants_plain_blocks and "bulk" or "vectors",
  }
  policy.threads = scans.staged.fits(policy, problem, device) and threads or 256
  return policy
end

---@param problem Problem
---@param device Device
---@param of Outline
---@return Policy
local function direct(problem, device, of)
  local width, is_large = word_width(of), of.bytes > 16 * MIB
  local most_across = of.size > 16 and 4 or 32 -- a wider tile has fewer rows, and more scratch
  local policy = {
    variant = "direct",
    width = width,
    pieces = 1,
    run = math.min(by_size(of, { of.length <= 256 and 4 or 8, 8, 16, 32, 32 }), of.length),
    across = math.min(by_size(of, { 8, 8, 8, 16, 32 }), most_across),
    radix = 16,
    ahead = 0,
  }
  local is_held = of.size <= 16 and takes_one_batch(policy, device, of)
  local has_short_loads = is_large and width * of.size < 4
  if not is_held or policy.cluster > 1 and (has_short_loads or of.bytes > 1024 * MIB) then
    local is_aligned = of.width * of.size == 16
    local is_slim = is_large and of.inner * of.size <= 64
    policy.threads, policy.cluster = is_slim and 128 or 256, 0
    policy.across = has_short_loads and 64 or math.min(is_aligned and not is_large and 16 or 32, most_across)
    policy.ahead = not is_large and 0 or is_slim and 2 or 1
  elseif policy.cluster == 1 and of.bytes > 4 * MIB then
    policy.across = layout.clamp(256 * policy.run // of.length, policy.across, 64)
    policy.pieces = math.min(32 // policy.run, 2, 8 // width, math.max(of.inner // (64 * width), 1))
  end
  return fitted(scans.direct, policy, problem, device)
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
  local has_threads = of.length <= (of.bytes > MIB and 32 or of.is_heavy and 8 or 16)
    or of.columns // word_width(of) >= wanted_threads
  if not problem.scans and of.inner == 1 then
    local is_short = of.length * of.size <= (is_vectors and 16 or 32)
      or not is_vectors and of.length <= (is_tiny and 16 or (of.size < 4 or of.is_heavy) and 32 or 0)
    return problem.width and is_short and lines(problem, device, of)
      or of.is_ragged and rows_as_columns(problem, device, of)
      or rows(problem, device, of)
  elseif not problem.scans then
    return has_threads and (row_bytes >= 64 or of.length <= 32) and lines(problem, device, of)
      or columns(problem, device, of)
  end
  local longest_line = is_tiny and (of.inner == 1 and 64 // of.size or 8) or of.bytes <= 2 * MIB and 4 or 0
  if has_threads and of.inner > 64 or of.length <= longest_line then
    return lines(problem, device, of)
  end
  local is_direct = is_vectors and row_bytes >= 64 and (of.length > 128 and of.inner >= 32 or of.bytes <= 4 * MIB)
    or is_tiny and of.inner > 1 and of.length <= 4096
  return scans.staged.applies(problem, device) and not is_direct and staged(problem, device, of)
    or direct(problem, device, of)
end
