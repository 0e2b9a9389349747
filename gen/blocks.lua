-- The sizes and choices of templates/block/, for the families' descriptions.

local limits = require("gen.limits")

local blocks = {}

-- What a thread loads at once: see block/pack.cu.
---@class Pack
---@field items integer
---@field bytes integer
---@field align integer of its address

---@param problem Problem
---@return Pack
function blocks.pack(problem)
  local size = problem.item.size
  local align = problem.align or size
  -- Some item of every few starts on a word, unless the size is a multiple of more than the address is.
  local fills_words = align < 4 and size // align % 2 == 1 and size // align < 8 and not problem.rows
  local pack_align = align == size and 16 or fills_words and 4 or align
  local items = pack_align // align
  return { items = items, bytes = items * size, align = pack_align }
end

-- Whether a thread has the registers for its `vectors` packs. One is always allowed.
---@param policy Policy
---@param problem Problem
---@return boolean
function blocks.loads_fit(policy, problem)
  return policy.vectors == 1 or policy.vectors * problem.pack.bytes <= 128
end

-- The largest struct of which a thread's registers hold several.
blocks.most_register_bytes = limits.MOST_REGISTER_BYTES

-- The bytes of tagged scratch before block/mailbox.cu's first box.
blocks.mailbox_header = limits.MAILBOX_HEADER_BYTES

-- The bytes of a box that holds a value of `size` bytes.
---@param size integer
---@return integer
function blocks.box_bytes(size)
  return size <= 4 and 8 or (size + 7) // 8 * 16
end

-- The bytes from one box to the next, where boxes are polled while others are posted, and so are best a sector apart.
---@param size integer
---@return integer
function blocks.spaced_box_bytes(size)
  return math.max(blocks.box_bytes(size), 32)
end

-- The forms of block/reduce.cu that an operator allows.
---@param any_order boolean
---@return string[]
function blocks.reduce_forms(any_order)
  return { "shuffles", "raking", any_order and "raking_commutative" or nil }
end

-- Whether a form of block/reduce.cu has room in static shared memory for values of `size` bytes.
---@param policy Policy
---@param size integer
---@return boolean
function blocks.reduce_fits(policy, size)
  return policy.reduce == "shuffles" or (policy.threads + 32) * size <= 40 * 1024
end

-- The geometry of a kernel that ends in block/grid_reduce.cu, over values of `size` bytes. With `blocks_per_sm` 0 it is
-- one block, and needs no scratch.
---@param policy Policy
---@param tile_items integer
---@param size integer
---@return Geometry
function blocks.grid_reduce_geometry(policy, tile_items, size)
  local alone = policy.blocks_per_sm == 0
  return {
    threads = policy.threads,
    tile_items = tile_items,
    blocks_per_sm = policy.blocks_per_sm,
    max_blocks = alone and 1 or policy.threads,
    -- Left to itself, the compiler saves registers by holding loads back.
    min_blocks = policy.vectors * (size > 8 and 2 or 1) > 4 and size <= 16 and 1024 // policy.threads or nil,
    tagged = not alone and { fixed = blocks.mailbox_header, per_block = blocks.spaced_box_bytes(size) } or nil,
  }
end

return blocks
