// The variant `passes`: a radix select, for wt_kth's ranks or for the kth item of a top-k that no block can sort.
//@ include(problem.ranks and "top/ranks.cu" or "top/compact.cu")
//@ include("top/tasks.cu")
