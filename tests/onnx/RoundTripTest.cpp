#include "Damage.h"
#include "Scores.h"
#include "core/Files.h"
#include "exchange/ModelMetadata.h"
#include "exchange/PyTorchScript.h"
#include "exchange/onnx/Export.h"
#include "exchange/onnx/Import.h"
#include "exchange/onnx/file/File.h"
#include "layers/Catalogue.h"
#include "runs/Export.h"
#include "runs/store/TrainedModel.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <set>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

namespace {

Tensors randomWeights(const Plan& plan)
{
    Random random(1, Purpose::Weights);
    Tensors weights;
    for (const PlannedTensor& planned : plan.tensors) {
        Tensor& tensor = weights[planned.name] = {planned.shape, std::vector<float>(planned.count())};
        const double bound = std::sqrt(3.0 * planned.shape.front() / static_cast<double>(planned.count()));
        for (float& value : tensor.values)
            value =
                static_cast<float>(planned.shape.size() == 1 ? random.uniform(0.2, 1) : random.uniform(-bound, bound));
    }
    return weights;
}

/// Every type of layer on every number of axes that it takes, and the cases that the ONNX peer is given too.
std::vector<Experiment> layerCases()
{
    std::vector<Experiment> cases;
    for (const char* input : {"[4]", "[5, 4]", "[5, 6, 4]", "[3, 5, 6, 4]"}) {
        for (const LayerType& type : layerCatalogue()) {
            Experiment experiment = experimentOf(input, "");
            experiment.model.layers = {makeLayer(type.schema.type)};
            experiment.model.layers.front().name = "only";
            if (analyse(experiment.model).problems.empty())
                cases.push_back(experiment);
        }
    }
    for (const fs::directory_entry& file : fs::directory_iterator(sourcePath("tests/onnx/cases")))
        cases.push_back(loadExperiment(file));
    return cases;
}

} // namespace

class RoundTripTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    static onnx::Graph graphFor(const Experiment& experiment)
    {
        const Plan plan = analyse(experiment.model);
        onnx::Graph graph = onnx::graphOf(plan, randomWeights(plan));
        graph.metadata = metadataOf(experiment, 0);
        return graph;
    }

    ImportedModel throughFile(const onnx::Graph& graph) const
    {
        onnx::writeGraph(graph, m_scratch / "model.onnx");
        return readOnnx(m_scratch / "model.onnx");
    }

    /// Empty if the model comes back whole, and gives the same scores when it has to be traced from its nodes.
    std::string faultOf(const Experiment& experiment) const
    {
        const std::string model = formatExperiment(experiment);
        const Tensors weights = randomWeights(analyse(experiment.model));
        onnx::Graph graph = graphFor(experiment);
        const ImportedModel whole = throughFile(graph);
        if (whole.experiment.model != experiment.model || whole.weights != weights || !whole.notes.empty())
            return "It does not come back as it was: " + model;

        try {
            graph.nodes.front().name = "changed by another program";
            if (!throughFile(graph).notes.back().starts_with("The graph was changed"))
                return "The change is not noticed: " + model;
            graph.metadata.clear();
            const ImportedModel traced = throughFile(graph);
            const std::vector<float> inputs = randomBatch(experiment, 2, 1).inputs;
            const bool isSame = traced.experiment.model.input == experiment.model.input &&
                                analyse(traced.experiment.model).output == analyse(experiment.model).output &&
                                gapBetween(scoresOf(traced.experiment.model, traced.weights, inputs),
                                           scoresOf(experiment.model, weights, inputs)) < 1e-4;
            return isSame ? "" : model + "became\n" + formatExperiment(traced.experiment);
        } catch (const InputError& error) {
            return error.what() + model;
        }
    }

