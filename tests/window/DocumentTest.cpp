#include "session/Document.h"
#include "common/SettingsForm.h"
#include "core/Files.h"
#include "layers/Catalogue.h"
#include "support/Support.h"

#include <QBoxLayout>
#include <QLineEdit>
#include <QSignalSpy>
#include <QUndoStack>

using namespace strata;

namespace {

Experiment withInput(const Document& document, int features)
{
    Experiment experiment = document.experiment();
    experiment.model.input = {features};
    return experiment;
}

/// A form between two other fields, which is given its own settings back after each edit, as pages do.
struct FormWindow : QWidget {
    explicit FormWindow(const Settings& settings)
    {
        auto* layout = new QVBoxLayout(this);
        for (QWidget* widget : std::initializer_list<QWidget*>{before, form, after})
            layout->addWidget(widget);
        form->setSettings(settings);
        connect(form, &SettingsForm::edited, this, [this] { form->setSettings(Settings(form->settings())); });
        show();
    }

    QLineEdit* retype(const char* key, const QString& text) const
    {
        auto* line = qobject_cast<QLineEdit*>(form->field(key));
        line->setFocus();
        line->selectAll();
        QTest::keyClick(line, Qt::Key_Delete);
        QTest::keyClicks(line, text);
        return line;
    }

    QLineEdit* before = new QLineEdit;
    SettingsForm* form = new SettingsForm;
    QLineEdit* after = new QLineEdit;
};

} // namespace

class DocumentTest : public QObject {
    Q_OBJECT

private slots:
    void typingInOneFieldIsOneStep()
    {
        Document document;
        const Experiment start = document.experiment();
        for (const int features : {1, 12, 128})
            document.edit("Input", withInput(document, features), "input");
        document.edit("Other", withInput(document, 7), "other");
        document.edit("Nothing", document.experiment());
        QCOMPARE(document.undoStack()->count(), 2);
        document.undoStack()->undo();
        QCOMPARE(document.plan().input, Shape{128});
        document.undoStack()->undo();
        QVERIFY(document.experiment() == start);
        QVERIFY(!document.isModified());
    }

    void typingTheOldValueAgainLeavesNoStep()
    {
        Document document;
        const Experiment start = document.experiment();
        document.edit("Input", withInput(document, 3), "input");
        document.edit("Input", start, "input");
        QCOMPARE(document.undoStack()->count(), 0);
        QVERIFY(!document.isModified());
    }

    void pathsSurviveSavingElsewhereAndUndo()
    {
        const test::Scratch scratch;
        const auto file = scratch.write("a/one.json", R"({"format": 1, "model": {"input": [4], "layers": []},
            "data": {"train": "table.csv"}})");
        scratch.write("b/keep", "");
        Document document;
        document.open(file.c_str());
        const auto table = document.experiment().resolve("table.csv");
        document.edit("Input", withInput(document, 5));
        document.saveAs((scratch / "b/two.json").c_str());
        QCOMPARE(document.title(), "two.json");
        QVERIFY(!document.isModified());
        VERIFY_CONTAINS(readFile(scratch / "b/two.json"), "../a/table.csv");

        document.undoStack()->undo();
        QVERIFY(document.isModified());
        document.save();
        const Experiment saved = loadExperiment(scratch / "b/two.json");
        QCOMPARE(saved.model.input, Shape{4});
        QCOMPARE(saved.resolve(saved.data.train.paths.front()), table);
    }

    void aFailedOpenOrSaveChangesNothing()
    {
        const test::Scratch scratch;
        Document document;
        document.edit("Input", withInput(document, 5));
        const Experiment before = document.experiment();
        VERIFY_CONTAINS(test::inputErrorOf([&] { document.open(scratch.write("bad.json", "{").c_str()); }), "bad.json");
        QVERIFY_THROWS_EXCEPTION(std::system_error, document.saveAs((scratch / "bad.json/inside.json").c_str()));
        QVERIFY(document.experiment() == before);
        QVERIFY(document.isModified());
        QVERIFY(document.filePath().isEmpty());
    }

    void aFormAppliesEachValidKeystrokeAndKeepsTheText()
    {
        const FormWindow window(makeLayer("conv").settings);
        const QSignalSpy edited(window.form, &SettingsForm::edited);
        QCOMPARE(window.retype("l2", "0.0010")->text(), "0.0010");
        QCOMPARE(window.form->settings().number("l2"), 0.001);
        QCOMPARE(edited.size(), 1);

        QLineEdit* filters = window.retype("filters", "18");
        QTest::keyClick(filters, Qt::Key_Left);
        QTest::keyClicks(filters, "23");
        QCOMPARE(window.form->settings().integer("filters"), 1238);
        QTest::keyClick(filters, Qt::Key_Up);
        QCOMPARE(filters->text(), "1239");
        window.retype("kernel", "3x5");
        QVERIFY(window.form->settings().value("kernel") == Value(std::vector{3, 5}));
    }

    void aFormExplainsWhatItCannotTake()
    {
        const FormWindow window(makeLayer("conv").settings);
        QLineEdit* filters = window.retype("filters", "");
        VERIFY_CONTAINS(window.form->message("filters").toStdString(), "needs a value");
        QTest::keyClicks(filters, "0");
        VERIFY_CONTAINS(window.form->message("filters").toStdString(), "at least 1");
        QCOMPARE(window.form->settings().integer("filters"), 32);
        QTest::keyClick(filters, Qt::Key_Escape);
        QCOMPARE(filters->text(), "32");
        QCOMPARE(window.form->message("filters"), "");

        window.form->setProblems({{"groups", "Does not divide."}});
        QCOMPARE(window.form->message("groups"), "Does not divide.");
    }

    void aFormEditsFlagsAndChoices()
    {
        const FormWindow window(makeLayer("conv").settings);
        QTest::keyClick(window.form->field("bias"), Qt::Key_Space);
        QVERIFY(!window.form->settings().flag("bias"));
        QTest::keyClick(window.form->field("padding"), Qt::Key_Down);
        QCOMPARE(window.form->settings().text("padding"), "valid");
        QTest::keyClick(window.form->field("init"), Qt::Key_End);
        auto* deviation = window.form->field("init")->parentWidget()->findChild<QLineEdit*>();
        deviation->setFocus();
        QTest::keyClicks(deviation, "5");
        QVERIFY(window.form->settings().value("init") == Value(TruncatedNormal{0.15}));
    }

    void aRebuiltFormKeepsItsPlaceInTheTabOrder()
    {
        FormWindow window(makeLayer("conv").settings);
        QVERIFY(QTest::qWaitForWindowActive(&window));
        window.form->setSettings(makeLayer("dense").settings, {"l2", "absent", "units"});
        window.before->setFocus();
        for (QWidget* next :
             {window.form->field("l2"), window.form->field("units"), static_cast<QWidget*>(window.after)}) {
            QTest::keyClick(window.focusWidget(), Qt::Key_Tab);
            QCOMPARE(window.focusWidget(), next);
        }
    }
};

STRATA_TEST(DocumentTest)
#include "DocumentTest.moc"
