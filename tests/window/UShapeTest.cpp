#include "core/Files.h"
#include "diagram/DiagramExport.h"
#include "diagram/Folding.h"
#include "diagram/UPainter.h"
#include "support/Support.h"
#include "window/LinkedModels.h"

#include <QImage>
#include <QSvgRenderer>

using namespace strata;
using namespace strata::test;

namespace {

std::optional<UShape> shapeOf(const std::string& layers, const std::string& input = "[16, 16, 3]")
{
    const Plan plan = analyse(experimentOf(layers, input).model);
    plan.requireSound();
    return findUShape(plan);
}

/// Gives each map as "level:channels", and then each skip as "source>reader mode".
QString outlineOf(const std::optional<UShape>& shape)
{
    if (!shape)
        return "no U";
    QStringList parts;
    for (const UShape::FeatureMap& map : shape->maps)
        parts << QString("%1:%2").arg(map.level).arg(map.shape.back());
    for (const UShape::Skip& skip : shape->skips)
        parts << QString("%1>%2 %3").arg(skip.source).arg(skip.reader).arg(skip.mode);
    return parts.join(' ');
}

} // namespace

class UShapeTest : public QObject {
    Q_OBJECT

private slots:
    void levelsFollowTheResolutionInEveryDimension()
    {
        for (const char* input : {"[16, 3]", "[16, 24, 3]", "[8, 16, 8, 3]"})
            QCOMPARE(outlineOf(shapeOf(uNetLayers, input)),
                     "0:3 0:4 0:4 1:4 1:8 2:8 2:16 1:16 1:8 0:4 0:2 4>7 concat 2>9 add");
        const UShape shape = *shapeOf(uNetLayers);
        QCOMPARE(shape.maps[1].step, "conv 3×3, relu");
        QCOMPARE(shape.maps[9].step, "upsample, conv 1×1");
        QCOMPARE(shape.skips[0].shape, (Shape{8, 8, 8}));
    }

    void theArmsFaceEachOtherAndNoBarStandsInASkip()
    {
        const UShape shape = *shapeOf(uNetLayers);
        const UPainter picture(shape, QFont());
        for (const UShape::Skip& skip : shape.skips) {
            const QRectF source = picture.bar(skip.source);
            const QRectF between(source.topRight(), picture.bar(skip.reader).bottomLeft());
            QCOMPARE(picture.bar(skip.reader).top(), source.top());
            QVERIFY(between.width() > 100);
            for (int map = 0; map < std::ssize(shape.maps); ++map)
                QVERIFY(!between.intersects(picture.bar(map)));
        }
        QVERIFY(picture.bar(2).bottom() < picture.bar(4).top() && picture.bar(4).bottom() < picture.bar(6).top());
        QVERIFY(picture.bar(2).height() > picture.bar(4).height());
        QVERIFY(picture.bar(10).right() < picture.size().width());
    }

    void findsAUOfBranchesWithALayerOnItsSkip()
    {
        const std::optional<UShape> shape = shapeOf(R"({"type": "conv", "filters": 4, "kernel": 3},
            {"type": "branches", "merge": "concat", "branches": [
                [{"type": "max_pool", "size": 2}, {"type": "conv", "filters": 8, "kernel": 3}, {"type": "upsample"}],
                [{"type": "tanh"}]]})");
        QCOMPARE(outlineOf(shape), "0:3 0:4 1:4 1:8 0:12 1>4 concat");
        QCOMPARE(shape->skips[0].via, "tanh");
    }

    void drawsALongRunOfLayersAsOneStep()
    {
        const std::optional<UShape> shape = shapeOf(R"({"type": "max_pool", "size": 2},
            {"type": "block", "repeat": 20, "layers": [{"type": "conv", "filters": 3, "kernel": 3}]},
            {"type": "upsample"}, {"type": "merge", "mode": "add", "with": ["input"]})");
        QCOMPARE(outlineOf(shape), "0:3 1:3 1:3 1:3 1:3 1:3 0:3 0>6 add");
        QCOMPARE(shape->maps[4].step, "17 layers");
    }

    void otherModelsAreNoU()
    {
        QVERIFY(!shapeOf(""));
        QVERIFY(!shapeOf(R"({"type": "max_pool", "size": 2}, {"type": "upsample"})"));
        QVERIFY(!shapeOf(uNetLayers + R"(, {"type": "max_pool", "size": 2})"));
        for (const char* file : {"resources/templates/resnet-50.json", "resources/templates/mlp.json"})
            QVERIFY(!findUShape(analyse(loadExperiment(sourcePath(file)).model)));
    }

    void exportsTheUInEachFormat()
    {
        const Model model = experimentOf(uNetLayers).model;
        const Plan plan = analyse(model);
        const Scratch scratch;
        for (const char* name : {"u.svg", "u.pdf", "u.PNG"})
            writeDiagram((scratch / name).c_str(), layOut(model, plan, Folding()), plan, {"U", "few"}, QFont());
        const std::string svg = readFile(scratch / "u.svg");
        for (const char* words : {">8×8×8<", ">concat<", ">bottom<", ">max_pool 2×2<"})
            VERIFY_CONTAINS(svg, words);
        QVERIFY(readFile(scratch / "u.pdf").starts_with("%PDF"));
        QCOMPARE(QImage((scratch / "u.PNG").c_str()).size(),
                 QSvgRenderer(QByteArray::fromStdString(svg)).viewBox().size() * 2);
    }
};

STRATA_TEST(UShapeTest)
#include "UShapeTest.moc"
