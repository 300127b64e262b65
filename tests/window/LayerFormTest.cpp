#include "common/SettingsForm.h"
#include "editor/LayerPalette.h"
#include "editor/LayerWords.h"
#include "editor/ModelPage.h"
#include "layers/Catalogue.h"
#include "queue/SweepForm.h"
#include "session/Document.h"
#include "support/Support.h"

#include <QAbstractButton>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSignalSpy>
#include <QUndoStack>

using namespace strata;

namespace {

/// A shown Model page, whose keys go to whatever has the focus.
struct FormPage {
    explicit FormPage(const std::string& model)
    {
        document.reset(parseExperiment("{\"model\": " + model + "}", {}));
        QAction* undo = document.undoStack()->createUndoAction(&page);
        undo->setShortcut(QKeySequence::Undo);
        page.addAction(undo);
        page.resize(1060, 570);
        page.show();
        if (!QTest::qWaitForWindowActive(&page))
            qFatal("The page did not become active.");
    }

    static void press(const char* keys) { QTest::keySequence(QApplication::focusWidget(), QKeySequence(keys)); }

    void retype(const char* name, const QString& text) const
    {
        page.findChild<QWidget*>(name)->setFocus(Qt::TabFocusReason);
        press("Ctrl+A");
        QTest::keyClicks(QApplication::focusWidget(), text);
    }

    void click(const char* name) const { page.findChild<QAbstractButton*>(name)->click(); }
    QString text(const char* name) const { return page.findChild<QWidget*>(name)->property("text").toString(); }
    const Settings& settings(int layer) const { return document.experiment().model.layers.at(layer).settings; }

    QList<QComboBox*> lists(const char* key) const
    {
        auto all = form->field(key)->parentWidget()->findChildren<QComboBox*>();
        all.removeIf([](const QComboBox* list) { return list->isHidden(); });
        return all;
    }

    Document document;
    ModelPage page{&document};
    SettingsForm* form = page.findChild<SettingsForm*>();
};

void pick(QComboBox* list, const QString& entry)
{
    list->setCurrentIndex(list->findText(entry));
    emit list->activated(list->currentIndex());
}

QString entriesOf(const QComboBox& list)
{
    QStringList entries;
    for (int row = 0; row < list.count(); ++row)
        entries << (list.itemText(row) + ' ' + list.itemData(row, Qt::UserRole + 1).toString()).trimmed();
    return entries.join(", ");
}

/// Gives the key that Enter chooses.
QString bestMatch(LayerPalette& palette, const QString& search)
{
    const QSignalSpy chosen(&palette, &LayerPalette::chosen);
    auto* field = palette.findChild<QLineEdit*>();
    field->setText(search);
    QTest::keyClick(field, Qt::Key_Return);
    return chosen.isEmpty() ? QString() : chosen.first().first().toString();
}

constexpr auto twoDenseLayers = R"({"input": [4], "values": {"width": 8}, "layers": [
    {"type": "dense", "units": "width"}, {"type": "dense", "units": "width / 2"}]})";

} // namespace

class LayerFormTest : public QObject {
    Q_OBJECT

private slots:
    void aFieldTakesAFormulaAndShowsWhatItComesTo()
    {
        FormPage editor(twoDenseLayers);
        editor.page.selectLayer({0});
        editor.retype("units", "3 * widt");
        VERIFY_CONTAINS(editor.form->message("units").toStdString(), "Did you mean \"width\"?");
        QTest::keyClicks(QApplication::focusWidget(), "h");
        QCOMPARE(editor.text("unitsResult"), "= 24");
        editor.press("Up");
        QCOMPARE(editor.settings(0).formula("units"), "3 * width");
        editor.press("Ctrl+Z");
        QCOMPARE(editor.text("units"), "width");
        QCOMPARE(editor.text("unitsResult"), "= 8");
        editor.retype("units", "8");
        QCOMPARE(editor.settings(0).formula("units"), "");
        QVERIFY(editor.page.findChild<QLabel*>("unitsResult")->isHidden());
    }

