#include "exchange/onnx/operators/Operators.h"
#include "exchange/onnx/tracing/Axes.h"

#include "core/Parsing.h"

#include <algorithm>

namespace strata::onnx {
namespace {

Operand meanOfInputs(Call& call)
{
    return call.run("Div", {call.run("Sum", call.inputs), scalarArray(static_cast<double>(call.inputs.size()))});
}

Operand softsign(Call& call)
{
    const Operand& x = call.operand(0);
    return call.run("Div", {x, call.run("Add", {call.run("Abs", {x}), scalarArray(1)})});
}

Operand lpNormalization(Call& call)
{
    const Operand& x = call.operand(0);
    const Operand length = call.run(call.node.integer("p", 2) == 1 ? "ReduceL1" : "ReduceL2", {x},
                                    {{"axes", Dims{call.node.integer("axis", -1)}}});
    return call.run("Div", {x, call.run("Add", {length, scalarArray(1e-30)})});
}

Operand tile(Call& call)
{
    const Dims repeats = call.integers(1);
    Operand x = call.operand(0);
    if (repeats.size() != x.dims().size())
        throw InputError("It does not give a count for each axis.");
    for (std::size_t axis = 0; axis < repeats.size(); ++axis) {
        Dims dims = x.dims();
        Dims apart = dims;
        apart.insert(apart.begin() + axis, 1);
        x = call.reshape(x, apart);
        apart[axis] = repeats[axis];
        dims[axis] = countOf({repeats[axis], dims[axis]});
        x = call.reshape(call.run("Expand", {x, integerArray(apart)}), dims);
    }
    return x;
}

/// Also SpaceToDepth.
Operand depthToSpace(Call& call)
{
    const Dims dims = call.dims(0);
    const std::int64_t side = call.node.integer("blocksize");
    if (dims.size() != 4 || side < 1 || side > 1024)
        throw InputError("It needs an image, and a blocksize from 1 to 1024.");
    const auto moved = [&](const Dims& apart, const Dims& order, const Dims& together) {
        return call.reshape(call.transpose(call.reshape(call.operand(0), apart), order), together);
    };
    if (call.node.op == "SpaceToDepth") {
        const std::int64_t height = dims[2] / side;
        const std::int64_t width = dims[3] / side;
        return moved({dims[0], dims[1], height, side, width, side}, {0, 3, 5, 1, 2, 4},
                     {dims[0], dims[1] * side * side, height, width});
    }
    const std::int64_t channels = dims[1] / side / side;
    const Dims output{dims[0], channels, dims[2] * side, dims[3] * side};
    if (call.node.get<std::string>("mode") == "CRD")
        return moved({dims[0], channels, side, side, dims[2], dims[3]}, {0, 1, 4, 2, 5, 3}, output);
    return moved({dims[0], side, side, channels, dims[2], dims[3]}, {0, 3, 4, 1, 5, 2}, output);
}

/// An operand of an Einsum, with a letter for each of its axes.
struct Term {
    Operand value;
    std::string letters;

    Dims axesOf(const std::string& some) const
    {
        Dims axes(some.size());
        std::ranges::transform(some, axes.begin(),
                               [&](char letter) { return static_cast<std::int64_t>(letters.find(letter)); });
        return axes;
    }

