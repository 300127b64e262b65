#pragma once

#include "diagram/Diagram.h"
#include "graph/Edits.h"

namespace strata {

/// One way to link two layers.
struct LinkOffer {
    QString text;
    /// This names it in the Undo menu.
    QString step;
    EditedModel edited;
    /// This is what the reading layer would give. It is empty if that is not known.
    Shape output;
    /// It is false if the reading layer would have a problem.
    bool fits = true;
};

/// Whether a link can lead from the one row to the other, or to a merge after that.
bool canJoin(const Diagram& diagram, int sourceRow, int targetRow);
/// Whether two known shapes differ at most in their channels.
bool haveOneSize(const Shape& one, const Shape& other);

/// Gives the ways to link two rows for which canJoin() holds, the most likely first. For a `merge`, there is only one.
std::vector<LinkOffer> linkOffers(const Model& model, const Diagram& diagram, int sourceRow, int targetRow);

/// A `merge` goes with its last link, since it would have nothing left to do.
EditedModel withoutLink(const Model& model, const Diagram::Link& link);

} // namespace strata
