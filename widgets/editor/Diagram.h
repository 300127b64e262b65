#pragma once

#include "graph/Plan.h"
#include "layers/Catalogue.h"

#include <QStringList>

#include <optional>
#include <vector>

namespace strata {

class Folding;
struct WeightMatch;

/// A network laid out as a column of rows, with rails in lanes beside them as in a graph of commits.
struct Diagram {
    enum class Kind {
        Input,
        Layer,
        /// The head of a block or of branches.
        Container,
        /// Stands in a list that has no layers, so that one can be put there.
        Empty,
        /// Where open branches meet again.
        Merge,
        /// Follows the row of the layer at fault.
        Problem,
        Output,
    };

    enum class Mark { Frozen, Shared, NotRestored, Fresh, Misfit };

    struct Row {
        Kind kind = Kind::Layer;
        /// The layer that it speaks of. For Empty and Output, a position.
        LayerAddress address;
        /// Tells the same row in the diagram of an edited model.
        QString identity;
        /// Where a layer goes that is dropped on the upper or the lower half.
        LayerAddress above;
        LayerAddress below;

        int lane = 0;
        /// The rightmost lane that has a rail here. The text starts beyond it.
        int lastLane = 0;
        /// Open blocks around it.
        int depth = 0;

        LayerFamily family = LayerFamily::Container;
        QString name;
        QString detail;
        QString output;
        /// Without running statistics, and over all copies of the repeated blocks around it.
        std::int64_t parameters = 0;
        std::vector<Mark> marks;
        bool folded = false;
        bool faulty = false;
        std::optional<Problem> problem;

        bool isLayer() const { return kind != Kind::Input && kind != Kind::Empty && kind != Kind::Output; }
    };

    /// Leaves the trunk at its first row, runs down its own lane, and comes back at its last.
    struct Rail {
        int firstRow = 0;
        int lastRow = 0;
        int trunk = 0;
        int lane = 0;
    };

    /// Drawn around an open block.
    struct Frame {
        int firstRow = 0;
        int lastRow = 0;
        int depth = 0;
    };

    std::vector<Row> rows;
    std::vector<Rail> rails;
    std::vector<Frame> frames;
    /// Every position that is not folded away, from the top down.
    std::vector<LayerAddress> positions;
    std::int64_t parameters = 0;
};

/// With `start`, layers that starting weights leave fresh are marked.
Diagram layOut(const Model& model, const Plan& plan, const Folding& folding, const WeightMatch* start = nullptr);

QString markName(Diagram::Mark mark);
/// All that a row shows, in words.
QString describe(const Diagram::Row& row);

} // namespace strata
