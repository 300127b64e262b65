#include "editor/ModelPage.h"
#include "common/Controls.h"
#include "common/SettingsForm.h"
#include "core/Files.h"
#include "editor/ParameterModel.h"
#include "editor/TemplateGallery.h"
#include "exchange/Safetensors.h"
#include "support/Support.h"
#include "window/Editor.h"

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QScrollBar>
#include <QSvgRenderer>
#include <QUndoStack>

using namespace strata;
using test::Editor;

class ModelPageTest : public QObject {
    Q_OBJECT

private slots:
    void totalsFollowEveryKeystrokeAndUndoTakesBackTheField()
    {
        Editor editor;
        QCOMPARE(editor.label("parameters"), "858,090");
        editor.click("conv_1");
        QCOMPARE(editor.label("arithmetic"), "5·5·32·64 + 64 = 51,264");
        editor.press("Return");
        editor.type("1");
        QCOMPARE(editor.row("conv_1").parameters, 801);
        editor.type("6");
        QCOMPARE(editor.label("arithmetic"), "5·5·32·16 + 16 = 12,816");
        QCOMPARE(editor.label("parameters"), "217,338");
        editor.press("Ctrl+Z");
        QCOMPARE(editor.label("parameters"), "858,090");
        QCOMPARE(qobject_cast<QLineEdit*>(QApplication::focusWidget())->text(), "64");
    }

    void buildsANetworkFromTheKeyboard()
    {
        Editor editor("");
        editor.add({"conv", "batch", "relu", "global", "dense"});
        QCOMPARE(editor.outline(), "conv batch_norm relu global_avg_pool dense");
        for (const char* keys : {"Home", "Down", "Shift+Down", "Ctrl+J"})
            editor.press(keys);
        QCOMPARE(editor.outline(), "residual conv batch_norm conv add relu global_avg_pool dense");
        for (const char* keys : {"Left", "Down", "Ctrl+D", "Ctrl+E"})
            editor.press(keys);
        editor.type("3");
        editor.press("Return");
        QCOMPARE(editor.outline(), "residual relu block relu_1 global_avg_pool dense");
        QCOMPARE(editor.row("block").detail, "3 × 1 layer");
        editor.press("F2");
        editor.type("my.");
        QCOMPARE(editor.outline(), "residual relu my relu_1 global_avg_pool dense");
        for (const char* keys : {"Esc", "Up", "Alt+Down", "Alt+Down"})
            editor.press(keys);
        QCOMPARE(editor.stack->selectedLayers(), (Selection{{1, 0, 1}}));
        for (const char* keys : {"Ctrl+X", "End", "Ctrl+V", "Up", "Del"})
            editor.press(keys);
        QCOMPARE(editor.outline(), "residual my relu_1 global_avg_pool relu");
        QVERIFY(editor.document.plan().problems.empty());

        while (editor.document.undoStack()->canUndo())
            editor.press("Ctrl+Z");
        QCOMPARE(editor.outline(), "");
    }

    void undoesFromTheSearchField()
    {
        Editor editor("");
        editor.press("Ctrl+L");
        editor.type("tanh");
        editor.press("Return");
        QCOMPARE(editor.outline(), "tanh");
        editor.press("Ctrl+Z");
        QCOMPARE(editor.outline(), "");
    }

    void aFoldedBlockShowsTheProblemInside()
    {
        Editor editor("resnet164");
        editor.click("stage1");
        for (const char* keys : {"Alt+Up", "Down", "Return"})
            editor.press(keys);
        QCOMPARE(editor.stack->currentRow().name, "unit");
        VERIFY_CONTAINS(editor.page.findChild<SettingsForm*>()->message("merge").toStdString(), "32×32×16");
    }

    void addsAndRemovesBranches()
    {
        Editor editor("");
        editor.add({"branches"});
        editor.press("Ctrl+B");
        QCOMPARE(editor.outline(), "branches - - - add");
        editor.press("Down");
        editor.add({"tanh"});
        QCOMPARE(editor.outline(), "branches tanh - - add");
        QCOMPARE(editor.row("tanh").lane, 2);
        editor.press("Ctrl+Shift+B");
        QCOMPARE(editor.outline(), "branches - - add");
    }

