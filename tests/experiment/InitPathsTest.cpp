#include "experiment/InitPaths.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <fmt/format.h>

using namespace strata;
using namespace strata::test;

class InitPathsTest : public QObject {
    Q_OBJECT

    Experiment m_experiment;
    /// Each stored tensor is its own name.
    std::map<std::string, std::string> m_stored;

    const Model& model() const { return m_experiment.model; }

    /// The experiment goes through its file each time.
    void apply(const EditedModel& edited)
    {
        m_experiment = parseExperiment(formatExperiment(withEdit(m_experiment, edited)), {});
    }

    /// Tells, layer by layer, whose stored weight it starts from.
    std::string sources() const
    {
        const Plan plan = analyse(model());
        std::map<std::string, std::string> found = underPlannedNames(m_stored, plan, m_experiment.training);
        std::vector<std::string> layers;
        for (const PlannedTensor& tensor : plan.tensors) {
            const std::string& name = found[tensor.name];
            layers.push_back(name.empty() ? "fresh" : name.substr(0, name.rfind('.')));
        }
        return fmt::format("{}", fmt::join(layers, " "));
    }

    static constexpr const char* asStored =
        "a b stage.0.inner.0.c stage.0.inner.1.c stage.1.inner.0.c stage.1.inner.1.c";

private slots:
    void init()
    {
        m_experiment = experimentOf("[2]", R"({"type": "prelu", "name": "a"}, {"type": "prelu", "name": "b"},
            {"type": "block", "name": "stage", "repeat": 2, "layers": [
                {"type": "block", "name": "inner", "repeat": 2, "layers": [{"type": "prelu", "name": "c"}]}]})",
                                    R"("init": "weights.safetensors")");
        m_stored.clear();
        for (const PlannedTensor& tensor : analyse(model()).tensors)
            m_stored[tensor.name] = tensor.name;
    }

    void groupingAndUngroupingKeepThem()
    {
        apply(groupLayers(model(), {{0}, {1}, {2}}));
        QCOMPARE(sources(), asStored);
        apply(ungroupLayer(model(), {0, 0, 2}));
        QCOMPARE(sources(), asStored);
        apply(ungroupLayer(model(), {0, 0, 3}));
        apply(wrapInResidual(model(), {{0}}));
        QCOMPARE(sources(), asStored);
    }

    void renamingKeepsThemEvenWhenNamesSwap()
    {
        apply(renameLayer(model(), {2}, "body"));
        QCOMPARE(m_experiment.training.settings.texts("init_paths"), std::vector<std::string>{"body/stage"});
        apply(renameLayer(model(), {2, 0, 0, 0, 0}, "d"));
        apply(renameLayer(model(), {0}, "x"));
        apply(renameLayer(model(), {1}, "a"));
        apply(renameLayer(model(), {0}, "b"));
        QCOMPARE(sources(), asStored);
    }

    void aNewLayerDoesNotTakeThem()
    {
        apply(renameLayer(model(), {0}, "x"));
        apply(insertLayers(model(), {0}, parseLayers(R"([{"type": "prelu", "name": "a"}])")));
        apply(duplicateLayers(model(), {{2}}));
        QVERIFY(sources().starts_with("fresh a b fresh stage.0"));
    }

    void aLayerCanBeRenamedToMeetThem()
    {
        m_stored["head.weight"] = "head.weight";
        m_stored.erase("a.weight");
        apply(renameLayer(model(), {0}, "head"));
        QVERIFY(sources().starts_with("head b "));
    }

    void theOldNameLeavesNoTrace()
    {
        apply(renameLayer(model(), {0}, "x"));
        apply(renameLayer(model(), {0}, "a"));
        QVERIFY(!m_experiment.training.settings.has("init_paths"));
    }
};

STRATA_TEST(InitPathsTest)
#include "InitPathsTest.moc"
