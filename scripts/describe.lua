-- Writes the C that follows from a built-in family's description in gen/calls/.
--
-- usage: describe.lua FAMILY FOLDER
--
--   args.h    FAMILY_args, the kernel's struct, for C and for templates
--   shape.h   FAMILY_shape, the values of its choices, and the slots of a job's arrays
--   take.h    FAMILY_take, with which a typed call checks its arrays, fills the struct and names its problem
--   job.h     FAMILY_cases, FAMILY_read and FAMILY_declare, with which a workload defines a job

local record = require("gen.record")
local types = require("gen.types")

local family, folder = ...
---@type Description
local description = require("gen.calls." .. family)
local arguments, fields = description.arguments, description.fields or {}

---@type string[]
local lines = {}

---@param format string
---@param ... any
local function put(format, ...)
  lines[#lines + 1] = format:gsub("@", family):format(...)
end

---@param name string
local function write(name)
  local file <close> = assert(io.open(folder .. "/" .. name, "w"))
  assert(file:write(("/* Made from gen/calls/%s.lua. */\n"):format(family), table.concat(lines, "\n"), "\n"))
  lines = {}
end

---@param member Member
---@return boolean
local function is_array(member)
  return member.length ~= nil
end

-- The C type of the items of an array whose type is fixed.
---@param member Member
---@return string?
local function fixed_type(member)
  return pcall(types.named, member.type) and member.type or nil
end

---@param member Member
---@return string
local function element(member)
  return fixed_type(member) and ("wt_element_of(WT_%s)"):format(member.type:upper()) or assert(member.type)
end

---@param member Member
---@return string
local function slot(member)
  return (description.prefix or "") .. (member.slot or member.as or member.name):upper()
end

---@param condition string|true|nil
---@return string
local function holds(condition)
  return condition == true and "1" or condition or "0"
end

-- Calls `each` for the first member with each key.
---@param key fun(member: Member): string?
---@param each fun(member: Member, key: string)
local function distinct(key, each)
  local seen = {}
  for _, member in ipairs(arguments) do
    local name = key(member)
    if name and not seen[name] then
      seen[name] = true
      each(member, name)
    end
  end
end

-- The shape's members, as pairs of a C type and a name.
---@type [string, string][]
local shape = {}
local function add_to_shape(type, name)
  shape[#shape + 1] = { type, name }
end
for _, list in ipairs({ { "wt_element", "types" }, { "uint64_t", "sizes" }, { "int64_t", "options" } }) do
  for _, name in ipairs(description[list[2]] or {}) do
    add_to_shape(list[1], name)
  end
end
for _, field in ipairs(fields) do
  if not field.is then
    add_to_shape(field.kind == "type" and "wt_element" or field.kind == "choice" and "int" or "int64_t", field.name)
  end
end
for _, member in ipairs(arguments) do
  if member.role == "word" then
    add_to_shape(member.type == "double" and "double" or "uint64_t", member.name)
  end
end

-- Gives the description's expressions their names.
local function open_shape()
  for _, member in ipairs(shape) do
    put("    __attribute__((unused)) %s %s = shape->%s;", member[1], member[2], member[2])
  end
end

---@param field Field
---@return string
local function words(field)
  return ('static const char *const %s_words[] = {"%s", NULL};'):format(field.name, table.concat(field.words, '", "'))
end

local function write_args()
  put("#ifndef WT_%s_ARGS_H\n#define WT_%s_ARGS_H", family:upper(), family:upper())
  if description.includes then
    put('//%s include("%s")', "@", description.includes)
  end
  put("typedef struct @_args {\n    scratch_args scratch;")
  distinct(function(member)
    return not member.listed and (member.as or member.name) or nil
  end, function(member, name)
    if is_array(member) then
      put("    %s%s *%s;", member.role == "input" and "const " or "", fixed_type(member) or "void", name)
    else
      put(
        "    %s %s;",
        member.role == "items" and "input_args" or member.role == "scalar" and "scalar_args" or member.type,
        name
      )
    end
  end)
  put("} @_args;\n#endif")
  write("args.h")
end

local function write_shape()
  put('#pragma once\n#include "runtime/base/types.h"')
  for _, field in ipairs(fields) do
    if field.words then
      put("enum { %s };", (field.name .. "_" .. table.concat(field.words, (", %s_"):format(field.name))):upper())
    end
  end
  put("typedef struct @_shape {")
  for _, member in ipairs(shape) do
    put("    %s %s;", member[1], member[2])
  end
  put("} @_shape;\nenum {\n    %sIN,", description.prefix or "")
  distinct(function(member)
    return is_array(member) and slot(member) or nil
  end, function(_, name)
    put("    %s,", name)
  end)
  put("    %sSLOTS\n};", description.prefix or "")
  write("shape.h")
end

---@param member Member
---@return string
local function uses(member)
  local list = { member.role == "output" and "WT_WRITTEN" or "WT_READ" }
  for _, kind in ipairs(record.sorted_names(member.shares or {})) do
    list[#list + 1] = ("(%s ? WT_SAME_%s : 0)"):format(holds(member.shares[kind]), kind:upper())
  end
  list[#list + 1] = member.partly and ("(%s ? WT_AT_LEAST : 0)"):format(holds(member.partly)) or nil
  return table.concat(list, " | ")
end

---@param member Member
local function take_array(member)
  local given, name = "arrays->" .. member.name, member.called or member.name
  put("    if (%s) {", member.optional and given or member.when or "1")
  if member.first_bit then
    put("        const void *bits = %s;", given)
    put(
      '        WT_TRY(wt_take_bits(call, "%s", &bits, &%s, %s, %s));',
      name,
      member.first_bit,
      member.length,
      uses(member)
    )
    given = "bits"
  else
    local length = member.partly and ("%s ? %s > 0 : %s"):format(holds(member.partly), member.length, member.length)
    put(
      '        WT_TRY(wt_take_array(call, "%s", %s, %s, %s, %s));',
      name,
      given,
      length or member.length,
      element(member),
      uses(member)
    )
  end
  put("        kernel->%s = %s;\n    }", member.as or member.name, given)
end

---@param member Member
local function take_scalar(member)
  local name = member.name
  put("    if (arrays->%s)", name)
  put('        WT_TRY(wt_take_scalar(call, "%s", arrays->%s, %s, &kernel->%s));', name, name, element(member), name)
end

---@param field Field
local function add_field(field)
  local name = field.name
  if field.kind == "number" then
    put('    wt_add_number(&call->signature, "%s", %s);', name, field.is or name)
  elseif field.kind == "type" then
    put('    if (%s.info)\n        wt_add_word(&call->signature, "%s", %s.info->name);', name, name, name)
  else
    put("    %s", words(field))
    put(
      "    if (%s)",
      field.absent and ("WT_RARELY(%s != %s)"):format(name, (name .. "_" .. field.absent):upper()) or "1"
    )
    put('        wt_add_word(&call->signature, "%s", %s_words[%s]);', name, name, name)
  end
end

local function write_take()
  put('#pragma once\n#include "runtime/calls/call.h"\n#include "described/@/shape.h"\n#include <sys/param.h>')
  if description.includes then
    put('#include "templates/%s"', description.includes)
  end
  put('#include "described/@/args.h"\ntypedef struct @_arrays {')
  for _, member in ipairs(arguments) do
    if member.role == "scalar" then
      put("    const wt_scalar *%s;", member.name)
    elseif is_array(member) and not member.listed then
      put("    %svoid *%s;", member.role == "input" and "const " or "", member.name)
    end
  end
  put("} @_arrays;\nstatic inline wt_status @_take(wt_call *call, @_args *kernel, const @_shape *shape,")
  put("                               __attribute__((unused)) const @_arrays *arrays) {")
  open_shape()
  -- Of two arrays that overlap, the message starts with the later.
  for _, role in ipairs({ "scalar", "input", "output" }) do
    for _, member in ipairs(arguments) do
      if member.role == role and not member.listed then
        (role == "scalar" and take_scalar or take_array)(member)
      end
    end
  end
  for _, member in ipairs(arguments) do
    if member.role == "word" then
      put("    kernel->%s = (%s)%s;", member.name, member.type, member.name)
    end
  end
  for _, field in ipairs(fields) do
    add_field(field)
  end
  put("    return WT_OK;\n}")
  write("take.h")
end

local function write_read()
  put("static inline @_shape @_read(__attribute__((unused)) job *self) {\n    @_shape shape = {};")
  for _, name in ipairs(description.options or {}) do
    put('    shape.%s = job_number(self, "%s", 0);', name, name)
  end
  for _, field in ipairs(fields) do
    local name = field.name
    if field.kind == "number" then
      put('    %sjob_number(self, "%s", 0);', field.is and "" or ("shape.%s = "):format(name), name)
    elseif field.kind == "type" then
      put('    shape.%s = wt_element_of(job_type(self, "%s", 0));', name, name)
    else
      put('    %s\n    shape.%s = job_choice(self, "%s", %s_words);', words(field), name, name, name)
    end
  end
  put("    return shape;\n}")
end

local function write_job()
  put('#pragma once\n#include "described/@/shape.h"\n#include "tune/workloads/job.h"\n#include <sys/param.h>')
  put("__attribute__((unused)) static const workload_case @_cases[] = {")
  for _, case in ipairs(description.cases) do
    put('    {"%s", "%s", CASE_%s},', case.name, case.spec, case.role:upper())
  end
  put("    {0}};")
  write_read()
  put("static inline void @_declare(__attribute__((unused)) job *self, const @_shape *shape) {")
  open_shape()
  for _, member in ipairs(arguments) do
    if is_array(member) then
      local length = member.first_bit and ("howmany(%s + %s, 8)"):format(member.first_bit, member.length)
        or member.length
      put("    if (%s)", member.when or "1")
      put(
        '        job_declare_elements(self, %s, "%s", JOB_%s, %s, %s);',
        slot(member),
        member.name,
        member.role:upper(),
        element(member),
        length
      )
    end
  end
  put("}")
  write("job.h")
end

write_args()
write_shape()
write_take()
write_job()
