#include "editor/LinkPicker.h"
#include "support/Support.h"
#include "window/Editor.h"
#include "window/LinkedModels.h"

#include <QMenu>
#include <QScrollBar>
#include <QTreeWidget>

using namespace strata;
using namespace strata::test;

namespace {

const std::string unlinkedLayers = R"({"type": "conv", "name": "down", "filters": 4, "kernel": 3},
    {"type": "relu"}, {"type": "max_pool", "size": 2}, {"type": "upsample"}, {"type": "tanh"})";

struct LinkEditor : Editor {
    explicit LinkEditor(const std::string& layers) : Editor("") { document.reset(experimentOf(layers)); }

    QPoint handleOf(const QString& name) const
    {
        return {static_cast<int>(stack->picture().handleCentre(0).x()), rectOf(name).center().y()};
    }

    void hold(const QString& source) const
    {
        QTest::mousePress(stack->viewport(), Qt::LeftButton, {}, handleOf(source));
    }

    static void moveOver(QWidget* widget, const QPoint& point, Qt::MouseButton held)
    {
        QMouseEvent move(QEvent::MouseMove, point, widget->mapToGlobal(point), Qt::NoButton, held, {});
        QApplication::sendEvent(widget, &move);
    }

    void moveTo(const QPoint& point) const { moveOver(stack->viewport(), point, Qt::LeftButton); }

    void releaseOn(const QString& target) const
    {
        moveTo(rectOf(target).center());
        QTest::mouseRelease(stack->viewport(), Qt::LeftButton, {}, rectOf(target).center());
    }

    void drag(const QString& source, const QString& target) const
    {
        hold(source);
        releaseOn(target);
    }

    static QMenu* menu() { return qobject_cast<QMenu*>(QApplication::activePopupWidget()); }

    static QStringList offers()
    {
        QStringList texts;
        for (const QAction* action : menu() ? menu()->actions() : QList<QAction*>())
            texts << action->text();
        return texts;
    }

    static void choose(int index)
    {
        // In Qt 6.8, a menu takes no click from a mouse that has not travelled since it opened.
        const QPoint point = menu()->actionGeometry(menu()->actions().at(index)).center();
        for (int distance = 8; distance >= 0; --distance)
            moveOver(menu(), point - QPoint(distance, 0), Qt::NoButton);
        QTest::mouseClick(menu(), Qt::LeftButton, {}, point);
    }

    void clickFix(const QString& name) const
    {
        QTest::mouseClick(stack->viewport(), Qt::LeftButton, {},
                          stack->picture().fixRect(rowNamed(name) + 1).center().toPoint());
    }

    QString lastStep() const { return document.undoStack()->undoText(); }
    QString problemOf(const QString& name) const { return stack->diagram().rows.at(rowNamed(name) + 1).detail; }
};

} // namespace

class LinkingTest : public QObject {
    Q_OBJECT

private slots:
    void aDragOffersWhatFitsFirstAndUndoesInOneStep()
    {
        LinkEditor editor(unlinkedLayers);
        editor.drag("relu", "upsample");
        QCOMPARE(editor.offers(), (QStringList{"Concatenate after upsample\t16×16×8", "Add after upsample\t16×16×4",
                                               "Multiply after upsample\t16×16×4", "Take the Size of relu\t16×16×4",
                                               "Read from relu\t32×32×4"}));
        editor.choose(0);
        QCOMPARE(editor.outline(), "down relu max_pool upsample merge tanh");
        QCOMPARE(editor.row("merge").detail, "concat with relu");
        QCOMPARE(editor.lastStep(), "Concatenate with relu");

        editor.drag("input", "merge");
        QVERIFY(!editor.menu());
        QCOMPARE(editor.row("merge").output, "16×16×11");
        QCOMPARE(editor.lastStep(), "Merge with input");
        editor.document.undoStack()->undo();
        editor.document.undoStack()->undo();
        QVERIFY(editor.document.experiment().model == experimentOf(unlinkedLayers).model);
        QVERIFY(editor.stack->diagram().links.empty());
    }

    void aSumComesFirstWithinOneSizeAndASizeWhereNoMergeFits()
    {
        LinkEditor editor(R"({"type": "relu"}, {"type": "max_pool", "size": 3}, {"type": "upsample"})");
        editor.drag("input", "relu");
        QCOMPARE(editor.offers().first(), "Add after relu\t16×16×3");
        editor.menu()->close();
        editor.drag("relu", "upsample");
        QCOMPARE(editor.offers().mid(0, 2),
                 (QStringList{"Take the Size of relu\t16×16×3", "Concatenate after upsample\tshapes differ"}));
        editor.choose(0);
        QCOMPARE(editor.row("upsample").output, "16×16×3");
    }

    void escapeAndEarlierLayersMakeNoLink()
    {
        LinkEditor editor(unlinkedLayers);
        editor.hold("relu");
        editor.moveTo(editor.rectOf("tanh").center());
        editor.press("Esc");
        editor.releaseOn("tanh");
        QVERIFY(!editor.menu());
        editor.drag("tanh", "relu");
        QVERIFY(!editor.menu());
        QVERIFY(editor.stack->selectedLayers().empty());
        QVERIFY(!editor.document.isModified());
    }