    void aNewWordInAFieldBecomesAValueWithOneClick()
    {
        FormPage editor(R"({"input": [4], "layers": [{"type": "dense", "units": 12}]})");
        editor.page.selectLayer({0});
        editor.retype("units", "hidden");
        QCOMPARE(editor.text("nameNumber"), "Add the Value hidden = 12");
        editor.click("nameNumber");
        QVERIFY(editor.document.experiment().model.values == (std::vector<NamedValue>{{"hidden", 12}}));
        QCOMPARE(editor.text("units") + editor.text("unitsResult") + editor.form->message("units"), "hidden= 12");
        QVERIFY(editor.page.findChild<QWidget*>("nameNumber")->isHidden());
    }

    void valuesAreAddedChangedRenamedAndRemoved()
    {
        FormPage editor(twoDenseLayers);
        const Experiment before = editor.document.experiment();
        editor.retype("valueNumber0", "15");
        VERIFY_CONTAINS(editor.text("valueRefusal").toStdString(), "Units of dense_1: \"width / 2\" comes to 7.5");
        QVERIFY(!editor.document.isModified());
        QTest::keyClicks(QApplication::focusWidget(), "0.0");
        QCOMPARE(editor.text("valueNumber0"), "150.0");
        QCOMPARE(editor.text("valueRefusal"), "");
        QCOMPARE(editor.document.plan().output, Shape{75});

        editor.retype("valueName0", "size");
        QCOMPARE(editor.settings(1).formula("units"), "size / 2");
        editor.click("addValue");
        QTest::keyClicks(QApplication::focusWidget(), "depth\t");
        QTest::keyClicks(QApplication::focusWidget(), "3");
        editor.click("removeValue0");
        QVERIFY(editor.document.experiment().model.values == (std::vector<NamedValue>{{"depth", 3}}));
        QCOMPARE(editor.settings(1).formula("units"), "");
        QCOMPARE(editor.document.plan().output, Shape{75});

        QCOMPARE(editor.document.undoStack()->count(), 6);
        for (int step = 0; step < 6; ++step)
            editor.press("Ctrl+Z");
        QVERIFY(editor.document.experiment() == before);
        QCOMPARE(editor.text("valueName0") + editor.text("valueNumber0"), "width8");
    }

    void aLayerIsPastedIntoAnotherModelWithItsValue()
    {
        FormPage editor(twoDenseLayers);
        editor.page.selectLayer({1});
        editor.press("Ctrl+C");
        editor.document.reset(emptyExperiment());
        editor.press("Ctrl+V");
        QCOMPARE(editor.settings(0).formula("units"), "width / 2");
        QCOMPARE(editor.document.plan().output, (Shape{28, 28, 4}));
    }

    void theSweepFormOffersTheValuesFirst()
    {
        const FormPage editor(twoDenseLayers);
        SweepForm sweep(&editor.document);
        sweep.show();
        const auto* keys = sweep.findChild<QComboBox*>("axisKey");
        QCOMPARE(keys->itemText(0), "width");
        QCOMPARE(keys->itemData(0).toString(), "model.values.width");
    }

