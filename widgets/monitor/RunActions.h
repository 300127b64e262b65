#pragma once

#include <QObject>

class QAction;

namespace strata {

class RunSession;
struct RunMessage;

/// What can be done to the run on show: steering while it trains, and going on from it afterwards.
/// Each action is visible only for a run that it suits.
class RunActions : public QObject {
    Q_OBJECT

public:
    RunActions(RunSession* session, QObject* parent);

    const QList<QAction*>& all() const { return m_all; }
    /// What a finding advises. Null if no click can do it.
    QAction* remedyFor(const RunMessage& finding) const;

signals:
    /// These three need values from the user.
    void rateRequested();
    void extensionRequested();
    void forkRequested();

private:
    QAction* add(const char* name, const QString& text, const QString& help, const std::function<void()>& act);
    void recalibrate();
    void takeRun();
    void follow();

    RunSession* m_session;
    QList<QAction*> m_all;
    QAction* m_rate;
    QAction* m_save;
    QAction* m_validate;
    QAction* m_resume;
    QAction* m_restart;
    QAction* m_extend;
    QAction* m_recalibrate;
    QAction* m_fork;
    QAction* m_stop;
    bool m_hasBatchNorm = false;
};

} // namespace strata
