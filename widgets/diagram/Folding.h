#pragma once

#include "graph/Model.h"

#include <map>

namespace strata {

/// Which containers are folded. It belongs to the view and not to the file, so it has to recognise containers
/// again after an edit or an undo: by their names, or else by what they hold.
class Folding {
public:
    /// For a model that was just opened: a small one is open, and a large one shows its outline.
    void start(const Model& model);
    /// Carries the state over to an edited model. A new container is open.
    void follow(const Model& model);

    bool isFolded(const LayerAddress& container) const;
    void setFolded(const LayerAddress& container, bool folded);
    void setAllFolded(bool folded);
    /// Opens the containers around a layer. Returns whether one was folded.
    bool reveal(const LayerAddress& address);

private:
    struct Container {
        std::string path;
        std::vector<Layers> lists;
        bool folded = false;
    };
    using Containers = std::map<LayerAddress, Container>;

    /// Returns the number of layers.
    static int collect(const Layers& layers, LayerAddress address, const std::string& path, Containers& found);

    Containers m_containers;
};

} // namespace strata