    void dragsFromThePaletteAndWithinTheStack()
    {
        Editor editor("");
        editor.add({"conv", "relu", "tanh"});
        const auto* palette = editor.page.findChild<QListWidget*>();
        const auto* entry = palette->findItems("Squeeze-and-excitation", Qt::MatchExactly).first();
        editor.drop(palette->model()->mimeData({palette->indexFromItem(entry)}),
                    editor.rectOf("relu").topLeft() + QPoint(90, 3));
        QCOMPARE(editor.outline(), "conv excite - global_avg_pool dense relu dense_1 sigmoid multiply relu tanh");
        QCOMPARE(editor.row("dense_1").output, "32");

        editor.click("excite");
        editor.drop(editor.stack->selectionMimeData(), editor.rectOf("dense").center());
        QCOMPARE(editor.document.undoStack()->undoText(), "Add Layer");
        editor.press("Left");
        editor.click("tanh", Qt::ControlModifier);
        editor.drop(editor.stack->selectionMimeData(), editor.rectOf("output").center());
        QCOMPARE(editor.outline(), "conv relu excite tanh");
    }

    void marksAProblemOnItsLayerAndFixesItWithOneClick()
    {
        Editor editor;
        editor.click("conv_1");
        editor.retype("groups", "5");
        QVERIFY(editor.row("conv_1").faulty);
        QVERIFY(!editor.row("dense").faulty);
        QCOMPARE(QApplication::focusWidget()->objectName(), "groups");
        QVERIFY(editor.label("parameters").startsWith("≥"));
        const int below = editor.rowNamed("conv_1") + 1;
        VERIFY_CONTAINS(editor.stack->diagram().rows[below].detail.toStdString(), "5 equal groups");
        QTest::mouseClick(editor.stack->viewport(), Qt::LeftButton, {},
                          editor.stack->picture().fixRect(below).center().toPoint());
        QVERIFY(editor.document.plan().problems.empty());
        QCOMPARE(editor.document.experiment().model.layers[4].settings.integer("groups"), 4);
    }

    void editsTheInputShape()
    {
        Editor editor;
        editor.retype("input", "32x32x3");
        QCOMPARE(editor.document.plan().input, (Shape{32, 32, 3}));
        QCOMPARE(editor.row("flatten").output, "4096");
        QCOMPARE(editor.document.undoStack()->count(), 1);
    }

    void refusesAClipboardWithoutLayers()
    {
        Editor editor;
        QApplication::clipboard()->setText(R"([{"type": "convv"}])");
        editor.press("Ctrl+V");
        QVERIFY(!editor.document.isModified());
        VERIFY_CONTAINS(editor.page.findChild<Notice*>("message")->text().toStdString(), "\"conv\"");
    }

    void resNet164FitsOnOneScreenAndUnfolds()
    {
        Editor editor("resnet164");
        QCOMPARE(editor.stack->verticalScrollBar()->maximum(), 0);
        const std::int64_t folded = editor.row("stage1").parameters;
        QTest::mouseClick(editor.stack->viewport(), Qt::LeftButton, {},
                          editor.stack->picture().nodeCentre(editor.rowNamed("stage1")).toPoint());
        VERIFY_CONTAINS(editor.outline().toStdString(), "stage1 unit batch_norm relu conv");
        QCOMPARE(editor.row("unit").parameters, folded);
        editor.press("F2");
        editor.type("first");
        QVERIFY(!editor.row("first").folded);
        QVERIFY(editor.row("stage2").folded);
    }

    void exportsTheDiagramAsSvg()
    {
        Editor editor;
        Experiment experiment = editor.document.experiment();
        experiment.name = experiment.model.layers[0].name = "<b>&";
        editor.document.edit("Rename", experiment);
        const test::Scratch scratch;
        editor.page.exportDiagram((scratch / "model.svg").c_str());
        const QByteArray svg = QByteArray::fromStdString(readFile(scratch / "model.svg"));
        QVERIFY(QSvgRenderer(svg).isValid());
        for (const char* words : {"&lt;b&gt;&amp;", "14×14×64", "803,072", "858,090 parameters", ", sans-serif\""})
            VERIFY_CONTAINS(svg.toStdString(), words);
    }

