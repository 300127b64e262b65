#pragma once

#include "common/SettingsForm.h"
#include "editor/ModelPage.h"
#include "editor/ParameterModel.h"
#include "editor/StackView.h"
#include "session/Document.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QApplication>
#include <QLabel>
#include <QMimeData>
#include <QTabBar>
#include <QTest>
#include <QTreeView>
#include <QUndoStack>

namespace strata::test {

/// A shown page that is driven as a user would: keys go to whatever has the focus.
struct Editor {
    explicit Editor(const QString& name = "mnist-cnn")
    {
        document.reset(name.isEmpty() ? emptyExperiment() : loadTemplate(":/templates/" + name + ".json"));
        QAction* undo = document.undoStack()->createUndoAction(&page);
        undo->setShortcut(QKeySequence::Undo);
        page.addAction(undo);
        // What is left of a 1280×720 window beside the list of runs, under the menus, tools and tabs.
        page.resize(1060, 570);
        page.show();
        if (!QTest::qWaitForWindowActive(&page))
            qFatal("The page did not become active.");
        stack->setFocus();
        new QAbstractItemModelTester(stack->model(), &page);
        new QAbstractItemModelTester(page.findChild<ParameterModel*>(), &page);
        new QAbstractItemModelTester(table->model(), &page);
    }

    static void press(const char* keys) { QTest::keySequence(QApplication::focusWidget(), QKeySequence(keys)); }
    static void type(const QString& text) { QTest::keyClicks(QApplication::focusWidget(), text); }

    int rowNamed(const QString& name) const
    {
        const auto& rows = stack->diagram().rows;
        return static_cast<int>(std::ranges::find(rows, name, &Diagram::Row::name) - rows.begin());
    }

    const Diagram::Row& row(const QString& name) const { return stack->diagram().rows.at(rowNamed(name)); }
    QRect rectOf(const QString& name) const { return stack->visualRect(stack->model()->index(rowNamed(name), 0)); }

    void click(const QString& name, Qt::KeyboardModifiers modifiers = {}) const
    {
        stack->setFocus();
        QTest::mouseClick(stack->viewport(), Qt::LeftButton, modifiers, rectOf(name).center());
    }

    void retype(const char* key, const QString& text) const
    {
        page.findChild<SettingsForm*>()->field(key)->setFocus(Qt::TabFocusReason);
        press("Ctrl+A");
        type(text);
    }

    /// The offscreen platform runs no drags, so this sends the events that one ends in.
    void drop(QMimeData* data, const QPoint& point) const
    {
        const std::unique_ptr<QMimeData> mime(data);
        QDragEnterEvent enter(point, Qt::MoveAction, data, Qt::LeftButton, {});
        QDragMoveEvent move(point, Qt::MoveAction, data, Qt::LeftButton, {});
        QDropEvent release(point, Qt::MoveAction, data, Qt::LeftButton, {});
        for (QEvent* event : std::initializer_list<QEvent*>{&enter, &move, &release})
            QApplication::sendEvent(stack->viewport(), event);
    }

    /// The names on the rows between the input and the output.
    QString outline() const
    {
        QStringList names;
        for (const Diagram::Row& one : stack->diagram().rows)
            names << (one.name.isEmpty() ? "-" : one.name);
        return names.mid(1, names.size() - 2).join(' ');
    }

    QString label(const char* name) const { return page.findChild<QLabel*>(name)->text(); }
    QString cell(int line, int column) const { return table->model()->index(line, column).data().toString(); }
    void showTable() const { page.findChild<QTabBar*>()->setCurrentIndex(1); }

    void add(const QStringList& searches) const
    {
        press("Ctrl+L");
        for (const QString& search : searches) {
            type(search);
            press("Return");
        }
        press("Esc");
    }

    Document document;
    ModelPage page{&document};
    StackView* stack = page.findChild<StackView*>();
    QTreeView* table = page.findChild<QTreeView*>();
};

} // namespace strata::test
