#include "diff/Diff.h"

#include "diff/Alignment.h"
#include "diff/Breakdown.h"
#include "diff/DiffRows.h"
#include "support/MadeUp.h"
#include "support/Support.h"

#include <fmt/format.h>

#include <algorithm>

using namespace strata;
using namespace strata::test;
using Change = DiffRow::Change;

namespace {

Plan templatePlan(const std::string& name, const std::vector<std::string>& overrides = {})
{
    return analyse(loadExperiment(sourcePath("resources/templates/" + name + ".json"), overrides).model);
}

/// Layers are written with single quotes, to keep the tables below readable.
Plan planOf(std::string layers, const std::string& input = "[8, 8, 3]")
{
    std::ranges::replace(layers, '\'', '"');
    return analyse(experimentOf(input, layers).model);
}

/// A line for each change.
QString told(const Diff& diff)
{
    QStringList lines;
    for (const DiffRow& row : diff.rows) {
        if (row.change != Change::Same)
            lines << QString::fromStdString(row.sentence());
    }
    return lines.join('\n');
}

void verifyAddsUp(const Plan& a, const Plan& b, Convention convention)
{
    const Diff found = diff(a, b, convention);
    std::int64_t sumA = 0;
    std::int64_t sumB = 0;
    for (const DiffRow& row : found.rows) {
        sumA += row.a.parameters;
        sumB += row.b.parameters;
        QCOMPARE(row.reason.empty(), row.change == Change::Same);
        QVERIFY2(row.difference() == 0 ||
                     (row.change != Change::Same && row.change != Change::Moved && row.change != Change::Renamed),
                 row.sentence().c_str());
    }
    const bool keras = convention == Convention::Keras;
    QCOMPARE(sumA, keras ? a.totals.parameters() : countParameters(a, convention).total);
    QCOMPARE(sumB, keras ? b.totals.parameters() : countParameters(b, convention).total);
    QCOMPARE(found.difference(), sumB - sumA);
}

/// The model with a layer removed, moved or copied, which need not leave it sound.
Model mutated(Model model, Random& random)
{
    Layers& layers = model.layers;
    const auto anywhere = [&] { return layers.begin() + static_cast<int>(random.below(layers.size())); };
    const auto chosen = anywhere();
    Layer layer = *chosen;
    if (random.chance(0.6))
        layers.erase(chosen);
    else
        layer.name += "_again";
    if (random.chance(0.6) && !layers.empty())
        layers.insert(anywhere(), layer);
    return model;
}

void verifyParts(const Part& whole)
{
    std::int64_t sum = 0;
    for (const Part& part : whole.parts) {
        verifyParts(part);
        sum += part.amount;
    }
    QVERIFY(whole.parts.empty() || sum == whole.amount);
}

} // namespace

class DiffTest : public QObject {
    Q_OBJECT

private slots:
    void projectionShortcuts()
    {
        const Diff found = diff(templatePlan("resnet164"), templatePlan("resnet164-all-projections"));
        QCOMPARE(found.difference(), 1'469'888);
        VERIFY_CONTAINS(found.summary, "The whole difference is 51 projection shortcuts.");
        const QStringList lines = told(found).split('\n');
        QVERIFY2(lines.size() == 6, qPrintable(lines.join('\n')));
        QCOMPARE(lines[0], "stage1.[0-16].batch_norm … relu: moved out of stage1.unit.0");
        QCOMPARE(lines[1], "stage1.[0-16].unit.1: +70,720 (17 × 4,160), because 17 projection shortcuts were added "
                           "(a 1×1 convolution from 64 to 64 channels)");
        const Diff back = diff(templatePlan("resnet164-all-projections"), templatePlan("resnet164"));
        VERIFY_CONTAINS(told(back).toStdString(), "-1,118,464 (17 × 65,792), because 17 projection shortcuts were rem");
    }

    void tracesAChangeToItsCause()
    {
        const Plan wider = templatePlan("mnist-cnn", {"model.layers.conv_1.filters=128"});
        QCOMPARE(told(diff(templatePlan("mnist-cnn"), wider)),
                 "conv_1: +51,264, because it went from 64 to 128 filters\n"
                 "batch_norm_1: +256, because its input grew from 64 to 128 channels (conv_1: 64 → 128 filters)\n"
                 "dense: +802,816, because its input grew from 3,136 to 6,272 (conv_1: 64 → 128 filters)");
        const Plan larger = templatePlan("mnist-cnn", {"model.input=[32, 32, 1]"});
        QCOMPARE(told(diff(templatePlan("mnist-cnn"), larger)),
                 "dense: +245,760, because its input grew from 3,136 to 4,096 (the model's input: 28×28×1 → 32×32×1)");
    }

