#include "data/Fixtures.h"
#include "data/formats/Bidi.h"
#include "data/formats/Unicode.h"
#include "evaluation/Inference.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

using namespace strata;
using namespace strata::data;
using namespace strata::test;

namespace {

/// A line as it is typed, and its characters from the left. An underscore is drawn as a gap.
struct Line {
    std::u32string typed;
    std::u32string drawn;
};

std::u32string backwards(std::u32string text)
{
    std::ranges::reverse(text);
    return text;
}

/// A model that reads without fault. Each character is a column of the image, with a bright pixel at its class number.
struct Reader {
    Reader(const std::u32string& alphabet, int width, const std::vector<Line>& train, const std::vector<Line>& test)
    {
        const int height = static_cast<int>(alphabet.size()) + 1;
        for (const auto& [split, lines] : {std::pair("train", train), std::pair("test", test)}) {
            std::string manifest = "path\ttext\n";
            for (int number = 0; const Line& line : lines) {
                std::vector<std::uint8_t> pixels(height * line.drawn.size());
                for (std::size_t x = 0; x < line.drawn.size(); ++x)
                    pixels[(alphabet.find(line.drawn[x]) + 1) * line.drawn.size() + x] = 30;
                const std::string name = fmt::format("{}-{}.png", split, number++);
                scratch.write(name, imageBytes(static_cast<int>(line.drawn.size()), height, pixels));
                manifest += name + '\t' + toUtf8(line.typed) + '\n';
            }
            scratch.write(fmt::format("{}.tsv", split), manifest);
        }
        model.experiment = parseExperiment(
            fmt::format(R"({{"format": 1, "model": {{"input": [{}, {}, 1], "layers": [{{"type": "columns"}}]}},
                "data": {{"train": "train.tsv", "validation": 0, "test": "test.tsv", "fit": "pad", "scale": "none",
                "alphabet": "{}"}}, "training": {{"loss": "ctc", "epochs": 1}}}})",
                        height, width, toUtf8(alphabet)),
            scratch / "lines.json");
        model.plan = analyse(model.experiment.model);
        dataset.emplace(model.experiment, model.plan);
        model.experiment.data = dataset->resolved();
    }

    SubsetScore score(Split split) const
    {
        return Inference(model, "cpu", 1).evaluate(*dataset, split, [](const std::string&) {}).score;
    }

    std::vector<std::string> predictions() const
    {
        std::vector<std::string> texts;
        Inference(model, "cpu", 1)
            .predict({scratch / "test.tsv"}, [&](const Answer& answer) { texts.push_back(answer.label); }, {});
        return texts;
    }

    Scratch scratch;
    TrainedModel model;
    std::optional<Dataset> dataset;
};

const std::u32string shalom = U"שלום";
const std::u32string salam = U"سلام";

} // namespace

class TextLinesTest : public QObject {
    Q_OBJECT

private slots:
    void aWideLineIsScoredAsItIsPredicted()
    {
        const Reader reader(U"ab", 4, {{U"ab", U"ab"}}, {{U"abababab", U"abababab"}, {U"ba", U"ba"}});
        QCOMPARE(joined(reader.predictions()), "abababab|ba");
        const SubsetScore score = reader.score(Split::Test);
        QCOMPARE(score.samples, 2);
        QCOMPARE(score.metrics.at("cer"), 0.0);
        QVERIFY(score.metrics.at("loss") < 1e-3);
    }

    void linesThatCannotBeSpeltCountAsErrors()
    {
        const std::vector<Line> lines{{U"ab", U"ab"}, {U"axb", U"a_b"}, {U"ababa", U"ab"}};
        const Reader reader(U"ab", 4, lines, lines);
        QCOMPARE(reader.dataset->split(Split::Train).size(), 1);
        const SubsetScore score = reader.score(Split::Test);
        QCOMPARE(score.samples, 3);
        VERIFY_NEAR(score.metrics.at("cer"), 4.0 / 10, 1e-9);
        VERIFY_NEAR(score.metrics.at("accuracy"), 1.0 / 3, 1e-9);
        VERIFY_NEAR(score.metrics.at("loss"), 4 * std::log(3.0) / 3, 1e-3);
    }

    void rightToLeftTextGoesInAndComesOutInReadingOrder()
    {
        const std::vector<Line> lines{{shalom, backwards(shalom)},
                                      {shalom + U" 12", U"12 " + backwards(shalom)},
                                      {U"ab " + shalom, backwards(shalom) + U" ab"},
                                      {shalom + U" (ab)", U"(ab) " + backwards(shalom)},
                                      {U"ab 12", U"ab 12"}};
        const Reader reader(shalom + U" 12ab()", 12, lines, lines);
        QCOMPARE(reader.model.experiment.data.settings.text("direction"), "right_to_left");
        const std::vector<std::string> read = reader.predictions();
        for (std::size_t at = 0; at < lines.size(); ++at)
            QCOMPARE(read.at(at), toUtf8(lines[at].typed));
        const Metrics metrics = reader.score(Split::Test).metrics;
        QCOMPARE(metrics.at("cer"), 0.0);
        QVERIFY(metrics.at("loss") < 1e-3);
    }

    void reorderingCanBeUndone()
    {
        const auto textOf = [](const std::vector<Placement>& placements) {
            std::u32string text;
            for (const Placement& placement : placements)
                text += placement.character;
            return text;
        };
        const auto around = [&](const char32_t* middle) { return shalom + middle + shalom; };
        const std::u32string adlam = U"\U0001E900\U0001E901";
        for (const Line& line : std::vector<Line>{{salam + U" 12-34", U"34-12 " + backwards(salam)},
                                                  {salam + U" \u0661\u0662.", U".\u0661\u0662 " + backwards(salam)},
                                                  {around(U" 3.5% "), backwards(around(U" %5.3 "))},
                                                  {U"\u05D0\u05D1\u05B8 1", U"1 \u05D1\u05B8\u05D0"},
                                                  {U"a " + shalom + U" b.", U"a " + backwards(shalom) + U" b."},
                                                  {adlam, backwards(adlam)}}) {
            QCOMPARE(toUtf8(textOf(drawnOrder(line.typed, Direction::RightToLeft))), toUtf8(line.drawn));
            QCOMPARE(toUtf8(textOf(readingOrder(line.drawn, Direction::RightToLeft))), toUtf8(line.typed));
        }
    }
};

STRATA_TEST(TextLinesTest)
#include "TextLinesTest.moc"
