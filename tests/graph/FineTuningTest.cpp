#include "graph/FineTuning.h"
#include "support/MadeUp.h"
#include "support/Support.h"

using namespace strata;

class FineTuningTest : public QObject {
    Q_OBJECT

    static Model stages(const std::string& head = R"({"type": "dense", "name": "scores", "units": 2})")
    {
        return test::experimentOf("[8]",
                                  R"({"type": "dense", "name": "a", "units": 8}, {"type": "relu", "name": "relu"},
            {"type": "block", "name": "b", "repeat": 2, "layers": [{"type": "dense", "units": 8}, {"type": "batch_norm"}]},
            {"type": "dense", "name": "c", "units": 16}, {"type": "tanh", "name": "tanh"}, )" +
                                      head)
            .model;
    }

    static std::string lastOfFront(const Model& model)
    {
        const std::optional<FrontAndRest> parts = cutAfterFrozenFront(model);
        return parts ? parts->front.layers.back().name : "none";
    }

private slots:
    void eachDepthTrainsMoreAndIsKnownAgain()
    {
        const Model model = stages();
        QVERIFY(!fineTuningOf(model));
        for (const auto& [depth, trainable] :
             {std::pair{FineTuning::Head, 34}, {FineTuning::LastStages, 178}, {FineTuning::All, 426}}) {
            const Model tuned = withFineTuning(withFineTuning(model, FineTuning::Head), depth);
            QCOMPARE(analyse(tuned).totals.trainable, trainable);
            QVERIFY(fineTuningOf(tuned) == depth);
        }
        const Plan all = analyse(withFineTuning(model, FineTuning::All));
        QCOMPARE(all.tensors.back().rateScale, 1.0);
        QCOMPARE(all.tensors.front().rateScale, 0.03);
    }

    void theFrontEndsBeforeWhatLearnsOrDrops()
    {
        QCOMPARE(lastOfFront(stages()), "none");
        QCOMPARE(lastOfFront(withFineTuning(stages(), FineTuning::Head)), "tanh");
        QCOMPARE(lastOfFront(withFineTuning(stages(), FineTuning::LastStages)), "b");
        const Model dropping =
            stages(R"({"type": "dropout", "rate": 0.5}, {"type": "silu"}, {"type": "dense", "units": 2})");
        QCOMPARE(lastOfFront(withFineTuning(dropping, FineTuning::Head)), "tanh");
    }

    void noLinkCrossesTheCut()
    {
        const auto linkedTo = [](const std::string& name) {
            return withFineTuning(stages(R"({"type": "merge", "mode": "concat", "with": [")" + name +
                                         R"("]}, {"type": "dense", "name": "scores", "units": 2})"),
                                  FineTuning::Head);
        };
        QCOMPARE(lastOfFront(linkedTo("b")), "merge");
        Model learning = linkedTo("b");
        learning.layers[3].settings.set("frozen", false);
        QCOMPARE(lastOfFront(learning), "none");
        learning = linkedTo("input");
        learning.layers[3].settings.set("frozen", false);
        QCOMPARE(lastOfFront(learning), "none");
    }
};

STRATA_TEST(FineTuningTest)
#include "FineTuningTest.moc"