    void explains_data()
    {
        QTest::addColumn<QString>("a");
        QTest::addColumn<QString>("b");
        QTest::addColumn<QString>("expected");
        const auto conv = [](int filters, const QString& more = {}) {
            return QString("{'type': 'conv', 'filters': %1, 'kernel': 3%2}").arg(filters).arg(more);
        };
        const auto block = [](const QString& settings, const QString& layers) {
            return QString("{'type': 'block', %1, 'layers': [%2]}").arg(settings, layers);
        };
        const QString head = ", {'type': 'flatten'}, {'type': 'dense', 'units': 2}";
        const QString relu = ", {'type': 'relu'}";
        const QString norm = ", {'type': 'batch_norm'}";

        QTest::newRow("an insertion renumbers the rest")
            << conv(4) + "," + conv(5) << conv(3) + "," + conv(4) + "," + conv(5)
            << "conv: +84, because a layer was added (conv, 3 of 3×3: 3·3·3·3 + 3 = 84)";
        QTest::newRow("a removed pool") << conv(4) + ", {'type': 'max_pool', 'size': 2}" + head << conv(4) + head
                                        << "max_pool: a layer was removed (max_pool, 2×2)\n"
                                           "dense: +384, because its input grew from 64 to 256 (max_pool was removed)";
        QTest::newRow("a stride") << conv(4) + head << conv(4, ", 'stride': 2") + head
                                  << "conv: its stride changed from 1×1 to 2×2\n"
                                     "dense: -384, because its input shrank from 256 to 64 (conv: stride 1×1 → 2×2)";
        QTest::newRow("renamed") << conv(4, ", 'name': 'old'") << conv(4, ", 'name': 'new', 'bias': false")
                                 << "new: -4, because it lost its bias; renamed from old";
        QTest::newRow("swapped") << conv(4) + norm + relu << conv(4) + relu + norm << "relu: moved after conv";
        QTest::newRow("named twins swapped")
            << conv(3, ", 'name': 'x'") + "," + conv(3, ", 'name': 'y'")
            << conv(3, ", 'name': 'y'") + "," + conv(3, ", 'name': 'x'") << "x: moved after y";
        QTest::newRow("a renamed block") << block("'name': 'old'", conv(3) + relu)
                                         << block("'name': 'new'", conv(3) + relu)
                                         << "new.conv … relu: old is now called new";
        QTest::newRow("grouped") << conv(3) + relu << block("'name': 'b'", conv(3) + relu)
                                 << "b.conv … relu: moved into b";
        QTest::newRow("more repeats")
            << block("'repeat': 2", conv(3) + relu) << block("'repeat': 5", conv(3) + relu)
            << "block.[2-4]: +252 (3 × 84), because 3 copies of the block were added (1 conv and 1 relu)";
        QTest::newRow("shared") << conv(3) + "," + conv(3) << conv(3) + "," + conv(3, ", 'shares': 'conv'")
                                << "conv_1: -84, because it shares the tensors of conv";
        QTest::newRow("another norm") << conv(4) + norm << conv(4) + ", {'type': 'layer_norm'}"
                                      << "layer_norm: -8, because its type changed from batch_norm to layer_norm";
        const QString merge = "{'type': 'branches', 'merge': '%1', 'branches': [[" + conv(3) + "], []]}" + norm;
        QTest::newRow("another merge")
            << merge.arg("add") << merge.arg("concat")
            << "branches: its merge changed from add to concat\n"
               "batch_norm: +12, because its input grew from 3 to 6 channels (branches: merge add → concat)";
        QTest::newRow("another spelling") << conv(4, ", 'padding': 1, 'stride': [1, 1]") << conv(4) << "";
    }

    void explains()
    {
        QFETCH(QString, a);
        QFETCH(QString, b);
        QTEST(told(diff(planOf(a.toStdString()), planOf(b.toStdString()))), "expected");
    }

    void rowsAddUpForRandomPairs()
    {
        std::vector<Model> models(60);
        for (std::size_t seed = 0; seed < models.size(); ++seed)
            models[seed] = randomExperiment(seed).model;
        Random random(1, Purpose::Synthesis);
        int soundMutants = 0;
        for (const Model& model : models) {
            const Plan plan = analyse(model);
            QCOMPARE(told(diff(plan, plan)), "");
            for (int round = 0; round < 10 && !QTest::currentTestFailed(); ++round) {
                const Convention convention = round % 2 == 0 ? Convention::Keras : Convention::PyTorch;
                verifyAddsUp(plan, analyse(models[random.below(models.size())]), convention);
                if (const Plan mutant = analyse(mutated(model, random)); mutant.problems.empty()) {
                    verifyAddsUp(plan, mutant, convention);
                    ++soundMutants;
                }
            }
        }
        QVERIFY(soundMutants > 200);
    }

