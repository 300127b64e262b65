#pragma once

#include <QWidget>

class QStackedWidget;

namespace strata {

class Document;
class RateTestPanel;
class RunMonitor;
class RunSession;

/// The document's training settings, beside the run that the session shows or a test of learning rates.
class TrainPage : public QWidget {
    Q_OBJECT

public:
    TrainPage(Document* document, RunSession* session, QWidget* parent = nullptr);

    /// What can be done to the run on show, for a menu.
    const QList<QAction*>& runActions() const;

signals:
    /// From the button on the page while it has no run to show.
    void trainRequested();
    /// By its title.
    void pageRequested(const QString& page);
    /// One of runActions() needs the user to see the page.
    void asked();

private:
    QWidget* createRateTest();
    void testRates();
    void showRun();

    Document* m_document;
    RunSession* m_session;
    QStackedWidget* m_stack;
    RunMonitor* m_monitor;
    QString m_pageToMend;
    RateTestPanel* m_rateTest;
};

} // namespace strata
