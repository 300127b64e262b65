#pragma once

#include "graph/Edits.h"

#include <functional>
#include <map>
#include <optional>
#include <set>

namespace strata {

/// A model in the middle of an edit. Its layers have identities, and links and `shares` refer to those instead of to
/// paths, so an edit may move and rename layers freely and finish() works the paths out again.
class ModelDraft {
public:
    struct Link {
        /// Among the copies, this stands for whichever copy holds the link itself.
        static constexpr int own = -1;

        /// This is the identity of the layer that it leads to, or 0 for a link that keeps its path.
        int target = 0;
        /// Which copy holds the target, by the identity of each repeated block around it.
        std::map<int, int> copies;
        std::string path;
    };

    struct Node;
    using Nodes = std::vector<Node>;
    struct Node {
        int identity = 0;
        std::string name;
        Settings settings;
        std::vector<Nodes> lists;
        /// These are by the key of their setting. A setting that is not here keeps its value.
        std::map<std::string, std::vector<Link>> links;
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

    /// Gives layers from outside their identities. A path is looked up among them first, and then in the model.
    Nodes adopt(const Layers& layers);
    /// Copies with identities of their own, which are added to `clones`. Links still lead to the originals.
    Nodes clone(Nodes nodes, Clones& clones);
    /// Removes the outermost layers of the selection.
    Nodes take(const Selection& selection);
    /// Names the nodes where they need it. Returns their identities.
    std::set<int> put(const LayerAddress& position, Nodes nodes);

    /// Gives a link to what the layer at `address` reads.
    Link sourceOf(LayerAddress address);
    /// Makes the links to a layer lead to `replacement`. For 0, it is the links to all layers that are gone.
    void retarget(int identity, const Link& replacement);

    EditedModel finish(const std::set<int>& selected);

    /// In running order, each container before what it holds.
    static void forEach(Nodes& nodes, const std::function<void(Node&)>& visit);
    static void forEachLink(Nodes& nodes, const std::function<void(Link&)>& visit);
    /// Hands a layer's `from` on to one that takes its place, unless that has its own.
    static void passOnSource(Node& giver, Node& taker);
    /// Fixes the copy of a block in the former paths of the nodes, as they leave that block.
    static void settleCopy(Nodes& nodes, int block, int copy);
    /// Turns a link to one of the originals into a link to its clone.
    static void redirect(Link& link, const Clones& clones);

private:
    Nodes identify(const Layers& layers);
    void replaceLostOwners();
    /// `around` has the identities of the containers that hold the nodes.
    void writePaths(Nodes& nodes, std::set<int>& around);

    Shape m_input;
    std::vector<NamedValue> m_values;
    Nodes m_layers;
    int m_identities = 0;
};

/// `name` without a number such as "_2" at its end.
std::string_view nameStem(std::string_view name);

} // namespace strata
