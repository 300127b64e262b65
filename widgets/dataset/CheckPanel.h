#pragma once

#include "data/Check.h"
#include "session/ProgressTask.h"

#include <QWidget>

#include <optional>

class QPushButton;
class QScrollArea;

namespace strata {

class Document;
class PlainLabel;

/// Runs the check before training in the background, and lists what it finds.
class CheckPanel : public QWidget {
    Q_OBJECT

public:
    explicit CheckPanel(const Document* document, QWidget* parent = nullptr);

    void start();
    /// Drops the report, or the check under way.
    void forget();
    /// For its tab: "Check", with how it stands.
    QString title() const;

signals:
    void titleChanged();

private:
    bool isStale() const;
    void showReport(std::optional<CheckReport> report);
    void showState();

    const Document* m_document;
    /// What the running check, or the report, is about.
    Experiment m_checked;
    std::optional<CheckReport> m_report;
    QWidget* m_idle;
    PlainLabel* m_summary;
    QPushButton* m_start;
    QScrollArea* m_findings;
    ProgressTask m_task;
};

} // namespace strata
