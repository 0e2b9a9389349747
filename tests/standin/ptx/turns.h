// The host form of templates/arch/turns.cu. Lanes take their turns from the lowest up, but now and then the reverse.
inline unsigned ptx_add_in_turn(unsigned *word, unsigned amount) {
    const unsigned address = standin_shared_address(word);
    const unsigned long long reverses = (address + 4099ull * (*word + blockIdx.x)) * 0x9e3779b97f4a7c15 >> 55 == 0;
    const unsigned long long own = address | reverses << 32;
    const standin_meeting *met = standin_meet(STANDIN_MATCH, ~0u, own);
    unsigned peers = 0;
    for (unsigned lane = 0; lane < 32; lane++)
        peers |= unsigned(unsigned(met->values[lane]) == unsigned(own)) << lane;
    const unsigned below = peers & ((1u << standin.lane) - 1), count = __popc(peers);
    const unsigned turn = met->values[0] >> 32 ? count - 1 - __popc(below) : __popc(below);
    const unsigned old = below ? 0 : atomicAdd(word, amount * count);
    return __shfl_sync(~0u, old, __ffs(peers) - 1) + turn * amount;
}