    void linksAreChosenAmongEarlierLayers()
    {
        FormPage editor(R"({"input": [4], "layers": [{"type": "dense", "name": "a", "units": 6},
            {"type": "block", "name": "b", "repeat": 2, "layers": [{"type": "dense", "name": "c", "units": 5},
                {"type": "merge", "name": "d", "mode": "concat", "with": ["a"]}]},
            {"type": "relu", "name": "e"}]})");
        editor.page.selectLayer({1, 0, 1});
        QCOMPARE(entriesOf(*editor.lists("with").last()), "add a layer…, b.*.c 5, a 6, input 4");
        pick(editor.lists("with").last(), "input");
        QCOMPARE(editor.document.plan().output, Shape{15});
        QCOMPARE(editor.lists("with").size(), 3);
        pick(editor.lists("with").first(), "leave out");
        QCOMPARE(editor.document.plan().output, Shape{9});
        QCOMPARE(editor.lists("with").first()->currentText(), "input");

        editor.page.selectLayer({2});
        QVERIFY(!editor.form->field("from"));
        editor.click("moreSettings");
        QCOMPARE(entriesOf(*editor.lists("from").first()), "the layer before, b 9, b.1.d 9, b.1.c 5, a 6, input 4");
        pick(editor.lists("from").first(), "a");
        QCOMPARE(editor.document.plan().output, Shape{6});
        editor.click("moreSettings");
        pick(editor.lists("from").first(), "the layer before");
        QVERIFY(!editor.settings(2).has("from"));
        QVERIFY(editor.form->field("from"));
    }

    void theListOfTypesOffersTheLayersKind()
    {
        FormPage editor(R"({"input": [4], "layers": [{"type": "relu"}, {"type": "upsample", "size": 20000}]})");
        editor.page.selectLayer({0});
        auto* types = editor.page.findChild<QComboBox*>("layerType");
        QVERIFY(types->findData("softmax") > 0 && types->findData("softmax") < types->findData("elu"));
        QCOMPARE(types->findData("conv"), -1);

        editor.page.selectLayer({1});
        pick(types, "Max pool");
        QVERIFY(editor.settings(1) == makeLayer("max_pool").settings);
    }

    void theSearchKnowsOtherToolsWords()
    {
        LayerPalette palette;
        const std::vector<std::pair<QString, QString>> cases{{"conv2d", "conv"},
                                                             {"nn.Conv3d(3, 8)", "conv"},
                                                             {"Linear", "dense"},
                                                             {"batchnorm", "batch_norm"},
                                                             {"BatchNorm2d", "batch_norm"},
                                                             {"skip", "merge"},
                                                             {"resid", "basic_residual"},
                                                             {"softmax", "softmax"},
                                                             {"deconv", "conv_transpose"},
                                                             {"Conv2DTranspose", "conv_transpose"},
                                                             {"MaxPooling2D", "max_pool"},
                                                             {"AdaptiveAvgPool2d", "global_avg_pool"},
                                                             {"multi-head", "attention"},
                                                             {"layer norm", "layer_norm"},
                                                             {"u-net up", "unet_up"},
                                                             {"relu6", "relu6"},
                                                             {"zzz", ""}};
        for (const auto& [search, key] : cases)
            QCOMPARE(bestMatch(palette, search), key);
    }

    void everyNameFindsItsOwnRealEntry()
    {
        LayerPalette palette;
        const Model model{.input = {8, 8, 3}};
        const Plan plan = analyse(model);
        for (const LayerWords& words : layerWords()) {
            QVERIFY2(!paletteLayers(words.key, {model, plan, {0}}).empty(), qPrintable(words.key));
            for (const QString& name : words.names.split(' ', Qt::SkipEmptyParts))
                QCOMPARE(name + ": " + bestMatch(palette, name), name + ": " + words.key);
        }
        for (const QString& type : rareTypes())
            QVERIFY2(findLayerType(type.toStdString()), qPrintable(type));
        QCOMPARE(paletteLayers(bestMatch(palette, "cat"), {model, plan, {0}}).at(0).settings.text("mode"), "concat");
    }

    void aTransposedConvolutionArrivesEnlarging()
    {
        FormPage editor(R"({"input": [7, 9, 4], "layers": []})");
        editor.page.findChild<LayerPalette*>()->beginSearch();
        QTest::keyClicks(QApplication::focusWidget(), "deconv");
        editor.press("Return");
        QCOMPARE(editor.document.plan().output, (Shape{14, 18, 32}));
    }

    void aUNetIsAFewWords()
    {
        FormPage editor(R"({"input": [27, 30, 1], "layers": []})");
        editor.page.findChild<LayerPalette*>()->beginSearch();
        for (const char* word : {"down", "down", "up", "up", "1x1"}) {
            QTest::keyClicks(QApplication::focusWidget(), word);
            editor.press("Return");
        }
        QCOMPARE(editor.document.plan().output, (Shape{27, 30, 32}));
        QCOMPARE(editor.document.plan().find("up_1.merge")->output, (Shape{27, 30, 48}));
    }
};

STRATA_TEST(LayerFormTest)
#include "LayerFormTest.moc"