private slots:
    void everyLayerComesBack()
    {
        std::set<std::string> covered;
        for (const Experiment& experiment : layerCases()) {
            const std::string fault = faultOf(experiment);
            QVERIFY2(fault.empty(), fault.c_str());
            VERIFY_CONTAINS(formatPyTorchScript(experiment, "weights"), "class Model(Stack):");
            for (const PlannedLayer& node : analyse(experiment.model).nodes)
                covered.insert(node.settings.type());
        }
        QCOMPARE(covered.size(), layerCatalogue().size());
    }

    void randomNetworksComeBack()
    {
        for (std::uint64_t seed = 0; seed < 40; ++seed) {
            const std::string fault = faultOf(randomExperiment(seed));
            QVERIFY2(fault.empty(), fault.c_str());
        }
    }

    void everyOperatorSurvivesDamage()
    {
        for (const fs::directory_entry& file : fs::directory_iterator(sourcePath("tests/onnx/cases"))) {
            throughFile(graphFor(loadExperiment(file)));
            QVERIFY(refusedWhenDamaged(m_scratch, readFile(m_scratch / "model.onnx")) > 0.1);
        }
    }

    void takesChannelsFirstAndAnyBatch()
    {
        const onnx::Graph graph = graphFor(experimentOf("[4, 6, 3]", R"({"type": "columns"})"));
        QVERIFY(graph.inputs.at(0).dims == (onnx::Dims{onnx::openSize, 3, 4, 6}));
        QVERIFY(graph.outputs.at(0).dims == (onnx::Dims{onnx::openSize, 6, 12}));
    }

    void tracingFindsSharedLayers()
    {
        onnx::Graph graph = graphFor(experimentOf("[3]", R"({"type": "dense", "units": 3}, {"type": "tanh"},
                                                            {"type": "dense", "units": 3, "shares": "dense"})"));
        graph.metadata.clear();
        const ImportedModel imported = throughFile(graph);
        QCOMPARE(imported.experiment.model.layers.at(2).settings.text("shares"), "dense");
        QCOMPARE(imported.weights.size(), 2);
    }

    void metadataNamesNoFiles()
    {
        onnx::Graph graph = graphFor(experimentOf("[3]", R"({"type": "relu"})"));
        graph.metadata[experimentKey] = R"({"model": {"input": [3], "layers": [{"type": "relu"}]},
            "data": {"train": "../other.csv", "scale": "per_image", "alphabet": "aß"}, "training": {"init": "../run"}})";
        const Experiment imported = throughFile(graph).experiment;
        QVERIFY(!imported.data.train.isGiven() && !imported.training.settings.has("init"));
        QCOMPARE(imported.data.scale.type(), "per_image");
        QCOMPARE(imported.data.alphabet, "aß");

        graph.metadata[experimentKey] = "{";
        VERIFY_CONTAINS(throughFile(graph).notes.at(0), "classes and scaling are left out");
    }

    void aRunLeavesAndComesBackAsAnExperiment()
    {
        const RunFolder run(sourcePath("tests/runs/format-1/run"));
        const TrainedModel trained = loadTrainedModel(run, "best", WeightKind::Raw);
        exportRun(run, m_scratch / "out.onnx");
        const Metadata metadata = onnx::readGraph(m_scratch / "out.onnx").metadata;
        VERIFY_CONTAINS(metadata.at("strata.classes"), trained.experiment.data.classes.at(1));
        VERIFY_CONTAINS(metadata.at("strata.preprocessing"), R"("scale": )");

        importOnnx(m_scratch / "out.onnx", m_scratch / "back.json", {"training.seed=9"});
        const Experiment back = loadExperiment(m_scratch / "back.json");
        QVERIFY(back.model == trained.experiment.model && back.data.scale == trained.experiment.data.scale);
        QVERIFY(back.data.classes == trained.experiment.data.classes);
        QCOMPARE(back.training.seed(), 9);
        QVERIFY(loadStartingWeights(back.resolve(back.training.settings.text("init"))) == trained.weights);
    }

    void anImportReplacesNoOtherWeights()
    {
        throughFile(graphFor(experimentOf("[3]", R"({"type": "dense", "units": 2})")));
        const fs::path other = m_scratch.write("net.safetensors", "a month of training");
        for (int time = 0; time < 2; ++time) {
            importOnnx(m_scratch / "model.onnx", m_scratch / "net.json");
            QCOMPARE(loadExperiment(m_scratch / "net.json").training.settings.text("init"), "net-2.safetensors");
        }
        QCOMPARE(readFile(other), "a month of training");
        VERIFY_CONTAINS(inputErrorOf([&] { importOnnx(m_scratch / "model.onnx", m_scratch / "model.onnx"); }), ".json");
        VERIFY_CONTAINS(inputErrorOf([&] { importOnnx(m_scratch / "model.onnx", m_scratch / "a/b.json"); }), "folder");
    }

    void aScriptHasItsWeightsBesideItAndReplacesNoOthers()
    {
        const RunFolder run(sourcePath("tests/runs/format-1/run"));
        exportRun(run, m_scratch / "points.py", "2");
        VERIFY_CONTAINS(readFile(m_scratch / "points.py"), R"(with_name("points.safetensors"))");
        exportRun(run, m_scratch / "points.py", "4");
        VERIFY_CONTAINS(readFile(m_scratch / "points.py"), R"(with_name("points-2.safetensors"))");
        QCOMPARE(SafetensorsReader(m_scratch / "points.safetensors").metadata().at("strata.step"), "2");
        QCOMPARE(SafetensorsReader(m_scratch / "points-2.safetensors").metadata().at("strata.step"), "4");
    }
};

STRATA_TEST(RoundTripTest)
#include "RoundTripTest.moc"
