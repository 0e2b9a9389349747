-- The rules that pick one of this folder's variants for a problem that nobody tuned.

local layout = require("gen.axes.layout")

local KIB, MIB = 1 << 10, 1 << 20

---@param problem Problem
---@return integer
local function bytes_of(problem)
  return math.max(problem.item.size, problem.scans and problem.result.size or 1) << problem.size_class
end

-- The threads whose loads of `load_bytes` cover about so many bytes of a row.
---@param bytes integer
---@param load_bytes integer
---@return integer
local function across_for(bytes, load_bytes)
  local across = 2
  while across < 32 and across * load_bytes < bytes do
    across = 2 * across
  end
  return across
end

-- Makes a policy's cells smaller until they fit.
---@param policy Policy
---@param problem Problem
---@return Policy
local function fitted(policy, problem)
  local least_run = math.max(problem.item.size, problem.scans and problem.result.size or 1) > 16 and 1 or 2
  policy.run = least_run == 1 and math.min(policy.run, 2) or policy.run
  while not layout.cells_fit(policy, problem) do
    local too_many = policy.threads * policy.width * policy.pieces * problem.value_size > 40 * KIB
    local name = too_many and policy.threads > 256 and "threads"
      or policy.pieces > 1 and "pieces"
      or too_many and policy.width > 1 and "width"
      or too_many and "threads"
      or policy.run > least_run and "run"
      or "width"
    policy[name] = policy[name] // 2
  end
  return policy
end

---@param problem Problem
---@return Policy
local function rows(problem)
  local bytes, length = bytes_of(problem), problem.length_class or math.huge
  local vectors = bytes <= 64 * KIB and 1 or bytes <= MIB and 2 or 4
  while vectors > 1 and (vectors * problem.pack.bytes > 128 or 2 * vectors * problem.pack.items > length) do
    vectors = vectors // 2
  end
  return {
    variant = "rows",
    threads = 256,
    vectors = vectors,
    batches = bytes > 32 * MIB and length > 64 and 4 or 1,
    blocks_per_sm = length > 4096 and 4 or 0,
  }
end

---@param problem Problem
---@return Policy
local function columns(problem)
  local bytes, length, width = bytes_of(problem), problem.length_class or math.huge, problem.width or 1
  width = math.min(width, math.max(64 // problem.value_size, 1))
  return fitted({
    variant = "columns",
    threads = length > 4096 and 512 or 256,
    across = problem.inner_class and across_for(bytes <= MIB and 32 or 128, width * problem.item.size) or 2,
    width = width,
    pieces = 1,
    run = (length <= 4 or bytes <= MIB) and 4 or 8,
    batches = 1,
    blocks_per_sm = length > 64 and 2 or 0,
  }, problem)
end

---@param problem Problem
---@param device Device
---@return Policy
local function staged(problem, device)
  local bytes, run = bytes_of(problem), 31
  local size = math.max(problem.item.size, problem.result.size)
  while run > 3 and (run * size > 128 or run * size * 256 * 64 > bytes) do
    run = run // 2
  end
  local load = device.arch >= 90 and bytes > 4 * MIB and "bulk" or "vectors"
  return { variant = "staged", threads = 256, run = run, load = load }
end

---@param problem Problem
---@return Policy
local function direct(problem)
  local bytes, width = bytes_of(problem), problem.width or 1
  return fitted({
    variant = "direct",
    threads = 256,
    across = across_for(bytes <= MIB and 32 or 128, width * problem.item.size),
    width = width,
    pieces = 1,
    run = bytes <= MIB and 4 or 32,
  }, problem)
end

---@param problem Problem
---@param device Device
---@return Policy
local function of_any(problem, device)
  local size, inner = math.max(problem.item.size, problem.result.size), problem.inner_class or 1
  if problem.scans then
    local is_vectors = (problem.width or 1) * size == 16 and inner * size >= 64
    return inner <= 64 and size <= 16 and not is_vectors and staged(problem, device) or direct(problem)
  end
  local is_tiny = (problem.length_class or math.huge) * problem.item.size <= 16
  return inner == 1 and not is_tiny and problem.operator.commutes and rows(problem) or columns(problem)
end

-- For segments by a length.
---@param problem Problem
---@param device Device
---@return Policy
local function of_rows(problem, device)
  return problem.scans and staged(problem, device) or rows(problem)
end

return { of_any = of_any, of_rows = of_rows }
