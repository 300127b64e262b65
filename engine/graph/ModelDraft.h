#pragma once

#include "graph/Edits.h"

#include <functional>
#include <map>
#include <optional>
#include <set>

namespace strata {

/// A model in the middle of an edit. Its layers have identities, and `shares` refers to those instead of to paths, so
/// an edit may move and rename layers freely and finish() works the paths out again.
class ModelDraft {
public:
    struct Link {
        int owner = 0;
        /// Which copy holds the owner, by the identity of each repeated block around it.
        std::map<int, int> copies;
    };

    struct Node;
    using Nodes = std::vector<Node>;
    struct Node {
        int identity = 0;
        std::string name;
        Settings settings;
        std::vector<Nodes> lists;
        std::optional<Link> shares;
        /// This is its path before the edit, or empty for a new layer. "/7/" stands for the copy of the block whose
        /// identity is 7.
        std::string formerPath;
    };

    /// New identities by old.
    using Clones = std::map<int, int>;

    explicit ModelDraft(const Model& model);

    Nodes& layers() { return m_layers; }
    /// Both throw std::out_of_range for an address that the model lacks.
    Nodes& listAround(const LayerAddress& position);
    Node& at(const LayerAddress& address) { return listAround(address).at(address.back()); }

    /// Gives layers from outside their identities. A `shares` is looked up among them first, and then in the model.
    Nodes adopt(const Layers& layers);
    /// Copies with identities of their own, which are added to `clones`. Links still lead to the originals.
    Nodes clone(Nodes nodes, Clones& clones);
    /// Removes the outermost layers of the selection.
    Nodes take(const Selection& selection);
    /// Names the nodes where they need it. Returns their identities.
    std::set<int> put(const LayerAddress& position, Nodes nodes);

    EditedModel finish(const std::set<int>& selected);

    /// In running order, each container before what it holds.
    static void forEach(Nodes& nodes, const std::function<void(Node&)>& visit);
    /// Fixes the copy of a block in the former paths of the nodes, as they leave that block.
    static void settleCopy(Nodes& nodes, int block, int copy);
    /// Turns a link to one of the originals into a link to its clone.
    static void redirect(Link& link, const Clones& clones);

private:
    Nodes identify(const Layers& layers);
    void replaceLostOwners();

    Shape m_input;
    Nodes m_layers;
    int m_identities = 0;
};

/// `name` without a number such as "_2" at its end.
std::string_view nameStem(std::string_view name);

} // namespace strata
