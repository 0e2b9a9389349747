// `item`, the type in the input, and `result`, the type in the output; and the user's declarations.
//@ include("common/base.cu")
//@ local texts, item, result = problem.texts, problem.item, problem.result
//@ if problem.code or item.name:match("f16") or result.name:match("f16") then include("arch/half.cu") end

// The user's names live apart, so that none can collide with ours.
namespace user {
//@ if problem.code then include("common/constants.cu")
typedef i8 int8_t;
typedef u8 uint8_t;
typedef i16 int16_t;
typedef u16 uint16_t;
typedef i32 int32_t;
typedef u32 uint32_t;
typedef i64 int64_t;
typedef u64 uint64_t;
//@ paste("declarations", texts.declarations or "")
//@ end

//@ if item.kind == "struct" then
//@ paste("item_struct", "typedef " .. texts.item_struct .. " wt_item;")
static_assert(sizeof(wt_item) == $item.size, "code.item_size is not the size of code.item_struct");
static_assert(alignof(wt_item) <= $(problem.align or item.size), "in is not aligned for code.item_struct");
//@ else
typedef ::$item.name wt_item;
//@ end

//@ if result.kind == "struct" then
//@ paste("out_struct", "typedef " .. (texts.out_struct or texts.item_struct) .. " wt_result;")
static_assert(sizeof(wt_result) == $result.size, "code.out_size is not the size of code.out_struct");
static_assert(alignof(wt_result) <= $(problem.out_align or 16), "out or init is not aligned for its struct");
//@ else
typedef ::$result.name wt_result;
//@ end

//@ if problem.params then
typedef params wt_params;
static_assert(sizeof(params) == $problem.params, "code.params_size is not the size of struct params");
//@ else
struct wt_params {};
//@ end
} // namespace user

typedef user::wt_item item;
typedef user::wt_result result;
