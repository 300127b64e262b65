#include "compute/Devices.h"
#include "support/MadeUp.h"
#include "support/Support.h"
#include "training/Evaluator.h"
#include "training/Trainer.h"

#include <fmt/core.h>

#include <cmath>

using namespace strata;
using namespace strata::test;

namespace {

/// A dense layer and then `ending`.
Experiment endingIn(const std::string& ending, const std::string& loss, const std::string& others = {})
{
    return experimentOf(loss == "ctc" ? "[12, 5]" : "[1, 5]",
                        fmt::format(R"({{"type": "dense", "units": 3}}{}{})", ending.empty() ? "" : ", ", ending),
                        fmt::format(R"("loss": "{}"{})", loss, others));
}

struct Outcome {
    double loss = 0;
    Prediction prediction;
};

/// After three steps.
Outcome outcomeOf(const Experiment& experiment)
{
    const std::unique_ptr<Backend> backend = openBackend("cpu", {.threads = 1});
    const Batch batch = randomBatch(experiment, 4, 1);
    Trainer trainer(*backend, analyse(experiment.model), experiment.training, {.steps = 3});
    Outcome outcome;
    for (int step = 0; step < 3; ++step)
        outcome.loss = trainer.step(batch).loss;
    outcome.prediction = Evaluator(trainer.weights(), experiment.model, experiment.training).predict(batch).front();
    return outcome;
}

std::string refusalOf(const Experiment& experiment)
{
    return inputErrorOf([&] { requireSound(experiment.training, analyse(experiment.model)); });
}

} // namespace

class OutputActivationTest : public QObject {
    Q_OBJECT

private slots:
    void theLossTakesItsPlace()
    {
        for (const auto& [loss, type] :
             {std::pair{"binary_cross_entropy", "sigmoid"}, {"cross_entropy", "softmax"}, {"ctc", "softmax"}}) {
            const Outcome expected = outcomeOf(endingIn({}, loss));
            const std::string layer = fmt::format(R"({{"type": "{}"}})", type);
            for (const std::string& ending :
                 {layer, fmt::format(R"({{"type": "block", "layers": [{}]}})", layer),
                  layer + R"(, {"type": "dropout", "rate": 0}, {"type": "max_pool", "size": 1})"}) {
                const Outcome outcome = outcomeOf(endingIn(ending, loss));
                QCOMPARE(outcome.loss, expected.loss);
                QVERIFY(outcome.prediction.outputs == expected.prediction.outputs);
                QVERIFY(outcome.prediction.confidence == expected.prediction.confidence);
            }
        }
    }

    void eachHeadMayHaveItsOwnSigmoid()
    {
        const auto heads = [](const std::string& ending) {
            return endingIn(fmt::format(R"({{"type": "branches", "merge": "concat", "branches":
                [[{{"type": "dense", "units": 1}}{0}], [{{"type": "dense", "units": 2}}{0}]]}}, {{"type": "flatten"}})",
                                        ending),
                            "binary_cross_entropy");
        };
        QCOMPARE(outcomeOf(heads(R"(, {"type": "sigmoid"})")).loss, outcomeOf(heads({})).loss);
    }

    void underMseItIsApplied()
    {
        const std::vector<float> outputs = outcomeOf(endingIn(R"({"type": "softmax"})", "mse")).prediction.outputs;
        VERIFY_NEAR(outputs.at(0) + outputs.at(1) + outputs.at(2), 1, 1e-6);
    }

    void aRunOfFormat1StillAppliesItTwice()
    {
        const Experiment old = endingIn(R"({"type": "sigmoid"})", "binary_cross_entropy", R"(, "conventions": 1)");
        const Outcome outcome = outcomeOf(old);
        for (const float probability : outcome.prediction.outputs)
            QVERIFY(probability > 0.5 && probability < 1 / (1 + std::exp(-1)));
    }

    void aMismatchIsRefused()
    {
        VERIFY_CONTAINS(refusalOf(endingIn(R"({"type": "sigmoid"})", "cross_entropy")), "applied a sigmoid already");
        VERIFY_CONTAINS(refusalOf(endingIn(R"({"type": "softmax"})", "binary_cross_entropy")), "applied a softmax");
        VERIFY_CONTAINS(refusalOf(endingIn(R"({"type": "hard_sigmoid"})", "binary_cross_entropy")), "hard_sigmoid");
        VERIFY_CONTAINS(refusalOf(endingIn(R"({"type": "softmax"}, {"type": "softmax"})", "ctc")), "the only softmax");
        VERIFY_CONTAINS(refusalOf(experimentOf("[4, 2]", R"({"type": "softmax"}, {"type": "global_avg_pool"})")),
                        R"(before "global_avg_pool")");
        VERIFY_CONTAINS(refusalOf(experimentOf("[1]", R"({"type": "softmax"})")), "always gives 1");
    }
};

STRATA_TEST(OutputActivationTest)
#include "OutputActivationTest.moc"
