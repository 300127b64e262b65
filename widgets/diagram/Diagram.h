#pragma once

#include "graph/Plan.h"
#include "layers/Catalogue.h"

#include <QStringList>

#include <optional>
#include <vector>

namespace strata {

class Folding;
struct WeightMatch;

/// A network laid out as a column of rows, with rails and links in lanes beside them as in a graph of commits.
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

    enum class Mark { Unread, Frozen, Shared, NotRestored, Fresh, Misfit };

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
        /// This is the name after those of the containers around it.
        QString path;
        QString detail;
        /// A row that merges has its mode here.
        QString merge;
        Shape shape;
        QString output;
        /// Without running statistics, and over all copies of the repeated blocks around it.
        std::int64_t parameters = 0;
        std::vector<Mark> marks;
        bool folded = false;
        bool faulty = false;
        bool startsLinks = false;
        bool endsLinks = false;
        /// It reads a link in place of the row above.
        bool isCutOff = false;
        std::optional<Problem> problem;

        bool isLayer() const { return kind != Kind::Input && kind != Kind::Empty && kind != Kind::Output; }
        /// Whether it stands for something that a link can name.
        bool hasOutput() const { return kind == Kind::Input || (isLayer() && kind != Kind::Problem); }
    };

    /// Bends from one lane into its own at its first row, runs down, and bends into another at its last.
    struct Rail {
        int firstRow = 0;
        int lastRow = 0;
        int firstLane = 0;
        int lane = 0;
        int lastLane = 0;
    };

    /// One path in a layer's `from`, `with` or `like`. An end that is folded away has the row of its container.
    struct Link {
        LayerAddress source;
        LayerAddress reader;
        std::string setting;
        /// It counts the paths of that setting.
        int index = 0;
        QString sourcePath;
        QString readerPath;
        int sourceRow = -1;
        int readerRow = 0;
        /// These lanes count leftwards from the stack. All links from one row share one.
        int lane = 0;

        /// Whether it leads to no earlier layer, and so has no source.
        bool isBroken() const { return sourceRow < 0; }
        bool isSizeOnly() const { return setting == "like"; }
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
    /// These are sorted by their source's row, and then by their reader's.
    std::vector<Link> links;
    int linkLanes = 0;
    /// Every position that is not folded away, from the top down.
    std::vector<LayerAddress> positions;
    std::int64_t parameters = 0;
};

/// With `start`, layers that starting weights leave fresh are marked.
Diagram layOut(const Model& model, const Plan& plan, const Folding& folding, const WeightMatch* start = nullptr);

} // namespace strata
