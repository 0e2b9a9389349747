// Searches by passes over the items: for wt_kth's ranks, or for the last item of a top-k that no block can sort.
//@ include(problem.ranks and "top/ranks.cu" or "top/compact.cu")
//@ include("top/tasks.cu")
