#include "gpu/opencl/OpenCl.h"
#include "compute/Conformance.h"
#include "gpu/GpuBackend.h"
#include "gpu/Source.h"
#include "support/MadeUp.h"
#include "support/Support.h"
#include "training/Trainer.h"

#include <QRegularExpression>

#include <set>

using namespace strata;
using namespace strata::gpu;
using namespace strata::test;

namespace {

std::unique_ptr<Driver> firstDriver()
{
    return opencl::openDriver(opencl::findDevices().front());
}

/// Passes every call on to OpenCL, and counts what comes back. When it is mixed, it stands in for cuDNN and takes
/// convolutions in bfloat16, so that the code around that library runs too.
class Relay : public Driver {
public:
    explicit Relay(Precision precision) : m_precision(precision) {}

    std::int64_t downloaded = 0;
    int narrowConvolutions = 0;
    std::set<std::string> launched;
    std::int64_t mostFloats = INT64_MAX;
    std::int64_t largestAllocation = 0;

    std::string description() const override { return m_real->description(); }
    std::string identity() const override { return m_real->identity(); }
    Precision precision() const override { return m_precision; }
    std::int64_t freeBytes() const override { return m_real->freeBytes(); }
    std::int64_t largestBuffer() const override { return mostFloats; }
    std::unique_ptr<Stage> newStage(std::int64_t floats) override { return m_real->newStage(floats); }
    void finish() override { m_real->finish(); }

    std::unique_ptr<Buffer> allocate(std::int64_t floats) override
    {
        largestAllocation = std::max(largestAllocation, floats);
        return m_real->allocate(floats);
    }

    void download(View from, float* to) override
    {
        downloaded += from.size;
        m_real->download(from, to);
    }

    void launch(std::string_view kernel, std::int64_t groups, std::span<const Argument> arguments) override
    {
        launched.emplace(kernel);
        m_real->launch(kernel, groups, arguments);
    }

    void multiply(const MatrixProduct& product, int count, Matrices left, Matrices right, Matrices result) override
    {
        m_real->multiply(product, count, left, right, result);
    }

    bool convolve(Pass pass, const Convolution& shape, Format format, Operands narrow) override
    {
        if (m_precision != Precision::Mixed)
            return false;
        int inputs = shape.samples * shape.inputChannels, outputs = shape.samples * shape.outputChannels, taps = 1;
        for (const WindowAxis& axis : shape.window) {
            if (format != Format::Bfloat16 || axis.padding.before != axis.padding.after)
                throw std::runtime_error("cuDNN would not have taken this.");
            inputs *= axis.input;
            outputs *= axis.output();
            taps *= axis.size;
        }
        const int channels = shape.inputChannels / shape.groups, weights = shape.outputChannels * channels * taps;
        const auto x = allocate(inputs), y = allocate(outputs), filters = allocate(weights), weight = allocate(weights);
        Operands wide{x->view(), filters->view(), y->view()};
        Kernels kernels(*m_real);
        Convolver convolver(*m_real, kernels);
        kernels.forEach("widen", inputs, narrow.x, wide.x);
        kernels.forEach("widen", outputs, narrow.y, wide.y);
        kernels.forEach("widen", weights, narrow.filters, wide.filters);
        kernels.transpose(taps, channels, false, wide.filters, weight->view());
        if (pass == Pass::Forward) {
            convolver.forward(shape, wide.x, weight->view(), wide.y);
        } else if (pass == Pass::InputGradient) {
            convolver.inputGradient(shape, weight->view(), wide.y, wide.x);
        } else {
            kernels.forEach("fill", weights, 0.0, weight->view());
            convolver.weightGradient(shape, wide.x, wide.y, weight->view());
            kernels.transpose(channels, taps, false, weight->view(), wide.filters);
        }
        kernels.forEach("narrow", wide.result(pass).size, wide.result(pass), narrow.result(pass));
        ++narrowConvolutions;
        return true;
    }

private:
    std::unique_ptr<Driver> m_real = firstDriver();
    Precision m_precision;
};

std::string failuresOf(Backend& backend, Coverage coverage)
{
    std::string failures;
    for (const Comparison& one : compareWithReference(backend, coverage))
        failures += one.fault.empty() ? "" : one.title() + ": " + one.fault + "\n";
    return failures;
}

Experiment smallCnn()
{
    return experimentOf("[10, 10, 3]", R"(
        {"type": "conv", "filters": 8, "kernel": 3, "stride": 2, "bias": false}, {"type": "batch_norm"}, {"type": "relu"},
        {"type": "max_pool", "size": 2}, {"type": "dropout", "rate": 0.3}, {"type": "flatten"},
        {"type": "dense", "units": 4})",
                        R"("batch_size": 6, "learning_rate": 0.01, "weight_average": 0.9)");
}

} // namespace

class OpenClTest : public QObject {
    Q_OBJECT

private slots:
    void everyOperationAgreesWithTheReference()
    {
        const std::string failures = failuresOf(*openUntested("opencl:0"), Coverage::Full);
        QVERIFY2(failures.empty(), failures.c_str());
    }

    void preparesConvolutionsForALibraryInBfloat16()
    {
        auto* relay = new Relay(Precision::Mixed);
        GpuBackend backend{std::unique_ptr<Driver>(relay)};
        const std::string failures = failuresOf(backend, Coverage::SelfTest);
        QVERIFY2(failures.empty(), failures.c_str());
        QVERIFY(relay->narrowConvolutions > 0);
    }

