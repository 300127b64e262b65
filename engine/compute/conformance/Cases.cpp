#include "compute/conformance/Cases.h"

#include "compute/conformance/SmallConvolutions.h"

#include <fmt/core.h>

#include <cmath>

namespace strata::conformance {
namespace {

using Cases = std::vector<Case>;

void addMoves(Cases& all)
{
    all.push_back({"fill", "", [](Backend& on, Arrays& a) { on.fill(2.5F, a.output(1000).slice(3, 990)); }});
    all.push_back({"fillRows", "", [](Backend& on, Arrays& a) { on.fillRows(a.uniform(7), a.output(700)); }});
    all.push_back({"copyColumns", "", [](Backend& on, Arrays& a) {
                       on.copyColumns(5, {9, 3}, {12, 7}, a.uniform(60 * 9), a.uniform(60 * 12));
                   }});
    all.push_back({"gather", "", [](Backend& on, Arrays& a) {
                       const View table = a.of({0, 1, 1, 4, 4, 1, 2, 0.25F, 1, 0.75F, 4, -2});
                       on.gather({.sources = 5, .results = 3, .channels = 37}, table, a.uniform(4 * 5 * 37),
                                 a.output(4 * 3 * 37));
                   }});
    for (const int inner : {1, 6})
        all.push_back({"swapAxes", fmt::format("runs of {}", inner), [=](Backend& on, Arrays& a) {
                           on.swapAxes({19, 35, inner}, a.uniform(3 * 19 * 35 * inner), a.output(3 * 19 * 35 * inner));
                       }});
}

void addArithmetic(Cases& all)
{
    all.push_back({"combine, multiply, moveTowards", "", [](Backend& on, Arrays& a) {
                       const View left = a.uniform(999), right = a.uniform(999);
                       on.combine(2, left, -0.5F, right, a.output(999));
                       on.multiply(left, right, right);
                       on.moveTowards(0.1F, left, a.uniform(999));
                   }});
    for (const Grid grid : {Grid{1, 1}, Grid{50, 3}, Grid{700, 70}, Grid{9001, 2}}) {
        const std::string variant = fmt::format("{} positions of {}", grid.positions, grid.channels);
        const std::int64_t size = 3 * grid.sampleSize(), sums = 3 * grid.channels;
        all.push_back({"spreadOverPositions", variant, [=](Backend& on, Arrays& a) {
                           on.spreadOverPositions(grid, 0.5F, a.uniform(sums), a.uniform(size), a.output(size));
                           on.spreadOverPositions(grid, 2, a.uniform(sums), {}, a.output(size));
                       }});
        all.push_back({"sumOverPositions, addColumnSums, addSquares", variant, [=](Backend& on, Arrays& a) {
                           const View x = a.uniform(size, -1, 2);
                           on.sumOverPositions(grid, 0.5F, x, a.uniform(size, 0, 1), a.output(sums));
                           on.sumOverPositions(grid, 2, x, {}, a.output(sums));
                           on.addColumnSums(x, a.uniform(grid.channels, 100, 200));
                           on.addSquares(0.5F, x, a.uniform(1, 100, 200));
                       }});
    }
}

void addProducts(Cases& all, Coverage coverage)
{
    std::vector<MatrixProduct> products = {{.rows = 1, .columns = 1, .depth = 1},
                                           {.rows = 37, .columns = 70, .depth = 45, .accumulate = true},
                                           {.rows = 64, .columns = 32, .depth = 64, .transposeRight = true},
                                           {.rows = 9, .columns = 20, .depth = 3001, .transposeLeft = true},
                                           {.rows = 512, .columns = 512, .depth = 512}};
    if (coverage == Coverage::Full) {
        products.push_back({.rows = 5, .columns = 6, .depth = 7, .transposeLeft = true, .transposeRight = true});
        products.push_back({.rows = 4100, .columns = 130, .depth = 257, .transposeRight = true, .accumulate = true});
        products.push_back({.rows = 510, .columns = 520, .depth = 1025, .transposeLeft = true, .accumulate = true});
    }
    for (const MatrixProduct& product : products) {
        const auto run = [=](Backend& on, Arrays& a) {
            // An LSTM's steps start anywhere.
            const auto unaligned = [](View view) { return view.slice(1, view.size - 1); };
            const std::int64_t size = product.rows * product.columns;
            on.multiplyMatrices(product, unaligned(a.uniform(product.rows * product.depth + 1)),
                                a.uniform(product.depth * product.columns),
                                unaligned(product.accumulate ? a.uniform(size + 1) : a.output(size + 1)));
        };
        all.push_back({"multiplyMatrices", fmt::format("{}×{}×{}", product.rows, product.depth, product.columns), run,
                       Rounding::Products});
    }
    for (const bool turned : {false, true}) {
        const auto run = [=](Backend& on, Arrays& a) {
            on.multiplyBatches(3, {9, 20, 13, turned, turned, turned}, a.uniform(3 * 9 * 13), a.uniform(3 * 13 * 20),
                               turned ? a.uniform(3 * 9 * 20) : a.output(3 * 9 * 20));
        };
        all.push_back({"multiplyBatches", turned ? "transposed and added" : "plain", run, Rounding::Products});
    }
}

/// The cells of the input and of the output.
std::pair<std::int64_t, std::int64_t> cellsOf(int samples, const Window& window)
{
    std::pair<std::int64_t, std::int64_t> cells = {samples, samples};
    for (const WindowAxis& axis : window) {
        cells.first *= axis.input;
        cells.second *= axis.output();
    }
    return cells;
}

void addConvolutions(Cases& all, Coverage coverage)
{
    const WindowAxis same{12, 3, 1, 1, {1, 1}}, halving{12, 3, 2, 1, {0, 1}}, point{9};
    std::vector<std::pair<std::string, Convolution>> shapes = {
        {"3×3", {8, {same, same}, 16, 24}},
        {"5×5 on one channel", {2, {{14, 5, 1, 1, {2, 2}}, {13, 5}}, 1, 8}},
        {"1×1", {3, {point, point}, 16, 8}},
        {"1×1, strided and padded", {2, {{7, 1, 3, 1, {2, 2}}, {8, 1, 2}}, 4, 5}},
        {"strided, padded unevenly", {3, {halving, {9, 2, 1, 1, {2, 0}}}, 3, 7}},
        {"1D, dilated, in groups", {3, {{20, 3, 1, 2, {2, 2}}}, 6, 9, 3}},
        {"depthwise", {3, {halving, same}, 10, 10, 10}},
        {"3D", {2, {{5, 3, 1, 1, {1, 1}}, {6, 2, 2}, {7, 3, 2, 1, {1, 1}}}, 8, 16}}};
    if (coverage == Coverage::Full) {
        const WindowAxis wide{240, 7, 1, 1, {3, 3}};
        shapes.push_back({"1×1 in groups", {2, {point}, 6, 4, 2}});
        shapes.push_back({"in turns that part a sample", {3, {wide, wide}, 2, 1}});
        shapes.push_back({"depthwise, in turns", {3, {wide, wide}, 2, 2, 2}});
        for (const std::vector<Convolution>& small : {knownHardConvolutions(), randomSmallConvolutions(60)}) {
            for (const Convolution& shape : small)
                shapes.emplace_back(describeConvolution(shape), shape);
        }
    }
    for (const auto& [variant, of] : shapes) {
        const auto run = [shape = of](Backend& on, Arrays& a) {
            const auto [inputs, outputs] = cellsOf(shape.samples, shape.window);
            std::int64_t weights = shape.outputChannels * shape.inputChannels / shape.groups;
            for (const WindowAxis& axis : shape.window)
                weights *= axis.size;
            const View x = a.uniform(inputs * shape.inputChannels), weight = a.uniform(weights);
            const View dy = a.uniform(outputs * shape.outputChannels);
            on.convolve(shape, x, weight, shape.samples == 3 ? a.uniform(shape.outputChannels) : View(),
                        a.output(dy.size));
            on.convolutionGradient(shape, weight, dy, a.output(x.size));
            on.convolutionWeightGradient(shape, x, dy, a.uniform(weights));
        };
        all.push_back({"convolve and its gradients", variant, run, Rounding::Products});
    }
}

void addPools(Cases& all)
{
    const WindowAxis overlapping{9, 3, 2, 1, {1, 1}}, tiling{7, 2, 2};
    for (const Window& window : {Window{{8, 3, 1, 1, {0, 2}}}, {tiling, tiling}, {overlapping, tiling, overlapping}}) {
        const Pooling shape{3, window, 5};
        const std::int64_t in = cellsOf(3, window).first * 5, out = cellsOf(3, window).second * 5;
        const std::string variant = fmt::format("{}D", window.size());
        all.push_back({"maxPool and its gradient", variant, [=](Backend& on, Arrays& a) {
                           const View winners = a.unchecked(out);
                           on.maxPool(shape, a.whole(in, 5), a.output(out), winners); // With many ties.
                           on.maxPoolGradient(shape, winners, a.uniform(out), a.output(in));
                           on.maxPool(shape, a.uniform(in, -2, -1), a.output(out), {});
                       }});
        all.push_back({"averagePool and its gradient", variant, [=](Backend& on, Arrays& a) {
                           on.averagePool(shape, a.uniform(in), a.output(out));
                           on.averagePoolGradient(shape, a.uniform(out), a.output(in));
                       }});
    }
}

void addActivations(Cases& all)
{
    using enum Activation::Kind;
    const std::vector<std::pair<const char*, Activation>> activations = {{"relu", {Relu}},
                                                                         {"relu6", {Relu6}},
                                                                         {"leaky_relu", {LeakyRelu, 0.1F}},
                                                                         {"sigmoid", {Sigmoid}},
                                                                         {"hard_sigmoid", {HardSigmoid}},
                                                                         {"tanh", {Tanh}},
                                                                         {"gelu", {Gelu}},
                                                                         {"silu", {Silu}},
                                                                         {"hard_swish", {HardSwish}},
                                                                         {"elu", {Elu, 0.7F}},
                                                                         {"softplus", {Softplus}},
                                                                         {"mish", {Mish}},
                                                                         {"gelu_tanh", {GeluTanh}},
                                                                         {"erf", {Erf}},
                                                                         {"exp", {Exp}},
                                                                         {"abs", {Abs}},
                                                                         {"cube", {Power, 3}},
                                                                         {"square root", {Power, 0.5F}},
                                                                         {"reciprocal", {Power, -1}},
                                                                         {"fifth power", {Power, 5}}};
    for (const auto& [name, function] : activations) {
        const Activation activation = function;
        all.push_back({"activate and its gradient", name, [=](Backend& on, Arrays& a) {
                           const View x = a.uniform(999, -8, 8), y = a.output(999), dy = a.uniform(999);
                           on.activate(activation, x, y);
                           on.activationGradient(activation, activation.differentiatesOutput() ? y : x, dy, dy);
                           on.activate(activation, a.of({NAN, -100, 100, 0}), a.uniform(4));
                       }});
    }
    all.push_back({"prelu and its gradient", "", [](Backend& on, Arrays& a) {
                       const View slopes = a.uniform(7), x = a.uniform(7000), dy = a.uniform(7000);
                       on.prelu(slopes, x, a.output(7000));
                       on.preluGradient(slopes, x, dy, a.output(7000), {});
                       on.preluGradient(slopes, x, dy, dy, a.uniform(7));
                   }});
    for (const int width : {3, 700})
        all.push_back({"softmax and its gradient", fmt::format("rows of {}", width), [=](Backend& on, Arrays& a) {
                           const View y = a.uniform(11 * width, 92, 100), dy = a.uniform(11 * width);
                           on.softmax(width, y, y);
                           on.softmaxGradient(width, y, dy, dy);
                           on.softmax(2, a.of({NAN, 0, -100, 100}), a.uniform(4));
                       }});
    all.push_back({"dropOut", "", [](Backend& on, Arrays& a) {
                       on.dropOut(0.3F, {0x9e3779b97f4a7c15, 12345}, a.uniform(5000), a.output(5000));
                   }});
}

void addRecurrences(Cases& all)
{
    for (const bool isLstm : {true, false}) {
        const Recurrence shape{isLstm ? Recurrence::Cell::Lstm : Recurrence::Cell::Gru, 3, 5, 37, isLstm};
        const auto run = [=](Backend& on, Arrays& a) {
            const std::int64_t size = shape.steps * shape.samples * shape.units;
            const View weight = a.uniform(shape.gates() * shape.units * shape.units, -0.2, 0.2);
            const View gates = a.uniform(shape.gates() * size, -4, 4), y = a.output(size);
            const View kept = isLstm ? a.output(size) : a.uniform(gates.size);
            on.recur(shape, weight, gates, kept, y);
            on.recurrenceGradient(shape, weight, gates, kept, y, a.uniform(size),
                                  isLstm ? a.of(std::vector<float>(size / shape.steps)) : View());
        };
        all.push_back({isLstm ? "lstmStep and its gradient" : "gruStep and its gradient", "", run, Rounding::Products});
    }
}

void addNormalisations(Cases& all)
{
    for (const int channels : {1, 20, 300}) {
        const Rectify rectify = channels == 1 ? Rectify::No : Rectify::Yes;
        const std::int64_t size = 30000;
        all.push_back({"batch norm and its gradients", fmt::format("{} wide", channels), [=](Backend& on, Arrays& a) {
                           const auto row = [&] { return channels == 1 ? View() : a.uniform(channels); };
                           on.channelMoments(a.uniform(size, 999, 1001), a.output(channels), a.output(channels));
                           on.tabulateNormalisation(0.01F, a.uniform(channels), a.uniform(channels, 0, 2), row(), row(),
                                                    a.output(NormalisationRows * channels));
                           // Not the device's own table, whose rounding could move a value across the ReLU's kink.
                           const View table = a.uniform(NormalisationRows * channels), sums = a.output(2 * channels);
                           const View x = a.uniform(size), dy = a.uniform(size, -1, 2);
                           on.normalise(rectify, table, x, a.output(size));
                           on.normalisationSums(rectify, table, x, dy, sums);
                           on.normalisationGradient(rectify, table, {}, x, dy, a.output(size));
                           on.normalisationGradient(rectify, table, sums, x, dy, dy);
                       }});
    }
    for (const Grouping grouping : {Grouping{{1, 10}, 1, 1e-5F}, Grouping{{150, 12}, 4, 0.1F}})
        all.push_back({"groupNorm and its gradient", grouping.groups == 1 ? "layer norm" : "in groups",
                       [=](Backend& on, Arrays& a) {
                           const int channels = grouping.grid.channels;
                           const std::int64_t size = 19 * grouping.grid.sampleSize();
                           const View scale = a.uniform(channels), x = a.uniform(size, 0, 3), dy = a.uniform(size);
                           const View moments = a.unchecked(2 * 19 * grouping.groups);
                           on.groupNorm(grouping, scale, a.uniform(channels), x, a.output(size), moments);
                           on.groupNormGradient(grouping, scale, moments, x, dy, a.output(size), {}, {});
                           on.groupNormGradient(grouping, scale, moments, x, dy, dy, a.uniform(channels),
                                                a.uniform(channels));
                           on.groupNorm(grouping, scale, a.uniform(channels), x, x, moments);
                       }});
    all.push_back({"layerNorm and its gradient", "", [](Backend& on, Arrays& a) {
                       const View scale = a.uniform(37), x = a.uniform(300 * 37, 0, 3), dy = a.uniform(x.size);
                       const View moments = a.unchecked(2 * 300);
                       on.layerNorm(1e-5F, scale, a.uniform(37), x, a.output(x.size), moments);
                       on.layerNormGradient(scale, moments, x, dy, {}, a.output(x.size), {}, {});
                       on.layerNormGradient(scale, moments, x, dy, x, a.output(x.size), a.uniform(37), a.uniform(37));
                   }});
}

void addAttention(Cases& all, Coverage coverage)
{
    std::vector<SelfAttention> shapes = {{7, 3, 2}, {90, 2, 12, true}};
    if (coverage == Coverage::Full) // A GPU takes the last in turns that part a sample.
        shapes.insert(shapes.end(), {{1, 1, 1}, {197, 2, 64}, {2100, 1, 1, true}});
    for (const SelfAttention shape : shapes) {
        const auto run = [=](Backend& on, Arrays& a) {
            const std::int64_t size = 2 * shape.steps * shape.channels();
            const View projected = a.uniform(3 * size, -1.5, 1.5), y = a.output(size), dy = a.uniform(size);
            const View softmaxes = a.unchecked(2 * size / shape.headSize);
            on.attend(shape, projected, y, softmaxes);
            on.attentionGradient(shape, projected, y, softmaxes, dy, a.output(3 * size));
        };
        all.push_back({"attend and its gradient",
                       fmt::format("{} steps, {} heads of {}{}", shape.steps, shape.heads, shape.headSize,
                                   shape.causal ? ", causal" : ""),
                       run, Rounding::Products});
    }
}

/// Lines that end at different steps, with no text, a doubled letter, and longer texts.
Case ctcCase(int samples, Grid grid, int longest)
{
    const auto run = [=](Backend& on, Arrays& a) {
        std::vector<float> labels(samples * (ctcLabelHeader + grid.positions));
        for (int sample = 0; sample < samples; ++sample) {
            float* label = &labels[sample * (ctcLabelHeader + grid.positions)];
            const int length = sample * longest / (samples - 1);
            label[0] = static_cast<float>(grid.positions - sample % 3);
            label[1] = static_cast<float>(length);
            for (int at = 0; at < length; ++at)
                label[ctcLabelHeader + at] = static_cast<float>(1 + at * at / 2 % (grid.channels - 1));
        }
        const View scores = a.uniform(samples * grid.sampleSize(), -2, 2), texts = a.of(labels);
        on.ctc(grid, scores, texts, a.output(2 * samples), a.output(scores.size));
        on.ctc(grid, scores, texts, a.output(2 * samples), {});
    };
    return {"ctc", fmt::format("{} steps", grid.positions), run, Rounding::Logarithms};
}

/// Three samples, of which the last is ignored whole.
Case pixelCase(Grid grid)
{
    const auto run = [=](Backend& on, Arrays& a) {
        std::vector<float> classes(3 * grid.positions, -1);
        for (int pixel = 0; pixel < 2 * grid.positions; ++pixel)
            classes[pixel] = static_cast<float>(pixel * 7 / 3 % (grid.channels + 1) - 1);
        const std::int64_t size = 3 * grid.sampleSize();
        const View labels = a.of(classes);
        on.pixelLoss({grid, 0.1F, true}, a.uniform(grid.channels, 0, 2), a.uniform(size, 95, 105), labels, a.output(6),
                     a.output(size));
        on.pixelLoss({grid, 0, false}, {}, a.uniform(size, -4, 4), labels, a.output(6), a.output(size));
        on.pixelLoss({grid, 0, true}, {}, a.whole(size, 2), labels, a.output(6), {}); // With many ties.
        on.pixelLoss({{1, 3}}, {}, a.of({1, NAN, 0}), a.of({0}), a.uniform(2), {});
    };
    return {"pixelLoss", fmt::format("{} pixels of {} classes", grid.positions, grid.channels), run};
}

void addLosses(Cases& all, Coverage coverage)
{
    for (const int width : {3, 1000}) {
        const std::string variant = fmt::format("{} outputs", width);
        const std::int64_t size = 70 * width;
        all.push_back({"crossEntropy", variant, [=](Backend& on, Arrays& a) {
                           on.crossEntropy(0.1F, a.uniform(width, 0, 2), a.uniform(size, 90, 110), a.whole(70, width),
                                           a.output(140), a.output(size));
                           on.crossEntropy(0, {}, a.whole(size, 3), a.whole(70, 3), a.output(140), {});
                           on.crossEntropy(0, {}, a.of({1, NAN, 0}), a.of({0}), a.uniform(2), {});
                       }});
        all.push_back({"binaryCrossEntropy, meanSquaredError", variant, [=](Backend& on, Arrays& a) {
                           const View scores = a.uniform(size, -20, 20), targets = a.whole(size, 2);
                           on.binaryCrossEntropy(0.2F, scores, targets, a.output(140), a.output(size));
                           on.meanSquaredError(scores, targets, a.output(140), a.output(size));
                           on.meanSquaredError(scores, targets, a.output(140), {});
                       }});
    }
    for (const Grid grid : {Grid{4500, 2}, Grid{300, 3}, Grid{35, 11}})
        all.push_back(pixelCase(grid));
    all.push_back(ctcCase(5, {30, 7}, 8));
    if (coverage == Coverage::Full)
        all.push_back(ctcCase(50, {300, 6}, 140));
}

void addUpdates(Cases& all)
{
    using enum Update::Rule;
    const auto add = [&](const char* name, Update::Rule rule, double meanDecay, bool nesterov) {
        const Update update{rule, 0.5, 0.7, 0.1, meanDecay, 0.9, 1e-3, nesterov, 3};
        all.push_back({"update", name, [=](Backend& on, Arrays& a) {
                           on.update(update, a.uniform(999), meanDecay > 0 ? a.uniform(999) : View(),
                                     rule == Sgd ? View() : a.uniform(999, 0, 1), a.uniform(999));
                       }});
    };
    add("sgd", Sgd, 0, false);
    add("sgd with momentum", Sgd, 0.8, false);
    add("nesterov", Sgd, 0.8, true);
    add("adam", Adam, 0.8, false);
    add("adamw", AdamW, 0.8, false);
    add("rmsprop", RmsProp, 0, false);
}

} // namespace

std::vector<Case> cases(Coverage coverage)
{
    Cases all;
    addMoves(all);
    addArithmetic(all);
    addProducts(all, coverage);
    addConvolutions(all, coverage);
    addPools(all);
    addActivations(all);
    addRecurrences(all);
    addNormalisations(all);
    addAttention(all, coverage);
    addLosses(all, coverage);
    addUpdates(all);
    return all;
}

} // namespace strata::conformance