    void theTableSortsFiltersCopiesAndShowsLiveStatistics()
    {
        Editor editor;
        editor.showTable();
        QCOMPARE(editor.label("sum"), "15 tensors, 858,090 values");
        QCOMPARE(editor.cell(0, ParameterModel::Name), "conv.weight");
        editor.table->sortByColumn(ParameterModel::Count, Qt::DescendingOrder);
        QCOMPARE(editor.cell(0, ParameterModel::Count), "802,816");

        QVERIFY(editor.table->isColumnHidden(ParameterModel::Mean));
        editor.page.setStatistics({{.name = "dense.weight", .mean = -0.25, .deviation = 2, .gradientNorm = 0.5}});
        QVERIFY(!editor.table->isColumnHidden(ParameterModel::Mean));
        QCOMPARE(editor.cell(0, ParameterModel::GradientNorm), "5.00e-01");
        QCOMPARE(editor.cell(1, ParameterModel::GradientNorm), "");
        editor.table->setFocus();
        editor.press("Ctrl+Space");
        editor.press("Ctrl+C");
        QCOMPARE(QApplication::clipboard()->text().section('\n', 1),
                 "dense.weight\t256×3136\t802816\ttrainable\t-0.25\t2\t0.5\n");

        QTest::keyClicks(editor.page.findChild<QLineEdit*>("filter"), "statistic norm_1");
        QCOMPARE(editor.label("sum"), "2 tensors, 128 values");
    }

    void givesATrainedNetworkANewHead()
    {
        Editor editor;
        const test::Scratch scratch;
        Tensors stored{{"old.weight", {{1}, {0}}}};
        for (const PlannedTensor& tensor : editor.document.plan().tensors)
            stored[tensor.name] = {tensor.shape, std::vector<float>(tensor.count())};
        writeSafetensors(scratch / "w.safetensors", stored);
        Experiment experiment = editor.document.experiment();
        experiment.training.settings.set("init", (scratch / "w.safetensors").string());
        editor.document.edit("Start", experiment);
        const auto* notice = editor.page.findChild<Notice*>("startingWeights");
        QTRY_VERIFY(notice->text().contains("15 tensors loaded, 0 fresh, 1 unused"));

        editor.click("scores");
        editor.retype("units", "5");
        VERIFY_CONTAINS(notice->text().toStdString(), "13 tensors loaded, 2 fresh, 3 unused");
        VERIFY_CONTAINS(notice->text().toStdString(), "stored as 10");
        QVERIFY(editor.row("scores").marks == std::vector{Diagram::Mark::Misfit});
        editor.click("dense");
        editor.press("Ctrl+Shift+F");
        QCOMPARE(editor.document.plan().totals.trainable, 5 * 256 + 5);
        QVERIFY(editor.row("conv").marks == std::vector{Diagram::Mark::Frozen});

        editor.showTable();
        QCOMPARE(editor.cell(0, ParameterModel::Start), "loaded");
        QCOMPARE(editor.cell(13, ParameterModel::Start), "fresh: stored as 10×256");
        QCOMPARE(editor.cell(15, ParameterModel::Start), "unused");
        QTest::mouseClick(notice->findChild<QPushButton*>(), Qt::LeftButton);
        QVERIFY(!editor.document.experiment().training.settings.has("init"));
        QVERIFY(notice->isHidden());
    }

    void theGalleryOffersEveryTemplate()
    {
        TemplateGallery gallery;
        gallery.show();
        auto* cards = gallery.findChild<QListWidget*>();
        QCOMPARE(cards->count(), QDir(":/templates").count() + 1);
        Experiment chosen;
        connect(&gallery, &TemplateGallery::chosen, this, [&](const Experiment& experiment) { chosen = experiment; });
        QTest::keyClick(cards, Qt::Key_End);
        QTest::keyClick(cards, Qt::Key_Return);
        QVERIFY(chosen == loadTemplate(":/templates/crnn.json"));
        const QString words = cards->currentItem()->data(Qt::AccessibleDescriptionRole).toString();
        VERIFY_CONTAINS(words.toStdString(), "8,329,765 parameters\nSynthetic data");
    }
};

STRATA_TEST(ModelPageTest)
#include "ModelPageTest.moc"