    void aDragScrollsAtTheEdge()
    {
        std::string layers = R"({"type": "tanh"})";
        for (int count = 0; count < 30; ++count)
            layers += R"(, {"type": "relu"})";
        LinkEditor editor(layers);
        editor.hold("tanh");
        editor.moveTo({100, editor.stack->viewport()->height() + 80});
        const QScrollBar* bar = editor.stack->verticalScrollBar();
        QVERIFY(bar->maximum() > 0);
        QTRY_COMPARE(bar->value(), bar->maximum());
        editor.releaseOn("relu_29");
        editor.choose(0);
        QCOMPARE(editor.row("merge").detail, "add with tanh");
    }

    void linksAndUnlinksFromTheKeyboard()
    {
        LinkEditor editor(unlinkedLayers);
        for (const char* keys : {"Down", "Down", "Ctrl+K", "Down", "Return"})
            editor.press(keys);
        QTest::keyClick(editor.menu(), Qt::Key_Return);
        QCOMPARE(editor.outline(), "down relu max_pool upsample merge tanh");
        QCOMPARE(editor.row("merge").detail, "concat with relu");

        editor.press("Ctrl+K");
        editor.type("dow");
        QCOMPARE(QApplication::activePopupWidget()->findChild<QTreeWidget*>()->topLevelItemCount(), 1);
        editor.press("Return");
        QCOMPARE(editor.row("merge").detail, "concat with relu, down");

        editor.press("Ctrl+Shift+K");
        QCOMPARE(editor.offers(), (QStringList{"Remove down → merge\twith", "Remove relu → merge\twith"}));
        QTest::keyClick(editor.menu(), Qt::Key_Return);
        QCOMPARE(editor.row("merge").detail, "concat with relu");
        editor.press("Ctrl+Shift+K");
        QCOMPARE(editor.lastStep(), "Remove Link from relu");
        QCOMPARE(editor.outline(), "down relu max_pool upsample tanh");
        QCOMPARE(editor.document.undoStack()->count(), 4);
    }

    void aClickOnAHandleOpensTheList()
    {
        LinkEditor editor(unlinkedLayers);
        QTest::mouseClick(editor.stack->viewport(), Qt::LeftButton, {}, editor.handleOf("input"));
        QVERIFY(qobject_cast<LinkPicker*>(QApplication::activePopupWidget()));
        editor.press("Esc");
        QVERIFY(!QApplication::activePopupWidget());
        QVERIFY(!editor.document.isModified());
    }

    void whatNothingReadsIsMarkedUntilTheLinkIsRemoved()
    {
        LinkEditor editor(unlinkedLayers);
        editor.drag("down", "tanh");
        editor.choose(3);
        QCOMPARE(editor.lastStep(), "Read from down");
        QVERIFY(editor.row("tanh").isCutOff);
        QVERIFY(editor.row("upsample").marks == std::vector{Diagram::Mark::Unread});
        QVERIFY(editor.row("max_pool").marks.empty());
        const QModelIndex index = editor.stack->model()->index(editor.rowNamed("upsample"), 0);
        VERIFY_CONTAINS(index.data(Qt::AccessibleTextRole).toString().toStdString(), "Nothing reads its output");

        const QPoint onLane(static_cast<int>(editor.stack->picture().linkLaneX(0)), editor.rectOf("relu").center().y());
        QTest::mouseClick(editor.stack->viewport(), Qt::LeftButton, {}, onLane);
        QCOMPARE(editor.offers(), (QStringList{"Go to down", "Go to tanh", "", "&Remove Link"}));
        editor.choose(3);
        QVERIFY(editor.row("upsample").marks.empty());
        QVERIFY(!editor.row("tanh").isCutOff);
    }

    void oneClickMendsABrokenLink()
    {
        LinkEditor editor(unlinkedLayers + R"(, {"type": "merge", "mode": "add", "with": ["dwon"]})");
        QVERIFY(editor.stack->diagram().links.at(0).isBroken());
        VERIFY_CONTAINS(editor.problemOf("merge").toStdString(), "no layer has that path");
        editor.click("merge");
        editor.clickFix("merge");
        QVERIFY(editor.document.plan().problems.empty());
        QVERIFY(!editor.stack->diagram().links.at(0).isBroken());
    }

    void oneClickMendsShapesThatDiffer()
    {
        LinkEditor editor(unlinkedLayers);
        editor.drag("relu", "max_pool");
        editor.choose(0);
        VERIFY_CONTAINS(editor.problemOf("merge").toStdString(), "Its input is 8×8×4 and relu gives 16×16×4.");
        editor.clickFix("merge");
        QVERIFY(editor.document.plan().problems.empty());
        QCOMPARE(editor.row("merge").output, "16×16×4");
    }
};

STRATA_TEST(LinkingTest)
#include "LinkingTest.moc"
