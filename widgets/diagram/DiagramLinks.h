#pragma once

#include "diagram/Diagram.h"

namespace strata {

/// Completes a diagram that has its rows, rails and frames: adds the links on their lanes, and cuts the rail above each
/// layer that has `from`.
void addLinks(Diagram& diagram, const Plan& plan);

/// Whether the link starts or ends at that row, or at the container that the row stands for.
bool touches(const Diagram& diagram, const Diagram::Link& link, int row);
/// Gives the links that touch a row.
std::vector<Diagram::Link> linksAt(const Diagram& diagram, int row);

} // namespace strata
