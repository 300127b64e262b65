#include "exchange/hub/families/Encoder.h"

#include "exchange/hub/Preprocessing.h"

#include <fmt/core.h>

#include <cmath>

namespace strata::hub {
namespace {

Shape patchGrid(const Embedding& embedding, const Shape& size)
{
    const Shape weight = embedding.projection.shape("weight", 4);
    return {size[0] / weight[2], size[1] / weight[3]};
}

/// Gives the {height, width} of the grid that the stored positions are for.
Shape learnedGrid(const Embedding& embedding)
{
    const Shape stored = embedding.owner.shape(embedding.positions, 3);
    const int count = stored[1] - (embedding.positionsClassToken ? 1 : 0);
    const int side = static_cast<int>(std::lround(std::sqrt(count)));
    for (const Shape& grid : {patchGrid(embedding, embedding.nativeSize), Shape{side, side}}) {
        if (count > 0 && elementCount(grid) == count && stored.size() == 3 && stored[0] == 1)
            return grid;
    }
    embedding.owner.fail(fmt::format("Its positions, {}, fit no grid of patches.", formatShape(stored)));
}

/// Joins the modules' tensors of that name along their first axis.
TensorOrigin joined(const std::vector<StoredModule>& modules, const std::string& tensor, std::size_t axes)
{
    const Shape each = modules.front().shape(tensor, axes);
    std::vector<TensorOrigin> origins;
    origins.reserve(modules.size());
    for (const StoredModule& module : modules) {
        origins.push_back(module.take(tensor));
        if (module.shape(tensor, axes) != each)
            module.fail(fmt::format(R"("{}" and "{}" differ in shape.)", origins.front().name, origins.back().name));
    }
    return {origins.front().name, [origins, each] {
                Tensor whole{.shape = each};
                whole.shape.front() *= static_cast<int>(origins.size());
                for (const TensorOrigin& origin : origins)
                    std::ranges::copy(origin.read().values, std::back_inserter(whole.values));
                return whole;
            }};
}

} // namespace

Parts Embedding::partsFor(const Shape& input) const
{
    const TensorOrigin stored = owner.take(positions);
    const auto read = [stored, from = learnedGrid(*this), to = patchGrid(*this, input), method = resampling,
                       hasFirst = positionsClassToken] {
        const Tensor all = stored.read();
        const int channels = all.shape.back();
        const auto firstPatch = all.values.begin() + (hasFirst ? channels : 0);
        Tensor grid{{from[0], from[1], channels}, {firstPatch, all.values.end()}};
        if (from != to)
            grid = resampled(grid, to, method);
        Tensor result{{to[0] * to[1] + 1, channels}, {all.values.begin(), firstPatch}};
        result.values.resize(channels);
        result.values.insert(result.values.end(), grid.values.begin(), grid.values.end());
        return result;
    };
    ModelPart tokens = plain("tokens").with("class_token", true);
    tokens.tensors = {{"class_token", owner.take("cls_token")}, {"positions", {stored.name, read}}};
    owner.drop("mask_token");
    return {patches(projection, projectionHasBias).named("patches"), tokens};
}

ModelPart selfAttention(const std::vector<StoredModule>& inputs, const StoredModule& output, int heads, bool inputBias)
{
    ModelPart part = plain("attention").with("heads", std::int64_t{heads});
    // The layer has both its biases or neither, and the output always has one.
    const auto noBias = [channels = output.shape("bias", 1)[0]] {
        return Tensor{{3 * channels}, std::vector<float>(std::size_t{3} * channels)};
    };
    part.tensors = {{"in_weight", joined(inputs, "weight", 2)},
                    {"in_bias", inputBias ? joined(inputs, "bias", 1) : TensorOrigin{output.take("bias").name, noBias}},
                    {"out_weight", output.take("weight")},
                    {"out_bias", output.take("bias")}};
    return part;
}

Parts meanOfPatches(const Embedding& embedding, const Shape& input)
{
    const std::int64_t count = std::max<std::int64_t>(elementCount(patchGrid(embedding, input)), 1);
    return {plain("slice").with("axis", std::int64_t{0}).with("start", std::int64_t{1}).with("count", count),
            plain("global_avg_pool")};
}

EncoderConfig::EncoderConfig(const HubConfig& config, double usualEpsilon)
    : depth(config.count("num_hidden_layers", 12)),
      heads(config.count("num_attention_heads", 12)),
      hasInputBias(config.flag("qkv_bias", true)),
      epsilon(config.positive("layer_norm_eps", usualEpsilon)),
      activation(config.activation("hidden_act", "gelu")),
      nativeSize(nativeSizeOf(config))
{
}

Embedding EncoderConfig::embeddingOf(const StoredModule& backbone) const
{
    return {.owner = backbone / "embeddings",
            .positions = "position_embeddings",
            .projection = backbone / "embeddings.patch_embeddings.projection",
            .nativeSize = nativeSize};
}

std::vector<StoredModule> EncoderConfig::unitsOf(const StoredModule& backbone) const
{
    return (backbone / "encoder.layer").children(depth, depth);
}

ModelPart EncoderConfig::attentionOf(const StoredModule& unit) const
{
    const StoredModule inputs = unit / "attention.attention";
    return selfAttention({inputs / "query", inputs / "key", inputs / "value"}, unit / "attention.output.dense", heads,
                         hasInputBias);
}

} // namespace strata::hub
