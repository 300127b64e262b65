#include "exchange/hub/HubModel.h"
#include "cli/Program.h"
#include "hub/Cases.h"
#include "onnx/Scores.h"

using namespace strata;
using namespace strata::test;

class HubModelTest : public QObject {
    Q_OBJECT

    Scratch m_scratch;

    static ImportedModel readFolder(const std::string& folder)
    {
        const HubModel model(folder);
        return model.read(model.input());
    }

    ImportedModel imported(const HubCase& model) const { return readFolder(model.saveIn(m_scratch)); }

    std::string errorOf(const HubCase& model) const
    {
        return inputErrorOf([&] { imported(model); });
    }

    /// Gives the input, the fit and the scale, on one line.
    std::string preprocessing(const char* name, const char* preprocessor) const
    {
        HubCase model(name);
        model.preprocessor = jsonObjectOf(preprocessor);
        const Experiment experiment = imported(model).experiment;
        const Data& data = experiment.data;
        return fmt::format("{} {} {:.3g} / {:.3g}", formatShape(experiment.model.input), data.settings.text("fit"),
                           fmt::join(data.scale.numbers("mean"), " "), fmt::join(data.scale.numbers("std"), " "));
    }

private slots:
    void givesTheLibrarysOutputs_data()
    {
        QTest::addColumn<QString>("name");
        for (const QString& name : hubCases().keys())
            QTest::newRow(qPrintable(name)) << name;
    }

    void givesTheLibrarysOutputs()
    {
        QFETCH(QString, name);
        const HubCase stored(name);
        const ImportedModel model = imported(stored);
        const std::vector<float> input = namedNoise("input", model.experiment.model.input).values;
        VERIFY_NEAR(gapBetween(scoresOf(model.experiment.model, model.weights, input), stored.outputs), 0, 2e-5);
    }

    void namesStagesAndFoldsUnits()
    {
        const ImportedModel model = imported(HubCase("resnet18"));
        QStringList names;
        for (const Layer& layer : model.experiment.model.layers)
            names << layer.name.c_str();
        QCOMPARE(names.join(' '), "stem stage1 stage2 stage3 stage4 global_avg_pool scores");
        QCOMPARE(model.weights.at("stage2.units2to3.1.residual.0.conv_1.weight"),
                 namedNoise("layer2.2.conv2.weight", {8, 8, 3, 3}));
    }

    void takesThePreprocessing()
    {
        QCOMPARE(preprocessing("resnet18", "{}"), "32×32×3 crop 0.485 0.456 0.406 / 0.229 0.224 0.225");
        QCOMPARE(preprocessing("ViTModel", R"({"size": 48})"), "48×48×3 stretch 0.5 / 0.5");
        QCOMPARE(preprocessing("ViTModel", R"({"size": {"height": 16, "width": 24}, "do_rescale": false,
                                               "image_mean": [51], "image_std": 102})"),
                 "16×24×3 stretch 0.2 / 0.4");
        QCOMPARE(
            preprocessing("Dinov2Model", R"({"size": {"shortest_edge": 64}, "crop_size": 56, "do_normalize": false})"),
            "56×56×3 crop 0 / 1");
        QCOMPARE(preprocessing("ResNetForImageClassification", R"({"size": 224})"), "224×224×3 crop 0.5 / 0.5");
        QCOMPARE(preprocessing("ResNetForImageClassification", R"({"size": 384})"), "384×384×3 stretch 0.5 / 0.5");