    Dims sizesOf(const std::string& some) const
    {
        Dims sizes = axesOf(some);
        std::ranges::transform(sizes, sizes.begin(), [dims = value.dims()](std::int64_t axis) { return dims[axis]; });
        return sizes;
    }
};

std::string lettersOf(std::string letters, const std::string& others, bool shared)
{
    std::erase_if(letters, [&](char letter) { return (others.find(letter) != std::string::npos) != shared; });
    return letters;
}

Term summedTo(const Call& call, const Term& term, const std::string& needed)
{
    const Attributes attributes{{"axes", term.axesOf(lettersOf(term.letters, needed, false))},
                                {"keepdims", std::int64_t{0}},
                                {"noop_with_empty_axes", std::int64_t{1}}};
    return {call.run("ReduceSum", {term.value}, attributes), lettersOf(term.letters, needed, true)};
}

/// Multiplies two terms as stacks of matrices, which sums over the letters that they share and that are not `needed`.
Term contracted(const Call& call, Term left, Term right, const std::string& needed)
{
    if (!left.value.flow)
        std::swap(left, right);
    left = summedTo(call, left, needed + right.letters);
    right = summedTo(call, right, needed + left.letters);
    const std::string shared = lettersOf(left.letters, right.letters, true);
    const std::string inner = lettersOf(shared, needed, false);
    const std::string own = lettersOf(left.letters, shared, false);
    const std::string columns = lettersOf(right.letters, shared, false);
    // All but the last of the left's own axes stay apart, as one of them may hold the batch.
    const std::string rows = own.substr(own.empty() ? 0 : own.size() - 1);
    const std::string stacked = lettersOf(shared, needed, true);
    const std::string apart = lettersOf(own, rows, false);

    const Operand first = call.transpose(left.value, left.axesOf(stacked + apart + rows + inner));
    const Operand second = call.transpose(right.value, right.axesOf(stacked + inner + columns));
    Dims firstDims = left.sizesOf(stacked + apart);
    Dims secondDims = right.sizesOf(stacked);
    secondDims.resize(firstDims.size(), 1);
    Dims output = broadcastDims(firstDims, secondDims);
    firstDims.insert(firstDims.end(), {countOf(left.sizesOf(rows)), countOf(left.sizesOf(inner))});
    secondDims.insert(secondDims.end(), {countOf(right.sizesOf(inner)), countOf(right.sizesOf(columns))});
    std::ranges::copy(left.sizesOf(rows), std::back_inserter(output));
    std::ranges::copy(right.sizesOf(columns), std::back_inserter(output));
    const Operand y = call.run("MatMul", {call.reshape(first, firstDims), call.reshape(second, secondDims)});
    return {call.reshape(y, output), stacked + own + columns};
}

/// The axes that "..." stands for get the last of these letters.
constexpr std::string_view unnamedAxes = "0123456789";

std::string spelledOut(std::string_view written, std::size_t unnamed)
{
    std::string letters(written);
    if (const std::size_t dots = letters.find("..."); dots != std::string::npos)
        letters.replace(dots, 3, unnamedAxes.substr(unnamedAxes.size() - std::min(unnamed, unnamedAxes.size())));
    if (std::set(letters.begin(), letters.end()).size() != letters.size())
        throw InputError("Its equation has a letter twice in one term, which Strata does not take.");
    return letters;
}

Operand einsum(Call& call)
{
    auto equation = call.node.get<std::string>("equation");
    std::erase(equation, ' ');
    const std::size_t arrow = equation.find("->");
    std::string_view inputs = std::string_view(equation).substr(0, arrow);
    std::vector<Term> terms(call.inputs.size());
    std::string all;
    std::size_t unnamed = 0;
    for (std::size_t at = 0; at < terms.size(); ++at) {
        const std::string_view written = takeUntil(inputs, ',');
        const std::size_t rank = call.dims(at).size();
        const std::size_t dotted =
            written.find("...") == std::string::npos ? 0 : rank + 3 - std::min(rank + 3, written.size());
        terms[at] = {call.operand(at), spelledOut(written, dotted)};
        if (terms[at].letters.size() != rank)
            throw InputError("Its equation does not fit its inputs.");
        all += terms[at].letters;
        unnamed = std::max(unnamed, dotted);
    }
    std::string once = lettersOf(all, std::string(unnamedAxes), false);
    std::erase_if(once, [&](char letter) { return std::ranges::count(all, letter) > 1; });
    std::ranges::sort(once);
    const std::string output =
        spelledOut(arrow == std::string::npos ? "..." + once : equation.substr(arrow + 2), unnamed);
    if (terms.empty() || !lettersOf(output, all, false).empty())
        throw InputError("Its equation does not fit its inputs.");

    Term result = terms.front();
    for (std::size_t next = 1; next < terms.size(); ++next) {
        std::string needed = output;
        for (std::size_t later = next + 1; later < terms.size(); ++later)
            needed += terms[later].letters;
        result = contracted(call, result, terms[next], needed);
    }
    result = summedTo(call, result, output);
    return call.transpose(result.value, result.axesOf(output));
}

} // namespace

Operators compositeOperators()
{
    return {{"Mean", meanOfInputs}, {"Softsign", softsign},         {"LpNormalization", lpNormalization},
            {"Tile", tile},         {"DepthToSpace", depthToSpace}, {"SpaceToDepth", depthToSpace},
            {"Einsum", einsum}};
}

} // namespace strata::onnx
