#pragma once

#include "exchange/hub/StoredWeights.h"
#include "graph/Model.h"

/// What a family builds a model from: layers that know where their tensors are stored.
namespace strata::hub {

struct ModelPart {
    /// One with no name gets the default of the list that it is put in.
    Layer layer;
    /// Their names start within the layer: "weight", or for a container "0.conv.weight".
    std::map<std::string, TensorOrigin> tensors;

    ModelPart with(std::string_view key, Value value) &&;
    ModelPart named(std::string name) &&;
};

using Parts = std::vector<ModelPart>;

Parts& operator+=(Parts& parts, const Parts& more);

/// Makes a layer with the module's tensors of those names, or with none.
ModelPart plain(std::string_view type);
ModelPart learned(std::string_view type, const StoredModule& module, const std::vector<std::string>& tensors);

struct ConvOptions {
    int stride = 1;
    int groups = 1;
    bool bias = false;
    /// PyTorch's models pad by half the kernel on both sides, which with a stride is not what "same" does.
    bool padsAsTensorFlow = false;
};

/// The sizes are those of the stored weight.
ModelPart conv(const StoredModule& module, const ConvOptions& options = {});
/// A convolution whose stride is its kernel.
ModelPart patches(const StoredModule& module, bool bias = true);
/// The module may be a 1×1 convolution.
ModelPart dense(const StoredModule& module);
ModelPart batchNorm(const StoredModule& module, double epsilon = 1e-5);
ModelPart layerNorm(const StoredModule& module, double epsilon);
ModelPart channelScale(const StoredModule& module, const std::string& tensor);
/// Gives the layer "scores", or nothing for a model with no head.
Parts scores(const StoredModule& module);

ModelPart block(std::string name, const Parts& parts);
ModelPart branches(std::string name, const std::string& merge, const std::vector<Parts>& lists);
ModelPart residual(std::string name, const Parts& path, const Parts& shortcut = {});
ModelPart squeezeAndExcite(const StoredModule& reduce, const std::string& activation, const StoredModule& expand,
                           const std::string& gate);
/// A block of the units, in which those that follow each other and are alike become one block that repeats.
ModelPart stage(std::string name, const std::vector<Parts>& units);
/// Units that are all alike, as a transformer's are, in four stages, so that the last can be fine-tuned alone.
Parts inStages(const std::vector<Parts>& units);
/// "stage1" is the first.
std::string stageName(std::size_t index);

} // namespace strata::hub
