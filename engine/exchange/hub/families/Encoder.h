#pragma once

#include "exchange/hub/Family.h"
#include "exchange/hub/Positions.h"

/// What the vision transformers share.
namespace strata::hub {

struct Embedding {
    /// It holds "cls_token" and the positions.
    StoredModule owner;
    std::string positions;
    StoredModule projection;
    bool projectionHasBias = true;
    /// If not, the stored positions are those of the patches alone.
    bool positionsClassToken = true;
    /// The positions were learned for this {height, width}, or else for a square.
    Shape nativeSize;
    Bicubic resampling = Bicubic::Plain;

    /// Gives the layers "patches" and "tokens", with the positions resampled for `input`.
    Parts partsFor(const Shape& input) const;
};

/// `inputs` is the one module that makes the queries, keys and values, or the three that do.
ModelPart selfAttention(const std::vector<StoredModule>& inputs, const StoredModule& output, int heads, bool inputBias);

/// Turns the tokens into the mean of all but the class token.
Parts meanOfPatches(const Embedding& embedding, const Shape& input);

/// The settings that Transformers' ViT and DINOv2 have in common.
struct EncoderConfig {
    EncoderConfig(const HubConfig& config, double usualEpsilon);

    Embedding embeddingOf(const StoredModule& backbone) const;
    std::vector<StoredModule> unitsOf(const StoredModule& backbone) const;
    ModelPart attentionOf(const StoredModule& unit) const;

    int depth;
    int heads;
    bool hasInputBias;
    double epsilon;
    std::string activation;
    Shape nativeSize;
};

} // namespace strata::hub