    void aRangeNamesOnlyTheFoldedCopies()
    {
        const auto folded = [](const std::vector<int>& copies) {
            std::vector<DiffRow> rows(copies.size());
            std::ranges::transform(copies, rows.begin(), [](int copy) {
                return DiffRow{.b = {.path = fmt::format("s.{}.conv", copy), .address = {0, 0, 0}}};
            });
            return foldCopies(rows).front().b.path;
        };
        QCOMPARE(folded({1, 2, 3}), "s.[1-3].conv");
        QCOMPARE(folded({0, 3}), "s.0.conv … s.3.conv");
    }

    void refusesAModelWithAProblem()
    {
        const Plan broken = planOf("{'type': 'flatten'}, {'type': 'max_pool', 'size': 2}");
        VERIFY_CONTAINS(inputErrorOf([&] { diff(planOf(""), broken); }), "Layer max_pool");
    }

    void alignsLongSequencesWithinABand()
    {
        const Alignment alignment(6000, 6100, [](int a, int b) { return b == (a < 3000 ? a : a + 100) ? 1 : 0; });
        QCOMPARE(alignment.pairs().size(), 6100);
        QCOMPARE(alignment.inB(5999), 6099);
        QCOMPARE(alignment.inA(3050), Alignment::none);
    }

    void conventions()
    {
        const Plan plan = planOf("{'type': 'conv', 'filters': 4, 'kernel': 5}, {'type': 'batch_norm'},"
                                 "{'type': 'batch_norm', 'shares': 'batch_norm'}, {'type': 'lstm', 'units': 2}",
                                 "[9, 3]");
        QCOMPARE(countParameters(plan, Convention::Keras).total, 64 + 16 + 56);
        QCOMPARE(countParameters(plan, Convention::PyTorch).total, 64 + 8 + 64);
        const auto tensors = [&](int layer, Convention convention) {
            QStringList all;
            for (const FrameworkTensor& tensor : frameworkTensors(plan, plan.nodes[layer], convention))
                all << QString::fromStdString(tensor.role + " " + formatShape(tensor.shape));
            return all.join(", ");
        };
        QCOMPARE(tensors(0, Convention::Keras), "kernel 5×3×4, bias 4");
        QCOMPARE(tensors(0, Convention::PyTorch), "weight 4×3×5, bias 4");
        QCOMPARE(tensors(1, Convention::Keras), "gamma 4, beta 4, moving_mean 4, moving_variance 4");
        QCOMPARE(tensors(2, Convention::Keras), "");
        QCOMPARE(tensors(3, Convention::Keras), "kernel 4×8, recurrent_kernel 2×8, bias 8");
        QCOMPARE(tensors(3, Convention::PyTorch), "weight_ih 8×4, weight_hh 8×2, bias_ih 8, bias_hh 8");
        QCOMPARE(fmt::format("{}", fmt::join(conventionNotes(plan, Convention::PyTorch), " ")),
                 "PyTorch leaves out 8 running statistics, which Keras counts. PyTorch gives an LSTM a second bias, "
                 "which adds 8. Shared tensors count once, which saves 8 in 1 layer.");

        Training adam;
        adam.settings.set("weight_average", 0.9);
        const TrainingState state = trainingState(plan, adam, Convention::Keras);
        QCOMPARE(state.optimizer, 2 * (64 + 8 + 56));
        QCOMPARE(state.average, 64 + 16 + 56);
    }

    void partsAddUp()
    {
        for (int seed = 0; seed < 40; ++seed) {
            const Plan plan = analyse(randomExperiment(seed).model);
            for (const auto& [measure, total] :
                 {std::pair{Measure::Parameters, plan.totals.parameters()},
                  {Measure::Macs, plan.totals.macs},
                  {Measure::ActivationMemory, totalOf(plan, Measure::ActivationMemory, Convention::Keras)},
                  {Measure::FileSize, 4 * plan.totals.parameters()}}) {
                const Part whole = breakDown(plan, measure, Convention::Keras);
                QCOMPARE(whole.amount, total);
                verifyParts(whole);
                verifyParts({.amount = total, .parts = layersOf(whole)});
                verifyParts({.amount = total, .parts = familiesOf(whole)});
            }
        }
    }
};

STRATA_TEST(DiffTest)
#include "DiffTest.moc"