        HubCase bare("Dinov2Model");
        bare.preprocessor = {};
        VERIFY_CONTAINS(imported(bare).notes.front(), "no preprocessor_config.json");
    }

    void takesTheClassNames()
    {
        HubCase model("ViTForImageClassification");
        QVERIFY(imported(model).experiment.data.classes.empty());
        model.with(R"({"id2label": {"4": "owl", "0": "crane", "1": "ant", "2": "crane", "3": "bee"}})");
        QCOMPARE(fmt::format("{}", fmt::join(imported(model).experiment.data.classes, "|")),
                 "crane|ant|crane (2)|bee|owl");
        QCOMPARE(imported(HubCase("resnet18").with(R"({"label_names": ["a", "b", "c", "d", "e"]})"))
                     .experiment.data.classes.at(3),
                 "d");
    }

    void endsAtTheFeaturesWithoutAHead()
    {
        HubCase model("resnet18");
        model.tensors.erase("fc.weight");
        model.tensors.erase("fc.bias");
        VERIFY_CONTAINS(errorOf(model), "config.json is for 5 classes, but its weights are for 0");
        QCOMPARE(analyse(imported(model.with(R"({"num_classes": 0})")).experiment.model).output, Shape{16});
    }

    void readsShards()
    {
        const HubCase model("Dinov2Model");
        const std::string folder = model.saveIn(m_scratch);
        const Tensors unsharded = readFolder(folder).weights;
        std::filesystem::remove(m_scratch / "model/model.safetensors");
        VERIFY_CONTAINS(inputErrorOf([&] { readFolder(folder); }), "never reads a pickle");

        const auto middle = std::next(model.tensors.begin(), 9);
        writeSafetensors(m_scratch / "model/1.safetensors", Tensors(model.tensors.begin(), middle));
        writeSafetensors(m_scratch / "model/2.safetensors", Tensors(middle, model.tensors.end()));
        const char* index = "model/model.safetensors.index.json";
        m_scratch.write(index, R"({"weight_map": {"a": "1.safetensors", "b": "2.safetensors", "c": "1.safetensors"}})");
        QVERIFY(readFolder(folder).weights == unsharded);
        m_scratch.write(index, R"({"weight_map": {"a": "../1.safetensors"}})");
        VERIFY_CONTAINS(inputErrorOf([&] { readFolder(folder); }), "in the same folder");
    }

    void refusesWhatWouldComputeDifferently()
    {
        for (const auto& [name, change, cause] :
             {std::array{"resnet18", R"({"architecture": "resnetblur18"})", "architecture \"resnetblur18\""},
              {"resnet18", R"({"model_args": {"output_stride": 8}})", "model_args.output_stride"},
              {"resnet18", R"({"global_pool": "max"})", "global_pool"},
              {"vit_tiny_patch16_224", R"({"architecture": "vit_base_patch16_clip_quickgelu_224"})", "quickgelu"},
              {"ViTModel", R"({"architectures": ["SwinModel"]})", "architecture \"SwinModel\""},
              {"ViTModel", R"({"hidden_act": "quick_gelu"})", "hidden_act"},
              {"ViTModel", R"({"quantization_config": {"bits": 4}})", "quantization_config"},
              {"ViTModel", R"({"qkv_bias": false})", "no place for 6 tensors"},
              {"ViTModel", R"({"num_hidden_layers": 3})", "2 numbered modules"}}) {
            const std::string error = errorOf(HubCase(name).with(change));
            VERIFY_CONTAINS(error, cause);
            VERIFY_CONTAINS(error, "ONNX");
        }
    }

    void refusesWeightsThatDoNotFit()
    {
        const auto errorWith = [&](const std::string& name, const Tensor& tensor) {
            HubCase model("resnet18");
            model.tensors[name] = tensor;
            return errorOf(model);
        };
        VERIFY_CONTAINS(errorWith("layer1.0.conv1.bias", namedNoise("", {8})), "no place for 1 tensor");
        VERIFY_CONTAINS(errorWith("bn1.bias", namedNoise("", {63})), "\"bn1.bias\" gives 63");
        VERIFY_CONTAINS(errorWith("conv1.weight", namedNoise("", {64})), "cannot have the shape [64]");
        VERIFY_CONTAINS(errorWith("layer1.0.conv2.weight", namedNoise("", {8, 9, 3, 3})), "no sound model");
        VERIFY_CONTAINS(errorWith("fc.bias", {{5}, {0, 0, NAN, 0, 0}}), "NaN");
        HubCase model("resnet18");
        model.tensors.erase("layer3.0.bn2.running_var");
        VERIFY_CONTAINS(errorOf(model), "lack the tensor \"layer3.0.bn2.running_var\"");
    }

    void commandImportsForAnotherSize()
    {
        HubCase("Dinov2Model").saveIn(m_scratch);
        const QStringList command{"import", "model/", "--to", "dino.json", "--force", "--set"};
        VERIFY_STATUS(runCli(m_scratch, command + QStringList{"model.input=[16,32,3]"}), 0);
        const Experiment experiment = loadExperiment(m_scratch / "dino.json");
        QCOMPARE(experiment.name, "model");
        const SafetensorsReader weights(experiment.resolve(experiment.training.settings.text("init")));
        QCOMPARE(weights.shapes().at("tokens.positions"), (Shape{9, 12}));
        VERIFY_STATUS(runCli(m_scratch, command + QStringList{"model.input=[4,4,3]"}), 2);
        VERIFY_STATUS(runCli(m_scratch, {"import", "model", "--to", "model/config.json", "--force"}), 2);
    }
};

STRATA_TEST(HubModelTest)
#include "HubModelTest.moc"
