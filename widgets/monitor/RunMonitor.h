#pragma once

#include <QWidget>

class QHBoxLayout;
class QTabBar;

namespace strata {

class Document;
class FindingCard;
class InlineForm;
class MaskStrip;
class SnapshotView;
class Notice;
class RunActions;
class RunCurves;
class RunHeader;
class RunSession;
struct RunMessage;

/// The run that the session shows, live or stored: its figures, what needs attention, its curves and its inside.
class RunMonitor : public QWidget {
    Q_OBJECT

public:
    RunMonitor(const Document* document, RunSession* session, QWidget* parent = nullptr);

    const RunActions* runActions() const { return m_actions; }

signals:
    /// An action, perhaps in a menu, has opened a form here.
    void asked();

private:
    QHBoxLayout* createBar();
    void addForms(const Document* document, QLayout* layout);
    void closeForms();
    void showRun();
    void showName();
    void catchUp();
    void showTrouble();
    void showFinding(const RunMessage& finding);

    RunSession* m_session;
    RunActions* m_actions;
    RunHeader* m_header;
    Notice* m_trouble;
    FindingCard* m_finding;
    QTabBar* m_tabs;
    RunCurves* m_curves;
    SnapshotView* m_inside;
    MaskStrip* m_masks;
    QList<InlineForm*> m_forms;
    std::size_t m_messagesSeen = 0;
    bool m_wasTraining = false;
};

} // namespace strata