    void theSelfTestRunsEveryKernel()
    {
        std::set<std::string> launched;
        for (const Precision precision : {Precision::Fp32, Precision::Mixed}) {
            auto* relay = new Relay(precision);
            GpuBackend backend{std::unique_ptr<Driver>(relay)};
            QCOMPARE(failuresOf(backend, Coverage::SelfTest), "");
            launched.merge(relay->launched);
        }
        std::set<std::string> all;
        for (const auto& match : QRegularExpression("\nKERNEL (\\w+)\\(").globalMatch(kernelSource().c_str()))
            all.insert(match.captured(1).toStdString());
        QCOMPARE(fmt::format("{}", fmt::join(launched, " ")), fmt::format("{}", fmt::join(all, " ")));
    }

    void uploadsLandInOrder()
    {
        GpuBackend backend(firstDriver());
        const auto landing = backend.allocate(1000), total = zeros(backend, 1000);
        std::vector<float> values(1000);
        for (int turn = 1; turn <= 50; ++turn) {
            std::ranges::fill(values, turn);
            backend.upload(values, landing->view());
            backend.combine(1, total->view(), turn, landing->view(), total->view());
        }
        backend.download(total->view(), values);
        QVERIFY(values == std::vector<float>(1000, 50.0F * 51 * 101 / 6));
    }

    void aStepBringsBackOnlyItsScores()
    {
        auto* relay = new Relay(Precision::Fp32);
        GpuBackend backend{std::unique_ptr<Driver>(relay)};
        const Experiment experiment = experimentOf("[50]", R"({"type": "dense", "units": 40})");
        Trainer trainer(backend, analyse(experiment.model), experiment.training, {1, 1});
        relay->downloaded = 0;
        trainer.step(randomBatch(experiment, 6, 1));
        QCOMPARE(relay->downloaded, 6 * sampleScoreSize);
    }

    void aStateGoesOnOnAnotherDevice()
    {
        const Experiment experiment = smallCnn();
        const Plan plan = analyse(experiment.model);
        const auto cpu = openBackend(), gpu = openUntested("opencl:0");
        Trainer unbroken(*cpu, plan, experiment.training, {9, 9});
        Tensors state = unbroken.saveState();
        for (Backend* backend : {gpu.get(), cpu.get(), gpu.get()}) {
            Trainer moved(*backend, plan, experiment.training, {9, 9});
            moved.restoreState(state, unbroken.stepsDone());
            for (int step = 0; step < 3; ++step) {
                const Batch batch = randomBatch(experiment, 6, unbroken.stepsDone());
                VERIFY_NEAR(moved.step(batch).loss, unbroken.step(batch).loss, 1e-4);
            }
            state = moved.saveState();
        }
    }

    void aRunMayBeLargerThanOneBuffer()
    {
        const auto ofBatch = [](int samples) {
            return experimentOf(
                "[20]",
                R"({"type": "block", "repeat": 6, "layers": [{"type": "dense", "units": 20}, {"type": "tanh"}]})",
                R"("batch_size": )" + std::to_string(samples));
        };
        auto* relay = new Relay(Precision::Fp32);
        relay->mostFloats = 12'000;
        GpuBackend small{std::unique_ptr<Driver>(relay)}, large(firstDriver());
        QCOMPARE(large.largestBuffer(), opencl::largestBufferOf(opencl::findDevices().front()));
        const Experiment experiment = ofBatch(256);
        const Plan plan = analyse(experiment.model);
        Trainer split(small, plan, experiment.training, {9, 9}), undivided(large, plan, experiment.training, {9, 9});
        for (int step = 0; step < 3; ++step) {
            const Batch batch = randomBatch(experiment, 256, step);
            QCOMPARE(split.step(batch).loss, undivided.step(batch).loss);
        }
        QVERIFY(relay->largestAllocation <= relay->mostFloats);
        VERIFY_CONTAINS(inputErrorOf([&] { Trainer(small, plan, ofBatch(4096).training, {1, 1}); }),
                        "in one piece. A batch size of 512 would fit.");
    }

    void refusesARunThatWillNotFit()
    {
        const Experiment experiment = experimentOf(
            "[512, 512, 3]",
            R"({"type": "conv", "filters": 16, "kernel": 3}, {"type": "tanh"}, {"type": "global_avg_pool"})",
            R"("batch_size": 4096)");
        const auto backend = openUntested("opencl:0");
        VERIFY_CONTAINS(
            inputErrorOf([&] { Trainer(*backend, analyse(experiment.model), experiment.training, {1, 1}); }),
            "A batch size of");
    }

    void anErrorOfTheDeviceIsAFailure()
    {
        GpuBackend backend(firstDriver());
        const auto buffer = backend.allocate(4);
        std::vector<float> values(8);
        QVERIFY_THROWS_EXCEPTION(std::runtime_error, backend.download(buffer->view().slice(0, 8), values));
        VERIFY_CONTAINS(inputErrorOf([] { openBackend("opencl:99"); }), "There is no device \"opencl:99\".");
    }
};

STRATA_TEST(OpenClTest)
#include "OpenClTest.moc"
