#pragma once

#include "charts/Chart.h"
#include "desktop/MainWindow.h"
#include "support/Support.h"

#include <QMessageBox>

#include <memory>
#include <stdexcept>

namespace strata::test {

/// The real window over a scratch folder, which holds its runs, its preferences and a tiny experiment with its data.
class Desk {
public:
    /// Opens tiny.json: 8×8 pictures of three classes, 96 to train on in 6 steps an epoch, for 4 epochs.
    Desk();

    MainWindow& window() { return *m_window; }
    const Scratch& scratch() const { return m_scratch; }
    QString path(const std::string& name) const { return QString::fromStdString((m_scratch / name).string()); }
    /// Ends the program and starts it again.
    void restart();

    /// Within the page that is in front, if it has one of that name.
    template <typename Object>
    Object& find(const QString& name)
    {
        Object* found = page()->findChild<Object*>(name);
        found = found ? found : m_window->findChild<Object*>(name);
        if (!found)
            throw std::runtime_error("The window has no " + name.toStdString());
        return *found;
    }

    QWidget* page();
    void showPage(const QString& title);
    void trigger(const QString& action);
    /// Replaces a field's text, key by key.
    void type(const QString& field, const QString& text);
    /// Picks the entry that has this data.
    void choose(const QString& comboBox, const QString& data);
    void selectLayer(int index);
    void clickRun(int row);
    /// Presses a button of the next message box. asked() counts the boxes.
    void answer(QMessageBox::StandardButton button);
    int asked() const { return m_asked; }

    /// Presses Train, and waits until the run is over.
    void trainToTheEnd();
    void waitUntilIdle();
    bool isIdle();
    QString label(const QString& name);
    /// Of all labels that are visible on the page.
    std::string pageText();
    const Chart& chart(const QString& name);
    /// Empty if the chart has no such line.
    std::vector<ChartPoint> line(const QString& chartName, const QString& lineLabel);

private:
    Scratch m_scratch;
    int m_asked = 0;
    std::unique_ptr<MainWindow> m_window;
};

} // namespace strata::test
