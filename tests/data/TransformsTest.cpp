#include "Fixtures.h"
#include "data/transforms/Cache.h"
#include "data/transforms/Pipeline.h"

#include <algorithm>
#include <cmath>
#include <set>

using namespace strata;
using namespace strata::data;
using namespace strata::test;

class TransformsTest : public QObject {
    Q_OBJECT

    static constexpr int side = 12;
    static constexpr std::array storedSpacing{3.0, 2.0, 1.0};

    /// A cube whose mask numbers its cells. Its channels hold each cell's z, y and x, from 1, and that number. Blending
    /// keeps such coordinates true, so the input tells where each of its cells came from.
    static Sample numberedCube()
    {
        Sample cube{.shape = {side, side, side, 4},
                    .endsInChannels = true,
                    .geometry = {.orientation = "RAS", .spacing = storedSpacing},
                    .mask = ramp(side * side * side)};
        for (int cell = 0; cell < side * side * side; ++cell) {
            for (const int value : {cell / side / side + 1, cell / side % side + 1, cell % side + 1, cell})
                cube.values.push_back(static_cast<float>(value));
        }
        return cube;
    }

    /// How many labelled cells have a mask from further away than `tolerance` from where their input came from.
    static int strayCells(const LoadedSample& sample, float tolerance)
    {
        const std::vector<float> stored = numberedCube().values;
        const std::vector<float> mask = sample.target.value_or(Grid()).values;
        int strays = std::ssize(mask) == sample.input.extent.cells() ? 0 : 1;
        for (std::size_t cell = 0; cell < mask.size() && strays == 0; ++cell) {
            if (mask[cell] == unlabelledCell) {
                strays += sample.input.values[4 * cell] == 0 ? 0 : 1;
                continue;
            }
            const auto from = static_cast<std::size_t>(mask[cell]);
            strays += static_cast<float>(from) == mask[cell] ? 0 : 1;
            for (std::size_t axis = 0; axis < 3; ++axis)
                strays += std::abs(sample.input.values[4 * cell + axis] - stored[4 * from + axis]) > tolerance ? 1 : 0;
        }
        return strays;
    }

    /// The geometry that the coordinates around the middle of the input show.
    static Geometry shownGeometry(const Grid& input)
    {
        Geometry shown{.orientation = "???"};
        const std::array middle{input.size(Depth) / 2, input.size(Height) / 2, input.size(Width) / 2};
        for (const Axis axis : allAxes) {
            std::array before = middle;
            --before[axis];
            std::array<double, 3> step{};
            for (const Axis stored : allAxes) {
                step[stored] = input.values[input.offset(middle[0], middle[1], middle[2]) + stored] -
                               input.values[input.offset(before[0], before[1], before[2]) + stored];
            }
            const auto longest = std::ranges::max_element(step, {}, [](double cells) { return std::abs(cells); });
            shown.orientation[2 - axis] = std::string_view(*longest > 0 ? "SAR" : "IPL")[longest - step.begin()];
            shown.spacing[axis] =
                std::hypot(step[0] * storedSpacing[0], step[1] * storedSpacing[1], step[2] * storedSpacing[2]);
        }
        return shown;
    }

    static Data dataWith(const std::string& json)
    {
        return experimentIn(Scratch(), R"("scale": "none", )" + json, {{1}, {1}}).data;
    }

private slots:
    void maskAndGeometryFollowTheInput_data()
    {
        QTest::addColumn<QString>("json");
        QTest::addColumn<int>("width");
        QTest::addColumn<float>("tolerance");
        const auto step = [](const char* settings) { return QString(R"("augment": [{"type": %1}])").arg(settings); };
        QTest::newRow("orientation") << R"("orientation": "IRP")" << side << 0.0F;
        QTest::newRow("stretch") << R"("fit": "stretch")" << 2 * side << 0.51F;
        QTest::newRow("crop") << R"("fit": "crop")" << 2 * side << 0.51F;
        QTest::newRow("letterbox") << R"("fit": "letterbox")" << 2 * side << 0.0F;
        QTest::newRow("shrink") << R"("fit": "stretch")" << side / 2 << 0.75F;
        QTest::newRow("mirror") << R"("fit": "mirror")" << side + 4 << 0.0F;
        QTest::newRow("shift") << step(R"("shift", "pixels": 3, "fill": "zero")") << side << 0.0F;
        QTest::newRow("reflect") << step(R"("shift", "pixels": 3, "fill": "reflect")") << side << 0.0F;
        QTest::newRow("flip") << step(R"("flip", "axis": "all")") << side << 0.0F;
        QTest::newRow("quarter turn") << step(R"("quarter_turn", "plane": "any")") << side << 0.0F;
        QTest::newRow("rotate") << step(R"("rotate", "degrees": 180, "corners": "edge")") << side << 0.51F;
        QTest::newRow("rotate and zoom") << step(R"("rotate", "degrees": 180, "corners": "crop")") << side << 0.51F;
        QTest::newRow("resized crop") << step(R"("resized_crop")") << side << 0.51F;
    }

    void maskAndGeometryFollowTheInput()
    {
        QFETCH(QString, json);
        QFETCH(int, width);
        QFETCH(float, tolerance);
        const Data resolved = dataWith(json.toStdString());
        const Pipeline pipeline(resolved, {side, side, width, 4});
        Cache cache(1 << 20);
        cache.offer(0, pipeline.fit(numberedCube()));
        std::set<std::vector<float>> masks;
        for (std::uint64_t seed = 0; seed < 20; ++seed) {
            Random random(seed, Purpose::Augmentation);
            const LoadedSample sample = pipeline.vary(cache.find(0).value_or(LoadedSample()), resolved.augment, random);
            QCOMPARE(strayCells(sample, tolerance), 0);
            masks.insert(sample.target.value_or(Grid()).values);

            const Geometry shown = shownGeometry(sample.input);
            QCOMPARE(sample.geometry.orientation, shown.orientation);
            for (const Axis axis : allAxes)
                VERIFY_NEAR(sample.geometry.spacing[axis], shown.spacing[axis], 1e-3);
        }
        masks.erase(numberedCube().mask);
        QVERIFY(!masks.empty());
    }

    void photometricStepsChangeOnlyTheInput()
    {
        const Data resolved = dataWith(R"("augment": [{"type": "brightness"}, {"type": "contrast"}])");
        const Pipeline pipeline(resolved, {side, side, side, 4});
        Random random(1, Purpose::Augmentation);
        const LoadedSample sample = pipeline.vary(pipeline.fit(numberedCube()), resolved.augment, random);
        QVERIFY(sample.input.values != numberedCube().values);
        QCOMPARE(sample.target.value_or(Grid()).values, numberedCube().mask);
        QCOMPARE(sample.geometry.spacing, storedSpacing);
    }

    void aMaskOfAnotherSizeIsRefused()
    {
        const Sample sample{.shape = {2, 2, 1}, .values = ramp(4), .mask = ramp(3)};
        QCOMPARE(inputErrorOf([&] { Pipeline({}, sample.shape).fit(sample); }), "it has 4 cells, but its mask has 3.");
    }
};

STRATA_TEST(TransformsTest)
#include "TransformsTest.moc"
