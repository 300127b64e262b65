#include "cpu/AttentionHead.h"
#include "cpu/CpuBackend.h"

// How attention is divided among the threads.
namespace strata::cpu {
namespace {

/// Each thread takes whole heads. Where there are too few, a head is cut into parts, which take its tiles of queries
/// in turn, since under a causal mask the later ones cost more.
struct HeadParts {
    HeadParts(const SelfAttention& shape, View y)
        : heads(y.size / shape.steps / shape.headSize), tiles(AttentionHead::tilesOf(shape))
    {
        constexpr Index productsPerValue = 8;
        const Index perHead = Index{shape.steps} * shape.steps * (1 + shape.headSize / productsPerValue);
        parts = std::min(ceilDivide(Pieces(heads * tiles, perHead / tiles).threads(), heads), tiles);
        cost = perHead / parts;
    }

    /// Those of all samples.
    Index heads;
    Index tiles;
    Index parts = 1;
    Index cost = 1;
};

} // namespace

void CpuBackend::attend(SelfAttention shape, View projected, View y, View softmaxes)
{
    const HeadParts work(shape, y);
    forEachItem(work.heads * work.parts, work.cost, [&](Index item) {
        AttentionHead head(shape, item / work.parts, projected, y, at(softmaxes));
        for (Index tile = item % work.parts; tile < work.tiles; tile += work.parts)
            head.forward(tile);
    });
}

void CpuBackend::attentionGradient(SelfAttention shape, View projected, View y, View softmaxes, View dy,
                                   View dProjected)
{
    const HeadParts work(shape, y);
    const bool isCut = work.parts > 1;
    const Index size = AttentionHead::sumsSize(shape);
    float* partials = isCut ? scratch<HeadParts, float>(work.heads * work.parts * size).data() : nullptr;
    forEachItem(work.heads * work.parts, work.cost, [&](Index item) {
        float* sums = isCut ? partials + item * size : scratch<SelfAttention, float>(size).data();
        std::fill_n(sums, size, 0.0F);
        AttentionHead head(shape, item / work.parts, projected, y, at(softmaxes));
        for (Index tile = item % work.parts; tile < work.tiles; tile += work.parts)
            head.backward(tile, dy, dProjected, sums);
        if (!isCut)
            AttentionHead::storeSums(shape, item, sums, dProjected);
    });
    if (!isCut)
        return;
    forEachItem(work.heads, work.parts * size, [&](Index head) {
        float* sums = partials + head * work.parts * size;
        for (Index part = 1; part < work.parts; ++part)
            vectorised(0, size, [=](Index i) { sums[i] += sums[part * size + i]; });
        AttentionHead::storeSums(shape, head, sums, dProjected);
    });
}

} // namespace strata::cpu
