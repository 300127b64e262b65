#pragma once

#include "cpu/products/Convolver.h"

namespace strata::cpu {

/// How a kernel sums the gradient of some filters over boxes of the output. addUp() shares that out among the threads,
/// by the filters where they are large, and otherwise by the boxes.
class FilterSums {
public:
    /// The channels are counted through all groups.
    struct Slab {
        Range inputs;
        Range outputs;
        /// These are [term, input, output], with whole vectors of outputs.
        Rows sums;
        Index termStep = 0;
    };

    virtual ~FilterSums() = default;

    void addUp(const Boxes& boxes) const;

protected:
    /// Each filter has that many terms, which are summed. With a gap after each, they do not evict each other.
    FilterSums(const WeightGradientPass& itsPass, Index terms, Index gap = 0)
        : pass(itsPass), m_terms(terms), m_gap(gap)
    {
    }

    /// These give the cells that addBox() reads.
    virtual Box inputsOf(const Box& box) const = 0;
    virtual Box outputsOf(const Box& box) const = 0;
    virtual void addBox(const Box& box, const Slab& slab, bool isFirst) const = 0;
    /// Makes one vector of filters from their sums, which lie `step` apart. By default each term is a tap.
    virtual void toTaps(const float* sums, Index step, float* taps) const;

    const WeightGradientPass& pass;

private:
    void sumPart(const Boxes& boxes, Range part, Slab slab, float* dWeight, float* dBias) const;
    void addToFilters(const Slab& slab, Rows filters) const;

    Index m_terms;
    Index m_gap;
};

} // namespace strata::cpu
