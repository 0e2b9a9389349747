-- What the default rules, whose thresholds are an H200's, ask about a GPU with fewer SMs or a share of one.

local shares = {}

-- The amount that gives each of an H200's 132 SMs about as much as `amount` gives each of this device's.
---@param amount integer
---@param device Device
---@return integer
function shares.as_on_h200(amount, device)
  local sm_count = device.sm_count
  while sm_count < 96 do
    amount, sm_count = 2 * amount, 2 * sm_count
  end
  return amount
end

-- A share of a GPU has more L2 for each SM than a whole one. Its SMs are the limit, and not the memory.
---@param device Device
---@return boolean
function shares.is_share(device)
  return device.l2_bytes > device.sm_count << 20
end

-- So few that many small blocks would only take turns.
---@param device Device
---@return boolean
function shares.has_few_sms(device)
  return device.sm_count < 24
end

return shares
