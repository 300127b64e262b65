#include "diff/Breakdown.h"
#include "diff/Diff.h"
#include "graph/LinkEdits.h"
#include "graph/Spelling.h"
#include "support/Support.h"

#include <fmt/core.h>

using namespace strata;
using namespace strata::test;

namespace {

QString changesBetween(const Model& a, const Model& b)
{
    QStringList lines;
    for (const DiffRow& row : diff(analyse(a), analyse(b)).rows) {
        if (row.change != DiffRow::Change::Same)
            lines << QString::fromStdString(row.sentence());
    }
    return lines.join('\n');
}

Model smallUnet(int filters)
{
    return spelledModel(fmt::format(
        "{{'type': 'conv', 'name': 'fine', 'filters': {}, 'kernel': 1}},"
        "{{'type': 'conv', 'name': 'coarse', 'filters': 16, 'kernel': 1, 'stride': 2}},"
        "{{'type': 'conv_transpose', 'name': 'up', 'filters': 4, 'kernel': 2, 'stride': 2}},"
        "{{'type': 'merge', 'mode': 'concat', 'with': ['fine']}}, {{'type': 'dense', 'name': 'scores', 'units': 2}}",
        filters));
}

Model smallTransformer(int patch, int heads)
{
    return spelledModel(fmt::format("{{'type': 'max_pool', 'name': 'patches', 'size': {}}}, {{'type': 'tokens'}},"
                                    "{{'type': 'attention', 'heads': {}}}, {{'type': 'take'}},"
                                    "{{'type': 'dense', 'units': 2}}",
                                    patch, heads));
}

} // namespace

class GraphDiffTest : public QObject {
    Q_OBJECT

private slots:
    void tracesAChangeAlongALink()
    {
        VERIFY_CONTAINS(changesBetween(smallUnet(8), smallUnet(10)).toStdString(),
                        "scores: +4, because its input grew from 12 to 14 channels (fine: 8 → 10 filters)");
    }

    void aLinkChangesOnlyWithTheLayerThatItLeadsTo()
    {
        const Model model = smallUnet(8);
        QCOMPARE(changesBetween(model, renameLayer(model, {0}, "first").model), "first: renamed from fine");
        QCOMPARE(changesBetween(model, addLink(model, {3}, "with", {}).model),
                 "merge: it now merges with fine and the input\n"
                 "scores: +8, because its input grew from 12 to 16 channels "
                 "(merge: it now merges with fine and the input)");
    }

    void positionsCostAnEmbeddingAndHeadsCostNothing()
    {
        const std::string changes = changesBetween(smallTransformer(4, 1), smallTransformer(2, 2)).toStdString();
        VERIFY_CONTAINS(changes,
                        "tokens: +48, because its input grew from 4 to 16 positions (patches: size 4×4 → 2×2)");
        VERIFY_CONTAINS(changes, "attention: it went from 1 to 2 heads");
    }

    void attentionCountsItsProjectionsAndBothProducts()
    {
        const Part whole = breakDown(analyse(smallTransformer(2, 2)), Measure::Macs, Convention::PyTorch);
        const Part& attention = whole.parts.front();
        QCOMPARE(attention.amount, 16 * 4 * 4 * 4 + 2 * 16 * 16 * 4);
        QVERIFY(attention.family == LayerFamily::Attention && attention.arithmetic.ends_with("= 80"));
    }
};

STRATA_TEST(GraphDiffTest)
#include "GraphDiffTest.moc"
