#include "core/Files.h"
#include "data/Loader.h"
#include "network/MemoryEstimate.h"
#include "runs/start/Preparation.h"
#include "support/Support.h"

#include <cmath>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

class TemplatesTest : public QObject {
    Q_OBJECT

    static fs::path templateFile(const QString& name) { return sourcePath("resources/templates") / qPrintable(name); }

    static void addEveryTemplate()
    {
        QTest::addColumn<QString>("name");
        for (const fs::directory_entry& entry : fs::directory_iterator(templateFile("")))
            QTest::newRow(entry.path().stem().c_str()) << QString(entry.path().filename().c_str());
    }

private slots:
    void hasItsPublishedSize_data()
    {
        QTest::addColumn<int>("trainable");
        QTest::newRow("crnn.json") << 8'327'205;
        QTest::newRow("fashion-cnn.json") << 857'898;
        QTest::newRow("fashion-vit.json") << 139'018;
        QTest::newRow("lenet-5.json") << 61'706;
        QTest::newRow("mnist-cnn.json") << 857'898;
        QTest::newRow("mobilenet.json") << 2'236'682; // As torchvision's mobilenet_v2 with 10 classes.
        QTest::newRow("nodule-3d.json") << 172'618;
        QTest::newRow("resnet-18.json") << 11'689'512;
        QTest::newRow("resnet-20.json") << 272'474;
        QTest::newRow("resnet-50.json") << 25'557'032;
        QTest::newRow("resnet164.json") << 1'715'824;
        QTest::newRow("resnet164-all-projections.json") << 3'185'712;
        QTest::newRow("vit-s16.json") << 22'050'664; // As timm's vit_small_patch16_224.
    }

    void hasItsPublishedSize()
    {
        QFETCH(int, trainable);
        QCOMPARE(analyse(loadExperiment(templateFile(QTest::currentDataTag())).model).totals.trainable, trainable);
    }

    void isFitForTheGallery_data() { addEveryTemplate(); }

    void isFitForTheGallery()
    {
        QFETCH(QString, name);
        const Experiment experiment = loadExperiment(templateFile(name));
        QCOMPARE(formatExperiment(experiment), readFile(templateFile(name)));
        QVERIFY(!experiment.name.empty());
        VERIFY_CONTAINS(experiment.description, experiment.data.train.isSynthetic() ? "synthetic" : "Fashion-MNIST");
        QVERIFY(trainingMemory(experiment.training, analyse(experiment.model)) < std::int64_t{2} << 30);
    }

    void trainsAStep_data() { addEveryTemplate(); }

    void trainsAStep()
    {
        QFETCH(QString, name);
        Preparation preparation({.experiment = loadExperiment(templateFile(name), {"training.batch_size=2"})});
        Loader loader(preparation.dataset(), preparation.experiment().training);
        const double loss = preparation.trainer().step(*loader.next()).loss;
        QVERIFY(std::isfinite(loss));
        QCOMPARE(preparation.trainer().stepsDone(), 1);
        const std::vector<TensorStatistics> tensors = preparation.trainer().statistics();
        QVERIFY(tensors.front().gradientNorm > 0);
    }
};

STRATA_TEST(TemplatesTest)
#include "TemplatesTest.moc"
