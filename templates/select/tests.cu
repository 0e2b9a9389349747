// The code that judges a single item: a comparison, or the user's `where` or `equal`.
//@ include("common/input.cu")
//@ local test = problem.test
//@ if test == "compare" then include("select/compare.cu") end

namespace user {
//@ if test == "where" then
DEVICE bool wt_where(const wt_item $(problem.no_in and "" or "x"), const ::u64 i, const wt_params p) {
    //@ paste("where", "return (" .. problem.texts.where .. "\n);")
}
//@ elseif test == "unique" then
DEVICE bool wt_equal(const wt_item a, const wt_item b, const wt_params p) {
    //@ paste("equal", "return (" .. (problem.texts.equal or "a == b") .. "\n);")
}
//@ end
} // namespace user
