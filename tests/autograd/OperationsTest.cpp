#include "autograd/Operations.h"
#include "compute/Devices.h"
#include "core/Random.h"
#include "support/Support.h"

#include <cmath>
#include <numeric>

using namespace strata;
using namespace strata::test;

namespace {

using Floats = std::vector<float>;
using Function = std::function<Variable(Tape&, const Variable&)>;

struct Outcome {
    Floats output;
    Floats gradient;
    /// This is Σ cos(index) · output, whose gradient is taken.
    double loss = 0;
};

/// The input is a weight, so that its gradient is collected.
Outcome differentiate(const Function& function, const Shape& shape, const Floats& input)
{
    static const std::unique_ptr<Backend> backend = openBackend("cpu", {.threads = 1});
    const std::unique_ptr<Buffer> values = backend->allocate(std::ssize(input));
    const std::unique_ptr<Buffer> gradients = backend->allocate(std::ssize(input));
    backend->upload(input, values->view());

    Tape tape({.share = Share::whole(shape.front()), .gradients = gradients->view()});
    const Variable y = function(tape, {values->view(), shape, gradients->view()});
    Outcome outcome{Floats(y.size()), Floats(input.size())};
    Floats slopes(y.size());
    std::ranges::generate(slopes, [angle = 0.0F]() mutable { return std::cos(angle++); });
    const Slot dy = tape.array(y.size());
    tape.add(&Backend::download, y.value, std::span(outcome.output));
    tape.add(&Backend::upload, slopes, dy);
    tape.addBackwardPass(y, dy);
    tape.finish();

    const std::unique_ptr<Buffer> arena = backend->allocate(tape.arenaSize());
    tape.run(0, tape.size(), {.backend = backend.get(), .arena = {arena->view()}}, {});
    backend->download(gradients->view(), outcome.gradient);
    outcome.loss = std::inner_product(slopes.begin(), slopes.end(), outcome.output.begin(), 0.0);
    return outcome;
}

/// Returns the largest gap between the gradient and central differences.
double gradientError(const Function& function, const Shape& shape)
{
    constexpr float nudge = 1.0F / 128;
    Floats input(elementCount(shape));
    std::ranges::generate(input, [random = Random(1, Purpose::Synthesis)]() mutable {
        return static_cast<float>(random.uniform(-1, 1));
    });
    const Floats gradient = differentiate(function, shape, input).gradient;
    double error = 0;
    for (std::size_t index = 0; index < input.size(); ++index) {
        Floats up = input, down = input;
        up[index] += nudge;
        down[index] -= nudge;
        const double rise = differentiate(function, shape, up).loss - differentiate(function, shape, down).loss;
        const double gap = std::abs(rise / (2 * nudge) - gradient[index]);
        error = std::isnan(gap) ? gap : std::max(error, gap);
    }
    return error;
}

Variable interpolated(Tape& tape, const Variable& x)
{
    using Terms = std::array<ops::GatherTerm, 2>;
    const std::array<Terms, 4> terms{Terms{{{0, 1}}}, Terms{{{0, 0.5F}, {1, 0.5F}}}, Terms{}, Terms{{{1, 1}}}};
    return ops::gather(tape, x, 1, 4, [=](int position) { return terms.at(position); });
}

Variable selfAttention(Tape& tape, const Variable& x)
{
    const Variable logits =
        ops::batchedProduct(tape, ops::slice(tape, x, 2, 0, 2), ops::slice(tape, x, 2, 2, 2), ops::Transpose::Yes);
    return ops::batchedProduct(tape, ops::softmax(tape, logits), x, ops::Transpose::No);
}

/// A sum hands one array to both of its terms, so the slices must not add their gradients into that.
Variable sumWithItsOwnSlices(Tape& tape, const Variable& x)
{
    const Variable whole = ops::activate(tape, x, {Activation::Kind::Tanh});
    const Variable first = ops::slice(tape, whole, 2, 0, 1);
    const Variable second = ops::slice(tape, whole, 2, 1, 1);
    return ops::add(tape, whole, ops::concatenate(tape, {ops::multiply(tape, first, second), first}));
}

Variable productWithComputedWeights(Tape& tape, const Variable& x)
{
    const Variable step = ops::slice(tape, x, 1, 1, 1);
    return ops::linear(tape, x, ops::reshape(tape, step, {2, 3}),
                       ops::reshape(tape, ops::slice(tape, step, 2, 0, 1), {2}));
}

} // namespace

class OperationsTest : public QObject {
    Q_OBJECT

private slots:
    void gatherSumsPositions()
    {
        QCOMPARE(differentiate(interpolated, {2, 3, 1}, {2, 4, 9, 10, 20, 9}).output,
                 (Floats{2, 3, 0, 4, 10, 15, 0, 20}));
    }

    void aBatchedProductPairsItsMatrices()
    {
        const Function gram = [](Tape& tape, const Variable& x) {
            return ops::batchedProduct(tape, x, x, ops::Transpose::Yes);
        };
        QCOMPARE(differentiate(gram, {2, 2, 1}, {1, 2, 3, 4}).output, (Floats{1, 2, 2, 4, 9, 12, 12, 16}));
    }

    void compositionsKnowTheirGradients()
    {
        VERIFY_NEAR(gradientError(interpolated, {2, 3, 2}), 0, 1e-3);
        VERIFY_NEAR(gradientError(selfAttention, {2, 3, 4}), 0, 1e-3);
        VERIFY_NEAR(gradientError(sumWithItsOwnSlices, {3, 2, 2}), 0, 1e-3);
        VERIFY_NEAR(gradientError(productWithComputedWeights, {2, 2, 3}), 0, 1e-3);
    }
};

STRATA_TEST(OperationsTest)
#include "OperationsTest.moc"
